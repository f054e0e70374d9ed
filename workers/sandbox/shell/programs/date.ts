/** GNU's relative dates and format flags, around just-bash's date, which knows the time zones. */
import { bundledResult } from "../bundled.ts";
import { parseOptions } from "../options.ts";
import type { Call, Program } from "./call.ts";

const UNIT_SECONDS: Record<string, number> = { sec: 1, min: 60, hour: 3600, day: 86_400, week: 604_800 };
const SHIFT = /(?:([+-]?)\s*(\d+)|(last|next))\s*(sec|min|hour|day|week|month|year)[a-z]*(\s+ago)?/gi;
const ISO_FORMATS: Record<string, string> = { d: "+%F", h: "+%FT%H%:z", m: "+%FT%H:%M%:z", s: "+%FT%T%:z" };
const DIRECTIVE = /%([-_0^]*)(\d*)(:?.)/gs;

async function bundledDate(call: Call, args: string[]): Promise<string> {
  const { stdout, stderr, exitCode } = await bundledResult(call.shell, "date", args);
  if (exitCode !== 0) throw new Error(stderr.replace("date: ", "").trim());
  return stdout.slice(0, -1);
}

/** The time that a text such as `2024-01-31 +1 month` means. */
export async function secondsOf(call: Call, typed: string, flags: string[] = []): Promise<number> {
  if (/^@-?\d+(\.\d+)?$/.test(typed)) return Number(typed.slice(1));
  const base = typed
    .replace(SHIFT, "")
    .trim()
    .replace(/^(\d{4})(\d\d)(\d\d)\b/, "$1-$2-$3");
  // JavaScript would read 30 February as 1 March, and finds a date in any text with a number.
  const [, year, month, day] = /^(\d{4})-(\d\d?)-(\d\d?)/.exec(base) ?? [];
  const isImpossible =
    day && new Date(Date.UTC(Number(year), Number(month) - 1, Number(day))).getUTCDate() !== Number(day);
  if (isImpossible || !/^(now|today|yesterday|tomorrow|)$|\d{4}/i.test(base))
    throw new Error(`invalid date '${typed}'`);
  const time = new Date(Number(await bundledDate(call, [...flags, "-d", base || "now", "+%s"])) * 1000);
  for (const [, sign, digits = 1, word, typedUnit = "", ago] of typed.matchAll(SHIFT)) {
    const count = Number(digits) * (sign === "-" || word === "last" ? -1 : 1) * (ago ? -1 : 1);
    const unit = typedUnit.toLowerCase();
    const seconds = UNIT_SECONDS[unit];
    if (seconds) time.setTime(time.getTime() + count * seconds * 1000);
    else time.setUTCMonth(time.getUTCMonth() + count * (unit === "year" ? 12 : 1));
  }
  return time.getTime() / 1000;
}

async function formatDate(call: Call, format: string, seconds: number, flags: string[]): Promise<string> {
  const letters = [...format.matchAll(DIRECTIVE)].map(
    ([, , , name = ""]) => `%${name === "q" ? "m" : name.at(-1)}`,
  );
  const args = [...flags, "-d", `@${Math.floor(seconds)}`, `+${letters.join("\0")}`];
  const values = (await bundledDate(call, args)).split("\0");
  return format.replace(DIRECTIVE, (whole, marks: string, width: string, name: string) => {
    let value = values.shift() ?? "";
    if (name === "N")
      return (seconds % 1)
        .toFixed(3)
        .slice(2)
        .padEnd(9, "0")
        .slice(0, Number(width || 9));
    if (name === "q") return String(Math.ceil(Number(value) / 3));
    if (name === ":z") return value.replace(/\d\d$/, ":$&");
    if (value === `%${name}`) throw new Error(`the format ${whole} is not supported here`);
    const bare = value.replace(/^[0 ]+(?=\d)/, "");
    if (/[-_0]/.test(marks) || width)
      value = bare.padStart(
        marks.includes("-") ? 0 : Number(width) || value.length,
        marks.includes("_") ? " " : "0",
      );
    return marks.includes("^") ? value.toUpperCase() : value;
  });
}

export const date: Program = async (call) => {
  const args = call.args.map((arg) => {
    const [, option, precision] = /^(-I|--iso-8601|--rfc-3339)=?([dhms]?)/.exec(arg) ?? [];
    const format = ISO_FORMATS[precision || "d"] as string;
    return !option ? arg : option === "--rfc-3339" ? format.replace("FT", "F ") : format;
  });
  const { has, get, operands } = parseOptions(args, "d|date= r|reference= u|utc R|rfc-email");
  const [format = has("R") ? "+%a, %d %b %Y %T %z" : "+%a %b %e %T %Z %Y", ...extra] = operands;
  if (!format.startsWith("+") || extra.length > 0) throw new Error(`invalid date '${operands.at(-1)}'`);
  const flags = has("u") ? ["-u"] : [];
  const reference = has("r") ? (await call.files.stat(call.path(get("r") ?? ""))).mtime : new Date();
  const seconds = has("d") ? await secondsOf(call, get("d") ?? "", flags) : reference.getTime() / 1000;
  return call.say(await formatDate(call, format.slice(1), seconds, flags));
};

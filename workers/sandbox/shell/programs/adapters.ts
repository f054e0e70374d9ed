/** Puts common options into words that just-bash's own commands understand. */

import { nameOf } from "../../../../src/files/paths.ts";
import { bundledResult } from "../bundled.ts";
import { encode, toLatin1 } from "../bytes.ts";
import { explain } from "../files.ts";
import { type Options, parseOptions } from "../options.ts";
import type { Call, Program } from "./call.ts";

/** One character for each byte, with the escapes for bytes and characters past ASCII filled in. */
function asBytes(text: string, hasEscapes: boolean): string {
  const bytes = toLatin1(encode(text));
  if (!hasEscapes) return bytes;
  return bytes.replace(
    /\\(?:\\|x([89a-fA-F][\da-fA-F])|0?([23][0-7]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/g,
    (whole, hex, octal, short, long) => {
      if (hex || octal) return String.fromCharCode(Number(hex ? `0x${hex}` : `0o${octal}`));
      return short || long ? toLatin1(encode(String.fromCodePoint(Number(`0x${short ?? long}`)))) : whole;
    },
  );
}

/** As in bash, an escape may be any byte, and a width counts bytes. */
export const printBytes: Program = async (call) => {
  const { name, args, shell } = call;
  const start = Number(args[0] === "--");
  const format = args[start] ?? "";
  const isText =
    name === "echo"
      ? !/^-[nE]*e/.test(format)
      : format === "-v" ||
        format.includes("%q") ||
        args.some((arg) => /^['"].$/u.test(arg) && /%\w*[dxX]/.test(format));
  if (isText) return call.runBundled();
  const escapesAll = name === "echo" || format.includes("%b");
  const result = await bundledResult(
    shell,
    name,
    args.map((arg, at) => asBytes(arg, escapesAll || at === start)),
  );
  return shell.emit({ ...result, stdoutKind: "bytes" });
};

const UNIT_SECONDS = { sec: 1, min: 60, hour: 3600, day: 86_400, week: 604_800 };
const SHIFT = /(?:([+-]?)\s*(\d+)|(last|next))\s*(sec|min|hour|day|week|month|year)[a-z]*(\s+ago)?/gi;
const ISO_FORMATS = { d: "+%F", h: "+%FT%H%:z", m: "+%FT%H:%M%:z", s: "+%FT%T%:z" };

export const date: Program = async (call) => {
  const args = call.args.map((arg) => {
    const precision = /^(?:-I|--iso-8601=?)([dhms]?)/.exec(arg)?.[1];
    return precision === undefined ? arg : ISO_FORMATS[(precision || "d") as keyof typeof ISO_FORMATS];
  });
  const { has, get, operands } = parseOptions(args, "d|date= r|reference= u|utc R|rfc-email");
  const flags = ["u", "R"].filter(has).map((flag) => `-${flag}`);
  let moment = get("d");
  if (has("r"))
    moment = `@${Math.floor((await call.files.stat(call.path(get("r") ?? ""))).mtime.getTime() / 1000)}`;
  const shifts = [...(moment ?? "").matchAll(SHIFT)];
  if (moment && shifts.length > 0) {
    const base = await bundledResult(call.shell, "date", [
      "-d",
      moment.replace(SHIFT, "").trim() || "now",
      "+%s",
    ]);
    if (base.exitCode !== 0) return call.shell.emit(base);
    const time = new Date(Number(base.stdout) * 1000);
    for (const [, sign, digits = 1, word, typedUnit = "", ago] of shifts) {
      const count = Number(digits) * (sign === "-" || word === "last" ? -1 : 1) * (ago ? -1 : 1);
      const unit = typedUnit.toLowerCase();
      const seconds = UNIT_SECONDS[unit as keyof typeof UNIT_SECONDS];
      if (seconds) time.setTime(time.getTime() + count * seconds * 1000);
      else time.setUTCMonth(time.getUTCMonth() + count * (unit === "year" ? 12 : 1));
    }
    moment = `@${time.getTime() / 1000}`;
  }
  // just-bash has no %:z, so the offset is marked and gets its colon afterwards.
  const formats = operands.map((format) => format.replaceAll("%:z", "%z\0"));
  const result = await bundledResult(call.shell, "date", [
    ...flags,
    ...(moment ? ["-d", moment] : []),
    ...formats,
  ]);
  return call.shell.emit({ ...result, stdout: result.stdout.replace(/(\d\d)\0/g, ":$1") });
};

export const jq: Program = (call) => {
  const at = call.args.findIndex((arg) => arg === "-f" || arg === "--from-file");
  const args = at < 0 ? call.args : call.args.toSpliced(at, 2, call.text(call.args[at + 1]));
  return call.runBundled(
    args.flatMap((arg) => (/^-[a-z]*j[a-z]*$|^--join-output$/.test(arg) ? [arg, "-r"] : arg)),
  );
};

/** There is one user, so a mode changes nothing. */
export const mkdir: Program = (call) => {
  const { all, operands } = call.options("p|parents v|verbose m|mode=");
  return call.runBundled([...all.flatMap(([option]) => (option === "m" ? [] : `-${option}`)), ...operands]);
};

/** just-bash's rg knows no `--`, so the pattern after it is given with `-e`. */
export const rg: Program = (call) => {
  const at = call.args.indexOf("--");
  if (at < 0) return call.runBundled();
  const options = call.args.slice(0, at);
  const hasPattern = options.some((arg) => /^(-[ef]$|--regexp|--file)/.test(arg));
  return call.runBundled([...options, ...(hasPattern ? [] : ["-e"]), ...call.args.slice(at + 1)]);
};

async function compare(call: Call, options: Options, first: string, second: string): Promise<number> {
  const { has, values } = options;
  const paths = [first, second] as const;
  const [left, right] = paths.map((typed) => call.files.find(call.path(typed))?.kind === "dir");
  if (left && !right) return compare(call, options, `${first}/${nameOf(second)}`, second);
  if (right && !left) return compare(call, options, first, `${second}/${nameOf(first)}`);
  if (!left) {
    const flags = ["u", "q", "s", "i"].filter(has).map((flag) => `-${flag}`);
    const result = await bundledResult(call.shell, "diff", [...flags, first, second]);
    const labels = values("L");
    const header = `--- ${labels[0] ?? first}\n+++ ${labels[1] ?? second}\n`;
    const stdout =
      labels.length > 0 ? result.stdout.replace(/^--- .*\n\+\+\+ .*\n/, () => header) : result.stdout;
    if (result.exitCode === 1 && has("r") && !has("q"))
      call.say(`diff -r${has("u") ? "u" : ""} ${first} ${second}`);
    return call.shell.emit({ ...result, stdout });
  }
  const lists = await Promise.all(
    paths.map(async (typed) => new Set(await call.files.readdir(call.path(typed)))),
  );
  let code = 0;
  for (const name of new Set(lists.flatMap((list) => [...list]).sort())) {
    const [a, b] = paths.map((typed) => `${typed.replace(/\/$/, "")}/${name}`) as [string, string];
    const missing = lists.findIndex((list) => !list.has(name));
    if (missing >= 0) code = call.say(`Only in ${paths[1 - missing]}: ${name}`) || Math.max(code, 1);
    else if (has("r") || call.files.find(call.path(a))?.kind !== "dir")
      code = Math.max(code, await compare(call, options, a, b));
  }
  return code;
}

/** Adds folders and labels. 1 means that the files differ, so an error gives 2. */
export const diff: Program = async (call) => {
  try {
    const options = call.options("u|unified q|brief s i|ignore-case r|recursive L|label=");
    const [first, second] = options.operands;
    if (!first || !second) throw new Error("missing operand");
    return await compare(call, options, first, second);
  } catch (error) {
    call.warn(explain(error));
    return 2;
  }
};

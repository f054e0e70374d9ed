/** Puts common options into words that just-bash's own commands understand. */

import { bundledResult } from "../bundled.ts";
import { encode, toLatin1 } from "../bytes.ts";
import { parseOptions } from "../options.ts";
import type { Program } from "./call.ts";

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

/** Sizes are in kilobytes already. */
export const du: Program = (call) =>
  call.runBundled(call.args.flatMap((arg) => (arg === "-k" ? [] : arg.replace(/^(-[a-z]*)k/, "$1"))));

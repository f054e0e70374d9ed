/** Programs that work on bytes. */
import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { print, type Write } from "../../process.ts";
import { decode, fromLatin1, toLatin1 } from "../bytes.ts";
import { parseOptions } from "../options.ts";
import { ENDLESS_BYTES, endless, type Input } from "../streams.ts";
import type { Program } from "./call.ts";

const HASHES = new Map(Object.entries({ md5, sha1, sha256, sha512 }));

export const checksum: Program = (call) => {
  const { has, get, operands } = call.options("c|check a|algorithm= b|binary t|text quiet status|s");
  const algorithm = call.name === "shasum" ? `sha${get("a") ?? 1}` : call.name.replace("sum", "");
  const hash = HASHES.get(algorithm);
  if (!hash) throw new Error(`${algorithm} is not supported here`);
  const sum = (typed: string) => bytesToHex(hash(call.input(typed).take()));
  if (!has("c"))
    return call.each(operands, (typed) => call.say(`${sum(typed)} ${has("b") ? "*" : " "}${typed}`));
  return call.each(operands, (list) => {
    const lines = [...call.text(list).matchAll(/^([\da-f]{32,}) [ *]?(.+)$/gim)];
    if (lines.length === 0) throw new Error(`${list}: no properly formatted checksum lines found`);
    const failures = lines.filter(([, expected = "", name = ""]) => {
      const exists = name === "-" || call.files.find(call.path(name));
      const verdict = !exists
        ? "FAILED open or read"
        : sum(name) === expected.toLowerCase()
          ? "OK"
          : "FAILED";
      if (!has("status") && !(has("quiet") && verdict === "OK")) call.say(`${name}: ${verdict}`);
      return verdict !== "OK";
    });
    if (failures.length > 0) throw new Error(`WARNING: ${failures.length} of ${lines.length} did NOT match`);
  });
};

export const cmp: Program = (call) => {
  const { has, operands } = call.options("s|silent|quiet");
  const [first = "", second = "-"] = operands;
  const missing = operands.find(
    (typed) => typed !== "-" && !/^\/dev\//.test(typed) && !call.files.find(call.path(typed)),
  );
  if (missing || !first) {
    if (!has("s")) call.warn(missing ? `${missing}: No such file or directory` : "missing operand");
    return 2;
  }
  const [left, right] = [call.input(first).take(), call.input(second).take()];
  const length = Math.min(left.length, right.length);
  let at = 0;
  let line = 1;
  for (; at < length && left[at] === right[at]; at++) if (left[at] === 10) line++;
  if (at === left.length && at === right.length) return 0;
  if (has("s")) return 1;
  if (at === length) call.warn(`EOF on ${at === left.length ? first : second} after byte ${at}`);
  else call.say(`${first} ${second} differ: byte ${at + 1}, line ${line}`);
  return 1;
};

export const xxd: Program = (call) => {
  const args = call.args.map((arg) => (/^-(ps|plain)$/.test(arg) ? "-p" : arg));
  const { has, get, operands } = parseOptions(args, "p r u l= s= c= g=");
  const input = call.input(operands[0]);
  input.take(Number(get("s") ?? 0));
  const bytes = input.take(has("l") ? Number(get("l")) : undefined);
  const write = call.output(operands[1]);
  if (has("r")) {
    const text = has("p") ? decode(bytes) : decode(bytes).replace(/^\w+: (.*?)(?: {2}.*)?$/gm, "$1");
    write(hexToBytes(text.replace(/\s/g, "")));
    return 0;
  }
  const columns = Number(get("c") ?? (has("p") ? 30 : 16)) || bytes.length;
  const group = new RegExp(`.{1,${2 * (Number(get("g") ?? 2) || columns)}}`, "g");
  for (let at = 0; at < bytes.length; at += columns) {
    const row = bytes.subarray(at, at + columns);
    const hex = has("u") ? bytesToHex(row).toUpperCase() : bytesToHex(row);
    const offset = (at + Number(get("s") ?? 0)).toString(16).padStart(8, "0");
    const groups = hex.padEnd(2 * columns).replace(group, "$& ");
    print(write, has("p") ? `${hex}\n` : `${offset}: ${groups} ${toLatin1(row).replace(/[^ -~]/g, ".")}\n`);
  }
  return 0;
};

function byteCount(typed: string): number {
  const [, count, unit = "", decimal] = /^(\d+)([kKMG]?)(B?)$/.exec(typed) ?? [];
  if (!count) throw new Error(`invalid number '${typed}'`);
  return Number(count) * (decimal ? 1000 : 1024) ** (unit ? "KMG".indexOf(unit.toUpperCase()) + 1 : 0);
}

/** In pieces, so that a large count from /dev/zero meets the quota of whatever it fills. */
function copy(input: Input, write: Write, count: number): void {
  for (let left = count; left > 0; left -= ENDLESS_BYTES) {
    const piece = input.take(Math.min(left, ENDLESS_BYTES));
    if (piece.length === 0) return;
    write(piece);
  }
}

export const dd: Program = (call) => {
  const { get } = parseOptions(
    call.args.map((arg) => `--${arg}`),
    "if= of= bs= count= skip= status= iflag=",
  );
  const size = byteCount(get("bs") ?? "512");
  const count = get("count");
  const input = call.input(get("if"));
  copy(input, () => {}, size * byteCount(get("skip") ?? "0"));
  copy(input, call.output(get("of")), count ? size * byteCount(count) : Number.POSITIVE_INFINITY);
  return 0;
};

/** The offset after the first `count` lines, or past the end if there are fewer. */
function afterLines(bytes: Uint8Array, count: number): number {
  let at = 0;
  for (let line = 0; line < count && at <= bytes.length; line++)
    at = bytes.indexOf(10, at) + 1 || bytes.length + 1;
  return at;
}

function beforeLastLines(bytes: Uint8Array, count: number): number {
  let at = bytes.length;
  for (let line = 0; line < count && at > 0; line++) at = at > 1 ? bytes.lastIndexOf(10, at - 2) + 1 : 0;
  return at;
}

export const headOrTail: Program = (call) => {
  const args = call.args.map((arg, at) =>
    /^[-+]\d+$/.test(arg) && !/^-([nc]|-lines|-bytes)$/.test(call.args[at - 1] ?? "")
      ? `-n${arg.replace("-", "")}`
      : arg,
  );
  const { has, get, operands } = parseOptions(args, "n|lines= c|bytes= q|quiet v|verbose");
  const typedCount = (get("c") ?? get("n") ?? "10").trim();
  const count = byteCount(typedCount.replace(/^[-+]/, ""));
  const isHead = call.name === "head";
  const fromStart = isHead ? !typedCount.startsWith("-") : typedCount.startsWith("+");
  let gap = "";
  return call.each(operands, (typed) => {
    const input = call.input(typed);
    if (has("v") || (operands.length > 1 && !has("q")))
      call.say(`${gap}==> ${typed === "-" ? "standard input" : typed} <==`);
    gap = "\n";
    // Taking only what is printed lets it read a device without end.
    if (isHead && fromStart && has("c")) return copy(input, call.write, count);
    if (isHead && fromStart) return call.write(input.take(afterLines(input.peek(), count)));
    const bytes = input.take();
    const skipped = Math.max(count - 1, 0);
    let cut = fromStart ? skipped : Math.max(bytes.length - count, 0);
    if (!has("c")) cut = fromStart ? afterLines(bytes, skipped) : beforeLastLines(bytes, count);
    call.write(isHead ? bytes.subarray(0, cut) : bytes.subarray(cut));
  });
};

export const cat: Program = (call) => {
  if (call.args.some((arg) => /^-./.test(arg))) return call.runBundled();
  return call.each(call.args, (typed) => call.write(call.input(typed).take()));
};

export const tee: Program = async (call) => {
  const { has, operands } = call.options("a|append i");
  const bytes = call.input().take();
  call.write(bytes);
  if (operands.length === 0) return 0;
  return call.each(operands, (typed) => call.files.openForWriting(call.path(typed), has("a"))(bytes));
};

export const base64: Program = (call) => {
  const { has, get, operands } = call.options("d|D|decode i w|wrap=");
  const text = toLatin1(call.input(operands[0]).take());
  const width = Number(get("w") ?? 76);
  if (has("d")) call.write(fromLatin1(atob(text)));
  else if (width > 0) call.print(btoa(text).match(new RegExp(`.{1,${width}}`, "g")) ?? []);
  else print(call.write, btoa(text));
  return 0;
};

const CHARACTER_NAMES: Record<number, string> = Object.fromEntries(
  [..."\0\x07\b\t\n\v\f\r"].map((character, at) => [character.charCodeAt(0), `\\${"0abtnvfr"[at]}`]),
);

export const od: Program = (call) => {
  const { has, get, operands } = call.options("A= t= N= j= v c x");
  const type = has("c") ? "c" : has("x") ? "x2" : (get("t") ?? "o2");
  const [, kind, digits = kind === "c" ? "1" : "4"] = /^([xuoc])([1248])?$/.exec(type) ?? [];
  if (!kind) throw new Error(`the type ${type} is not supported here`);
  const size = Number(digits);
  const radix = kind === "x" ? 16 : kind === "u" ? 10 : 8;
  const width = (256n ** BigInt(size) - 1n).toString(radix).length;
  const cell = (bytes: Uint8Array) => {
    const [first = 0] = bytes;
    const text = BigInt(`0x${bytesToHex(bytes.toReversed())}`).toString(radix);
    const character = CHARACTER_NAMES[first] ?? /[ -~]/.exec(String.fromCharCode(first))?.[0];
    return (kind === "c" && character?.padStart(width)) || text.padStart(width, kind === "u" ? " " : "0");
  };
  const input = call.input(operands[0]);
  const start = input.take(byteCount(get("j") ?? "0")).length;
  const bytes = input.take(has("N") ? byteCount(get("N") ?? "") : undefined);
  const base = { n: 0, x: 16, d: 10 }[get("A") ?? "o"] ?? 8;
  const address = (at: number) =>
    base ? (start + at).toString(base).padStart(base === 16 ? 6 : 7, "0") : "";
  let [previous, repeats] = ["", 0];
  for (let row = 0; row < bytes.length; row += 16) {
    let line = "";
    for (let at = row; at < Math.min(row + 16, bytes.length); at += size)
      line += ` ${cell(bytes.subarray(at, at + size))}`;
    repeats = line === previous && !has("v") ? repeats + 1 : 0;
    previous = line;
    if (repeats < 2) call.say(repeats ? "*" : address(row) + line);
  }
  return base ? call.say(address(bytes.length)) : 0;
};

export const yes: Program = (call) => {
  const line = `${call.args.join(" ") || "y"}\n`;
  endless.cuts++;
  print(call.write, line.repeat(Math.ceil(ENDLESS_BYTES / line.length)));
  return 0;
};

/** Programs that work on bytes. */
import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { print, type Write } from "../../process.ts";
import { decode, toLatin1 } from "../bytes.ts";
import { parseOptions } from "../options.ts";
import { ENDLESS_BYTES, type Input } from "../streams.ts";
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
    const lines = [...decode(call.input(list).take()).matchAll(/^([\da-f]{32,}) [ *]?(.+)$/gim)];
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

/** `head -c` takes only what it prints, which lets it read from a device without end. */
export const head: Program = (call) => {
  const [, count, typed] = /^-c[\0]?(\d+[kKMG]?B?)(?:\0([^\0]+))?$/.exec(call.args.join("\0")) ?? [];
  if (!count) return call.runBundled();
  copy(call.input(typed), call.write, byteCount(count));
  return 0;
};

export const yes: Program = (call) => {
  const line = `${call.args.join(" ") || "y"}\n`;
  print(call.write, line.repeat(Math.ceil(ENDLESS_BYTES / line.length)));
  return 0;
};

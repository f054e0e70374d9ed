/** Programs that sort, count and join lines. */
import { decode, encode, splitLines } from "../bytes.ts";
import type { Program } from "./call.ts";
import { unescaped } from "./sed-script.ts";

type Compare = (a: string, b: string) => number;

/** By code point, as in the C.UTF-8 locale that scripts are given. */
const byCode: Compare = (a, b) => (a < b ? -1 : Number(a > b));
const padNumbers = (text: string) => text.replace(/\d+/g, (digits) => digits.padStart(20, "0"));

function sortValue(text: string, flags: string): string | number {
  if (flags.includes("g")) return Number.parseFloat(text) || 0;
  if (/[nh]/.test(flags)) {
    const [, number, unit = ""] = /^\s*(-?\d*\.?\d*)([KMGT]?)/i.exec(text) ?? [];
    return (
      (Number(number) || 0) *
      1024 ** (flags.includes("h") && unit ? "KMGT".indexOf(unit.toUpperCase()) + 1 : 0)
    );
  }
  const plain = flags.includes("b") ? text.trimStart() : text;
  if (flags.includes("V")) return padNumbers(plain);
  return flags.includes("f") ? plain.toUpperCase() : plain;
}

function sortKey(spec: string, separator: string | undefined, globalFlags: string) {
  const [, first, skip = 1, last, stop] =
    /^(\d+)(?:\.(\d+))?[a-zV]*(?:,(\d+)(?:\.(\d+))?[a-zV]*)?$/.exec(spec) ?? [];
  if (!first) throw new Error(`invalid key '${spec}'`);
  const flags = spec.replace(/[^a-zV]/g, "") || globalFlags;
  const valueFor = (line: string) => {
    if (spec === "1") return sortValue(line, flags);
    const all = separator ? line.split(separator) : (line.match(/\s*\S+/g) ?? []);
    const fields = all.slice(Number(first) - 1, last ? Number(last) : undefined);
    if (stop) fields.push((fields.pop() ?? "").slice(0, Number(stop)));
    return sortValue(fields.join(separator ?? "").slice(Number(skip) - 1), flags);
  };
  return { valueFor, sign: flags.includes("r") ? -1 : 1 };
}

export const sort: Program = async (call) => {
  const { values, has, get, operands } = call.options(
    `n|numeric-sort g h|human-numeric-sort V|version-sort r|reverse f|ignore-case b u|unique s|stable c|C
     z|zero-terminated k|key= t|field-separator= o|output=`,
  );
  const flags = [..."nghVrfb"].filter(has).join("");
  const specs = values("k");
  const keys = (specs.length > 0 ? specs : ["1"]).map((spec) => sortKey(spec, get("t"), flags));
  const end = has("z") ? "\0" : "\n";
  const rows = (operands.length > 0 ? operands : ["-"])
    .flatMap((typed) => splitLines(call.text(typed), end))
    .map((line) => ({ line, values: keys.map(({ valueFor }) => valueFor(line)) }));
  type Row = (typeof rows)[number];
  const byKeys = (a: Row, b: Row) => {
    const at = a.values.findIndex((value, index) => value !== b.values[index]);
    return at < 0 ? 0 : byCode(a.values[at] as string, b.values[at] as string) * (keys[at]?.sign ?? 1);
  };
  const lastResort = has("s") || has("u") ? 0 : has("r") ? -1 : 1;
  let sorted = rows.toSorted((a, b) => byKeys(a, b) || lastResort * byCode(a.line, b.line));
  if (has("u")) sorted = sorted.filter((row, at, list) => at === 0 || byKeys(list[at - 1] as Row, row) !== 0);
  if (has("c")) return Number(rows.some((row, at) => row !== sorted[at]));
  call.output(get("o"))(encode(sorted.map(({ line }) => line + end).join("")));
  return 0;
};

export const uniq: Program = (call) => {
  const { has, operands } = call.options("c|count d|repeated u|unique i|ignore-case");
  const runs: { line: string; key: string; count: number }[] = [];
  for (const line of splitLines(call.text(operands[0]))) {
    const key = has("i") ? line.toLowerCase() : line;
    const last = runs.at(-1);
    if (last?.key === key) last.count++;
    else runs.push({ line, key, count: 1 });
  }
  const lines = runs
    .filter(({ count }) => !has(count > 1 ? "u" : "d"))
    .map(({ line, count }) => `${has("c") ? `${String(count).padStart(7)} ` : ""}${line}\n`);
  call.output(operands[1])(encode(lines.join("")));
  return 0;
};

function occurrences(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

const COUNTERS: Record<string, (bytes: Uint8Array) => number> = {
  l: (bytes) => bytes.reduce((count, byte) => count + Number(byte === 10), 0),
  w: (bytes) => occurrences(decode(bytes), /\S+/g),
  m: (bytes) => bytes.reduce((count, byte) => count + Number(byte >> 6 !== 2), 0),
  c: (bytes) => bytes.length,
  L: (bytes) => splitLines(decode(bytes)).reduce((most, line) => Math.max(most, line.length), 0),
};

export const wc: Program = async (call) => {
  const { all, has, operands } = call.options("l|lines w|words m|chars c|bytes L|max-line-length");
  const counters = Object.entries(COUNTERS).filter(([name]) =>
    all.length > 0 ? has(name) : "lwc".includes(name),
  );
  const rows: [counts: number[], name: string][] = [];
  let size = 0;
  const code = await call.each(operands, (typed) => {
    const bytes = call.input(typed).take();
    size += bytes.length;
    rows.push([counters.map(([, count]) => count(bytes)), operands.length > 0 ? ` ${typed}` : ""]);
  });
  if (operands.length > 1)
    rows.push([
      counters.map((_, at) => rows.reduce((sum, [counts]) => sum + (counts[at] ?? 0), 0)),
      " total",
    ]);
  const isAlone = counters.length === 1 && operands.length < 2;
  const width = isAlone ? 1 : operands.length > 0 ? String(size).length : 7;
  call.print(
    rows.map(([counts, name]) => counts.map((count) => String(count).padStart(width)).join(" ") + name),
  );
  return code;
};

export const paste: Program = (call) => {
  const { has, get, operands } = call.options("s|serial d|delimiters=");
  const delimiters = [...unescaped(get("d") ?? "\t")];
  const join = (cells: string[]) =>
    cells.map((cell, at) => (at > 0 ? (delimiters[(at - 1) % delimiters.length] ?? "") : "") + cell).join("");
  const names = operands.length > 0 ? operands : ["-"];
  // Each `-` takes the next line of the same input.
  const sources = new Map([...new Set(names)].map((typed) => [typed, splitLines(call.text(typed))]));
  const columns = names.map((typed, at) => {
    const lines = sources.get(typed) ?? [];
    const [turn, turns] = [names.slice(0, at), names].map(
      (list) => list.filter((name) => name === "-").length,
    );
    return typed === "-" ? lines.filter((_, line) => line % (turns as number) === turn) : lines;
  });
  if (has("s")) return call.print(columns.map(join));
  const length = Math.max(...columns.map((lines) => lines.length));
  return call.print(Array.from({ length }, (_, line) => join(columns.map((lines) => lines[line] ?? ""))));
};

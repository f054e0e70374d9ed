/** Programs that count, join and lay out lines. */
import { batches, encode, splitLines } from "../bytes.ts";
import type { Program } from "./call.ts";
import { unescaped } from "./sed-script.ts";

export const uniq: Program = (call) => {
  const { has, get, operands } = call.options(
    "c|count d|repeated u|unique i|ignore-case f|skip-fields= s|skip-chars= w|check-chars=",
  );
  const skipped = new RegExp(
    `^(?:[ \\t]*[^ \\t]*){${Number(get("f") ?? 0)}}.{0,${Number(get("s") ?? 0)}}`,
    "s",
  );
  const isWhole = !["f", "s", "w", "i"].some(has);
  const keyOf = (line: string) => {
    const key = line.replace(skipped, "").slice(0, Number(get("w") ?? line.length));
    return has("i") ? key.toLowerCase() : key;
  };
  const inputs = call.lines(operands[0]);
  const write = call.output(operands[1]);
  let run = { line: "", key: undefined as string | undefined, count: 0 };
  const ended = ({ line, count } = run) =>
    count === 0 || has(count > 1 ? "u" : "d")
      ? ""
      : `${has("c") ? `${String(count).padStart(7)} ` : ""}${line}\n`;
  for (const lines of inputs) {
    let output = "";
    for (const line of lines) {
      const key = isWhole ? line : keyOf(line);
      if (key !== run.key) {
        output += ended();
        run = { line, key, count: 0 };
      }
      run.count++;
    }
    write(encode(output));
  }
  write(encode(ended()));
  return 0;
};

function occurrences(text: string, pattern: RegExp): number {
  let count = 0;
  while (pattern.test(text)) count++;
  return count;
}

function countLines(bytes: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === 10) count++;
  return count;
}

function overBatches(bytes: Uint8Array, add: (total: number, batch: string) => number): number {
  let total = 0;
  for (const batch of batches(bytes)) total = add(total, batch);
  return total;
}

const COUNTERS: Record<string, (bytes: Uint8Array) => number> = {
  l: countLines,
  w: (bytes) => overBatches(bytes, (total, batch) => total + occurrences(batch, /\S+/g)),
  m: (bytes) =>
    overBatches(bytes, (total, batch) => total + batch.length - occurrences(batch, /[\udc00-\udfff]/g)),
  c: (bytes) => bytes.length,
  L: (bytes) =>
    overBatches(bytes, (total, batch) =>
      splitLines(batch).reduce((most, line) => Math.max(most, line.length), total),
    ),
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
  const width = isAlone ? 1 : operands.length > 0 || call.input().source === "file" ? String(size).length : 7;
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

/** Only tables: the other layouts depend on a terminal's width. */
export const column: Program = async (call) => {
  const { has, get, operands } = call.options("t|table s|separator= o|output-separator= c=");
  if (!has("t")) return call.runBundled();
  const separators = [...(get("s") ?? "")];
  const rows = (operands.length > 0 ? operands : ["-"])
    .flatMap((typed) => splitLines(call.text(typed)))
    .filter((line) => line.trim())
    .map((line) =>
      has("s")
        ? separators.reduce((cells, separator) => cells.flatMap((cell) => cell.split(separator)), [line])
        : line.trim().split(/\s+/),
    );
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, cell.length);
  const padded = (row: string[]) =>
    widths.map((width, at) => (row[at] ?? "").padEnd(at < widths.length - 1 ? width : 0));
  return call.print(rows.map((row) => padded(row).join(get("o") ?? "  ")));
};

import { type StructuredPatchHunk, structuredPatch } from "diff";
import { nameOf } from "../../../../src/files/paths.ts";
import { splitLines } from "../bytes.ts";
import type { Options } from "../options.ts";
import type { Call, Program } from "./call.ts";

function unified({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): string[] {
  const range = (start: number, count: number) =>
    count === 1 ? start : `${start - Number(!count)},${count}`;
  return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...lines];
}

function normal({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk): string[] {
  const range = (start: number, count: number) =>
    count > 1 ? `${start},${start + count - 1}` : start - Number(!count);
  const marked = lines.map((line) => line.replace(/^-/, "< ").replace(/^\+/, "> "));
  if (oldLines && newLines)
    marked.splice(
      lines.findIndex((line) => line.startsWith("+")),
      0,
      "---",
    );
  return [
    `${range(oldStart, oldLines)}${!oldLines ? "a" : !newLines ? "d" : "c"}${range(newStart, newLines)}`,
    ...marked,
  ];
}

/** The text without what the options say to ignore, line for line. */
function essence(text: string, { has }: Options): string {
  let result = has("i") ? text.toLowerCase() : text;
  if (has("strip-trailing-cr")) result = result.replaceAll("\r\n", "\n");
  if (!has("w") && !has("b")) return result;
  return splitLines(result)
    .map((line) => `${line.trimEnd().replace(/\s+/g, has("w") ? "" : " ")}\n`)
    .join("");
}

function compareFiles(call: Call, options: Options, names: [string, string], isNested: boolean): number {
  const { has, get, values, operands } = options;
  const isAbsent = (typed: string) =>
    has("N") && !/^-$|^\/dev\//.test(typed) && !call.files.find(call.path(typed));
  const texts = names.map((typed) => (isAbsent(typed) ? "" : call.text(typed)));
  const [before = "", after = ""] = texts.map((text) => essence(text, options));
  const pair = names.join(" and ");
  if (before === after) return has("s") ? call.say(`Files ${pair} are identical`) : 0;
  if (has("q")) return call.say(`Files ${pair} differ`) || 1;
  if (!has("a") && (before + after).includes("\0")) return call.say(`Binary files ${pair} differ`) || 1;
  if (isNested) call.say(["diff", ...call.args.filter((arg) => !operands.includes(arg)), ...names].join(" "));
  const isUnified = has("u") || has("U");
  const [first = names[0], second = names[1]] = values("L");
  if (isUnified) call.say(`--- ${first}`, `+++ ${second}`);
  const [oldText = [], newText = []] = texts.map((text) => splitLines(text));
  const context = isUnified ? Number(get("U") ?? 3) : 0;
  for (const hunk of structuredPatch("", "", before, after, "", "", { context }).hunks) {
    let [oldAt, newAt] = [hunk.oldStart - 1, hunk.newStart - 1];
    const lines = hunk.lines.map((line) => {
      if (line.startsWith("\\")) return line;
      if (line.startsWith(" ")) newAt++;
      return `${line[0]}${line.startsWith("+") ? newText[newAt++] : oldText[oldAt++]}`;
    });
    call.print((isUnified ? unified : normal)({ ...hunk, lines }));
  }
  return 1;
}

function compare(call: Call, options: Options, first: string, second: string, isNested = false): number {
  const { has } = options;
  const paths = [first, second] as const;
  const [left, right] = paths.map((typed) => call.files.find(call.path(typed))?.kind);
  if (left !== "dir" && right !== "dir") return compareFiles(call, options, [first, second], isNested);
  if (isNested && (left === "file" || right === "file"))
    return call.say(`Of ${first} and ${second}, only one is a directory`) || 1;
  if (isNested && !has("r")) return call.say(`Common subdirectories: ${first} and ${second}`);
  if (!isNested && right !== "dir")
    return compareFiles(call, options, [`${first}/${nameOf(second)}`, second], false);
  if (!isNested && left !== "dir")
    return compareFiles(call, options, [first, `${second}/${nameOf(first)}`], false);
  const lists = paths.map(
    (typed, at) =>
      new Set([left, right][at] ? call.files.entries(call.path(typed)).map(({ name }) => name) : []),
  );
  let code = 0;
  for (const name of new Set(lists.flatMap((list) => [...list]).sort())) {
    const [a, b] = paths.map((typed) => `${typed.replace(/\/$/, "")}/${name}`) as [string, string];
    const missing = has("N") ? -1 : lists.findIndex((list) => !list.has(name));
    code |=
      missing < 0
        ? compare(call, options, a, b, true)
        : call.say(`Only in ${paths[1 - missing]}: ${name}`) || 1;
  }
  return code;
}

export const diff: Program = (call) => {
  const options = call.options(
    `u|unified U= q|brief s i|ignore-case w|ignore-all-space b|ignore-space-change strip-trailing-cr a|text
     r|recursive N|new-file L|label= color`,
  );
  const [first, second, ...extra] = options.operands;
  if (!first || !second || extra.length > 0) throw new Error("name two files or folders");
  return compare(call, options, first, second);
};

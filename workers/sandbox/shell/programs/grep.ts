import { nameOf } from "../../../../src/files/paths.ts";
import { splitLines } from "../bytes.ts";
import { explain } from "../files.ts";
import type { Options } from "../options.ts";
import type { Call, Program } from "./call.ts";
import { matcher, walk } from "./members.ts";
import { KEEP, type Syntax, translate, WORD } from "./regex.ts";

const SPEC = `E|extended-regexp F|fixed-strings P|perl-regexp G e|regexp= f|file= i|ignore-case v|invert-match
  w|word-regexp x|line-regexp c|count l|files-with-matches L|files-without-match o|only-matching q|quiet|silent
  s|no-messages n|line-number H|with-filename h|no-filename r|recursive R m|max-count= A|after-context=
  B|before-context= C|context= a|text I U Z|null z|null-data include= exclude= exclude-dir= color|colour
  line-buffered binary-files=`;

function compile(call: Call, options: Options): RegExp {
  const { has, operands } = options;
  if (!has("e") && !has("f") && operands.length === 0) throw new Error("no pattern given");
  const typed = has("e") || has("f") ? options.values("e") : operands.splice(0, 1);
  const patterns = [
    ...typed.flatMap((pattern) => pattern.split("\n")),
    ...options.values("f").flatMap((file) => splitLines(call.text(file))),
  ];
  let syntax: Syntax = has("P") ? "perl" : "basic";
  if (has("E") || call.name === "egrep") syntax = "extended";
  if (has("F") || call.name === "fgrep") syntax = "fixed";
  const inline = (has("P") && /^\(\?[ims]+\)/.exec(patterns[0] ?? "")?.[0]) || "";
  let source = `(?:${patterns.map((pattern) => translate(pattern.replace(inline, ""), syntax)).join("|")})`;
  if (patterns.length === 0) source = "[]";
  if (has("x")) source = `^${source}$`;
  else if (has("w")) source = `(?<!${WORD})${source}(?!${WORD})`;
  const flags = new Set(`gsu${has("i") ? "i" : ""}${has("P") ? "d" : ""}${inline.slice(2, -1)}`);
  return new RegExp(source, [...flags].join(""));
}

async function* filesOf(call: Call, options: Options, typed: string): AsyncGenerator<string> {
  const { has, operands } = options;
  if (typed === "-" || typed.startsWith("/dev/") || !(has("r") || has("R"))) return yield typed;
  const [isIncluded, isExcluded, isSkipped] = ["include", "exclude", "exclude-dir"].map((name) =>
    matcher(options.values(name)),
  );
  const rules = {
    followLinks: has("R"),
    enters: (name: string) => name === typed || !isSkipped?.(nameOf(name)),
  };
  const path = call.path(typed);
  for await (const [name, { kind }] of walk(call, typed, call.files.find(path)?.path ?? path, rules)) {
    const isWanted = (!has("include") || isIncluded?.(nameOf(name))) && !isExcluded?.(nameOf(name));
    if (kind === "file" && isWanted) yield operands.length === 0 ? name.slice("./".length) : name;
  }
}

/** Prints what the options ask for, and says whether any line was selected. */
function search(call: Call, { has, get }: Options, pattern: RegExp, file: string, named: boolean): boolean {
  const text = call.text(file);
  const end = has("z") ? "\0" : "\n";
  const isBinary = !has("a") && !has("z") && text.includes("\0");
  const lines = isBinary && has("I") ? [] : splitLines(text, end);
  const most = has("q") || has("l") || has("L") ? 1 : Number(get("m") ?? lines.length);
  const inverted = has("v");
  const selected = new Set<number>();
  for (let at = 0; at < lines.length && selected.size < most; at++)
    if ((lines[at] as string).search(pattern) >= 0 !== inverted) selected.add(at);
  const found = selected.size > 0;
  const name = file === "-" ? "(standard input)" : file;
  const numbered = has("n");
  const prefix = (at: number, mark: string) =>
    (named ? name + mark : "") + (numbered ? `${at + 1}${mark}` : "");

  if (has("q")) return found;
  if (has("l") || has("L")) call.print(found === has("l") ? [name] : [], has("Z") ? "\0" : "\n");
  else if (has("c")) call.say(`${named ? `${name}:` : ""}${selected.size}`);
  else if (isBinary && found) call.warn(`${name}: binary file matches`);
  else if (has("o")) {
    const parts = [...selected].flatMap((at) =>
      [...(lines[at] as string).matchAll(pattern)]
        .map((match) => match[0].slice((match.indices?.groups?.[KEEP]?.[0] ?? match.index) - match.index))
        .flatMap((part) => (part ? prefix(at, ":") + part : [])),
    );
    call.print(parts, end);
  } else {
    const [before = 0, after = 0] = ["B", "A"].map((side) => Number(get(side) ?? get("C") ?? 0));
    const output: string[] = [];
    let next = 0;
    for (const match of selected) {
      if (before + after > 0 && next > 0 && match - before > next) output.push("--");
      for (next = Math.max(next, match - before); next <= match + after && next < lines.length; next++)
        output.push(prefix(next, selected.has(next) ? ":" : "-") + lines[next]);
    }
    call.print(output, end);
  }
  return found;
}

async function run(call: Call): Promise<number> {
  const options = call.options(SPEC);
  const { has, operands } = options;
  const pattern = compile(call, options);
  const isRecursive = has("r") || has("R");
  let found = false;
  let failed = false;
  for (const typed of operands.length > 0 ? operands : [isRecursive ? "." : "-"]) {
    try {
      for await (const file of filesOf(call, options, typed)) {
        const named = !has("h") && (has("H") || operands.length > 1 || file !== typed);
        found = search(call, options, pattern, file, named) || found;
        if (found && has("q")) return 0;
      }
    } catch (error) {
      if (!has("s")) call.complain(error, typed);
      failed = true;
    }
  }
  return failed ? 2 : Number(!found);
}

/** 1 means that nothing matched, so every error gives 2. */
export const grep: Program = (call) =>
  run(call).catch((error) => {
    call.warn(explain(error));
    return 2;
  });

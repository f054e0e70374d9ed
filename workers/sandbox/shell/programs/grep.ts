import { nameOf } from "../../../../src/files/paths.ts";
import { batches, encode, splitLines } from "../bytes.ts";
import { type Options, parseOptions } from "../options.ts";
import type { Call, Program } from "./call.ts";
import { matcher, walk } from "./members.ts";
import { KEEP, Pattern, type Syntax, translate, WORD } from "./regex.ts";

const SPEC = `E|extended-regexp F|fixed-strings P|perl-regexp G e|regexp= f|file= i|ignore-case v|invert-match
  w|word-regexp x|line-regexp c|count l|files-with-matches L|files-without-match o|only-matching q|quiet|silent
  s|no-messages n|line-number H|with-filename h|no-filename r|recursive R m|max-count= A|after-context=
  B|before-context= C|context= a|text I U Z|null z|null-data include= exclude= exclude-dir= color|colour
  line-buffered binary-files= b|byte-offset`;

function compile(call: Call, options: Options): Pattern {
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
  const flags = new Set(`${has("i") ? "i" : ""}${has("P") ? `d${inline.slice(2, -1)}` : "s"}`);
  // Perl's dot stops at a newline, which only -z lets into a line. JavaScript's would stop at a CR too.
  if (!has("z")) flags.add("s");
  return new Pattern(source, [...flags].join(""), has("P"));
}

async function* filesOf(call: Call, options: Options, typed: string): AsyncGenerator<string> {
  const { has, operands } = options;
  const [isIncluded, isExcluded, isSkipped] = ["include", "exclude", "exclude-dir"].map((name) =>
    matcher(options.values(name).map((pattern) => pattern.replace(/\/$/, ""))),
  );
  const isWanted = (name: string) =>
    (!has("include") || isIncluded?.(nameOf(name))) && !isExcluded?.(nameOf(name));
  if (typed === "-" || typed.startsWith("/dev/")) return yield typed;
  if (!(has("r") || has("R"))) return yield* isWanted(typed) ? [typed] : [];
  const rules = {
    followLinks: has("R"),
    enters: (name: string) => name === typed || !isSkipped?.(nameOf(name)),
  };
  const path = call.path(typed);
  for await (const [name, { kind }] of walk(call, typed, call.files.find(path)?.path ?? path, rules)) {
    if (kind === "file" && isWanted(name)) yield operands.length === 0 ? name.slice("./".length) : name;
  }
}

/** Prints the selected lines of one file, with their context. */
class Report {
  readonly lines: string[] = [];
  readonly #label: string | undefined;
  readonly #pattern: Pattern;
  readonly #options: Options;
  readonly #before: number;
  readonly #after: number;
  readonly #separates: boolean;
  #held: [line: string, number: number, offset: number][] = [];
  #lastPrinted: number;
  #owed = 0;

  constructor(options: Options, pattern: Pattern, label: string | undefined, followsAnother: boolean) {
    const { has, get } = options;
    this.#options = options;
    this.#pattern = pattern;
    this.#label = label;
    [this.#before, this.#after] = [Number(get("B") ?? get("C") ?? 0), Number(get("A") ?? get("C") ?? 0)];
    this.#separates = !has("o") && ["A", "B", "C"].some(has);
    this.#lastPrinted = followsAnother ? -1 : 0;
  }

  get owesContext(): boolean {
    return this.#owed > 0;
  }

  add(line: string, number: number, offset: number, isSelected: boolean): void {
    if (isSelected) {
      for (const held of this.#held.splice(0)) this.#print(...held, "-");
      this.#print(line, number, offset, ":");
      this.#owed = this.#after;
    } else if (this.#owed-- > 0) this.#print(line, number, offset, "-");
    else if (this.#before > 0 && this.#held.push([line, number, offset]) > this.#before) this.#held.shift();
  }

  #print(line: string, number: number, offset: number, mark: string): void {
    const { has } = this.#options;
    if (this.#separates && this.#lastPrinted !== 0 && number > this.#lastPrinted + 1) this.lines.push("--");
    this.#lastPrinted = number;
    const prefix = (start: number) =>
      (this.#label === undefined ? "" : this.#label + (has("Z") ? "\0" : mark)) +
      (has("n") ? number + mark : "") +
      (has("b") ? offset + encode(line.slice(0, start)).length + mark : "");
    if (!has("o")) this.lines.push(prefix(0) + line);
    else if (mark === ":")
      for (const { 0: found, index, indices } of this.#pattern.all(line)) {
        const start = indices?.groups?.[KEEP]?.[0] ?? index;
        if (start < index + found.length) this.lines.push(prefix(start) + found.slice(start - index));
      }
  }
}

/** Prints what the options ask for, and says whether any line was selected. */
function search(
  call: Call,
  options: Options,
  pattern: Pattern,
  file: string,
  { named, followsAnother }: { named: boolean; followsAnother: boolean },
): boolean {
  const { has, get } = options;
  const bytes = call.input(file).take();
  const end = has("z") ? "\0" : "\n";
  const name = file === "-" ? "(standard input)" : file;
  const isBinary = !has("a") && get("binary-files") !== "text" && !has("z") && bytes.includes(0);
  const isSkipped = isBinary && (has("I") || get("binary-files") === "without-match");
  const wantsOne = has("q") || has("l") || has("L");
  const most = wantsOne ? 1 : Number(get("m") ?? Number.POSITIVE_INFINITY);
  const report =
    wantsOne || has("c") || isBinary
      ? undefined
      : new Report(options, pattern, named ? name : undefined, followsAnother);
  const [inverted, countsBytes] = [has("v"), has("b")];
  let [count, number, offset] = [0, 0, 0];
  for (const batch of isSkipped ? [] : batches(bytes, end)) {
    if (count >= most && !report?.owesContext) break;
    for (const line of splitLines(batch, end)) {
      const isSelected = count < most && pattern.test(line) !== inverted;
      if (isSelected) count++;
      report?.add(line, ++number, offset, isSelected);
      if (countsBytes) offset += encode(line).length + 1;
    }
    if (report) call.print(report.lines.splice(0), end);
  }
  const found = count > 0;
  if (has("q")) return found;
  if (wantsOne) call.print(found === has("l") ? [name] : [], has("Z") ? "\0" : "\n");
  else if (has("c")) call.say(`${named ? `${name}:` : ""}${count}`);
  else if (isBinary && found) call.warn(`${name}: binary file matches`);
  return found;
}

export const grep: Program = async (call) => {
  const options = parseOptions(
    call.args.map((arg, at) =>
      /^-\d+$/.test(arg) && !/^-(-|\w*e)$/.test(call.args[at - 1] ?? "") ? `-C${arg.slice(1)}` : arg,
    ),
    SPEC,
  );
  for (const name of ["A", "B", "C", "m"])
    if (!/^\d+$/.test(options.get(name) ?? "0")) throw new Error(`-${name} needs a number`);
  const { has, operands } = options;
  const pattern = compile(call, options);
  const isRecursive = has("r") || has("R");
  let found = false;
  let failed = false;
  for (const typed of operands.length > 0 ? operands : [isRecursive ? "." : "-"]) {
    try {
      for await (const file of filesOf(call, options, typed)) {
        const named = !has("h") && (has("H") || operands.length > 1 || file !== typed);
        found = search(call, options, pattern, file, { named, followsAnother: found }) || found;
        if (found && has("q")) return 0;
      }
    } catch (error) {
      if (!has("s")) call.complain(error, typed);
      failed = true;
    }
  }
  return failed ? 2 : Number(!found);
};

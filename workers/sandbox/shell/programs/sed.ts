import { Pipe, type Write } from "../../process.ts";
import { encode, linesOf, splitLines } from "../bytes.ts";
import { parseOptions } from "../options.ts";
import type { Call, Program } from "./call.ts";
import { Pattern } from "./regex.ts";
import { type Address, type Instruction, parseScript, unescaped } from "./sed-script.ts";

const changeCase = (text: string, mode: string) =>
  /u/i.test(mode) ? text.toUpperCase() : /l/i.test(mode) ? text.toLowerCase() : text;

function fillIn(replacement: string, groups: (string | undefined)[]): string {
  if (!/[\\&]/.test(replacement)) return replacement;
  let mode = "";
  let once = "";
  return replacement.replace(/\\x[\da-f]{2}|\\.|&|[^\\&]+/gis, (part) => {
    if (/^\\[ULE]$/.test(part)) mode = part;
    else if (/^\\[ul]$/.test(part)) once = part;
    else {
      const group = part === "&" ? "0" : /^\\(\d)$/.exec(part)?.[1];
      const text = changeCase(group ? (groups[Number(group)] ?? "") : unescaped(part), mode);
      const first = changeCase(text.slice(0, 1), once);
      once = "";
      return first + text.slice(1);
    }
    return "";
  });
}

/** Nothing if no replacement was made. */
function substitute(space: string, instruction: Instruction): string | undefined {
  const { text, flags = "" } = instruction;
  const pattern = instruction.pattern as Pattern;
  let skips = Number(flags && /\d+/.exec(flags)?.[0]) - 1;
  let result: string | undefined;
  let copied = 0;
  for (let match = pattern.find(space); match; match = pattern.next(space, match)) {
    if (skips-- > 0) continue;
    result = (result ?? "") + space.slice(copied, match.index) + fillIn(text, match);
    copied = match.index + match[0].length;
    if (!flags.includes("g")) break;
  }
  return result === undefined ? undefined : result + space.slice(copied);
}

const OUTPUT_LINES = 4096;

/** One pass of a script over a text. */
class Editor {
  readonly output: string[] = [];
  exitCode: number | undefined;
  readonly #call: Call;
  readonly #script: Instruction[];
  readonly #lines: Iterator<string, undefined>;
  readonly #quiet: boolean;
  /** The line on which each open range began. */
  readonly #ranges = new Map<Instruction, number>();
  readonly #written = new Map<string, Write>();
  #added: string[] = [];
  #line = 0;
  #ahead: string | undefined;
  #space = "";
  #hold = "";
  #replaced = false;

  constructor(call: Call, script: Instruction[], lines: Iterator<string, undefined>, quiet: boolean) {
    this.#call = call;
    this.#script = script;
    this.#lines = lines;
    this.#ahead = lines.next().value;
    this.#quiet = quiet;
    for (const instruction of script) {
      const { from } = instruction;
      if (typeof from === "object" && "line" in from && !from.line && !from.step)
        this.#ranges.set(instruction, 0);
    }
  }

  /** Says whether the last thing printed was the text's last line, whose newline may be missing. */
  run(print: (lines: string[]) => void): boolean {
    let lastLineAt = -1;
    while (this.exitCode === undefined && !this.#isLast) {
      if (this.output.length > OUTPUT_LINES) print(this.output.splice(0));
      this.#space = this.#next();
      const before = this.output.length;
      if (this.#cycle() && !this.#quiet) this.output.push(this.#space);
      if (this.#isLast && this.output.length > before) lastLineAt = this.output.length;
      this.#flush();
    }
    return lastLineAt === this.output.length;
  }

  get #isLast(): boolean {
    return this.#ahead === undefined;
  }

  #next(): string {
    this.#flush();
    this.#replaced = false;
    this.#line++;
    const line = this.#ahead as string;
    this.#ahead = this.#lines.next().value;
    return line;
  }

  #flush(): void {
    if (this.#added.length > 0) for (const line of this.#added.splice(0)) this.output.push(line);
  }

  #isAt(address: Address): boolean {
    if (address === "last") return this.#isLast;
    if (address instanceof Pattern) return address.test(this.#space);
    if ("more" in address) return false;
    const { line, step } = address;
    return step ? this.#line >= line && (this.#line - line) % step === 0 : this.#line === line;
  }

  #selects(instruction: Instruction): boolean {
    const { from, to } = instruction;
    if (!from || !to) return !from || this.#isAt(from);
    const opened = this.#ranges.get(instruction);
    if (opened === undefined && !this.#isAt(from)) return false;
    const start = opened ?? this.#line;
    let closes: boolean;
    if (to === "last" || to instanceof Pattern) closes = opened !== undefined && this.#isAt(to);
    else closes = this.#line >= ("more" in to ? start + to.more : to.line);
    if (closes) this.#ranges.delete(instruction);
    else this.#ranges.set(instruction, start);
    // `n` may have read past the last line of the range.
    return opened === undefined || typeof to !== "object" || !("line" in to) || this.#line <= to.line;
  }

  #label(name: string): number {
    const at = this.#script.findIndex((other) => other.name === ":" && other.text === name);
    if (name && at < 0) throw new Error(`can't find label for jump to \`${name}'`);
    return name ? at : this.#script.length;
  }

  /** False if the pattern space was deleted. */
  #cycle(): boolean {
    for (let at = 0; at < this.#script.length; at++) {
      const instruction = this.#script[at] as Instruction;
      const { name, text } = instruction;
      if (this.#selects(instruction) === instruction.negated) {
        at = instruction.end ?? at;
      } else if ("btT".includes(name)) {
        if (name === "b" || this.#replaced === (name === "t")) at = this.#label(text);
        if (name !== "b") this.#replaced = false;
      } else if (name === "q" || name === "Q") {
        this.exitCode = Number(text);
        return name === "q";
      } else if (name === "n" || name === "N") {
        if (this.#isLast) return true;
        if (name === "n" && !this.#quiet) this.output.push(this.#space);
        this.#space = (name === "N" ? `${this.#space}\n` : "") + this.#next();
      } else if (name === "D" && this.#space.includes("\n")) {
        this.#space = this.#space.slice(this.#space.indexOf("\n") + 1);
        at = -1;
      } else if ("dDc".includes(name)) {
        if (name === "c" && (!this.#ranges.has(instruction) || this.#isLast)) this.#added.unshift(text);
        return false;
      } else this.#edit(instruction);
    }
    return true;
  }

  #edit(instruction: Instruction): void {
    const { name, text, flags = "" } = instruction;
    const call = this.#call;
    if (name === "s") {
      const result = substitute(this.#space, instruction);
      if (result === undefined) return;
      this.#space = result;
      this.#replaced = true;
      if (flags.includes("p")) this.output.push(result);
    } else if (name === "y") {
      const [from, to] = [[...flags], [...unescaped(text)]];
      this.#space = Array.from(this.#space, (character) => to[from.indexOf(character)] ?? character).join("");
    } else if (name === "w") {
      const write = this.#written.get(text) ?? call.output(text);
      this.#written.set(text, write);
      write(encode(`${this.#space}\n`));
    } else if (name === "r" && (text.startsWith("/dev/") || call.files.find(call.path(text))))
      this.#added = this.#added.concat(splitLines(call.text(text)));
    else if (name === "a") this.#added.push(text);
    else if (name === "i") this.output.push(text);
    else if (name === "p") this.output.push(this.#space);
    else if (name === "P") this.output.push(this.#space.split("\n", 1)[0] as string);
    else if (name === "=") this.output.push(String(this.#line));
    else if (name === "g") this.#space = this.#hold;
    else if (name === "G") this.#space += `\n${this.#hold}`;
    else if (name === "h") this.#hold = this.#space;
    else if (name === "H") this.#hold += `\n${this.#space}`;
    else if (name === "x") [this.#space, this.#hold] = [this.#hold, this.#space];
    else if (name === "z") this.#space = "";
  }
}

export const sed: Program = async (call) => {
  const inPlace = call.args.map((arg) => /^(?:-[nErsz]*i|--in-place=?)(.*)$/s.exec(arg)).find(Boolean);
  // The suffix is joined to -i. On macOS it is a word of its own, and scripts give an empty one.
  const args = call.args
    .filter((arg, at) => arg !== "" || call.args[at - 1] !== "-i")
    .map((arg) => (arg === inPlace?.[0] ? (/^-[nErsz]*i/.exec(arg)?.[0] ?? "-i") : arg));
  const { all, has, operands } = parseOptions(
    args,
    "n|quiet|silent e|expression= f|file= E|r|regexp-extended i s|separate z|null-data u",
  );
  const parts = all.flatMap(([option, value = ""]) =>
    option === "e" ? value : option === "f" ? call.text(value) : [],
  );
  if (parts.length + operands.length === 0) throw new Error("no script given");
  const source = (parts.length > 0 ? parts : operands.splice(0, 1)).join("\n");
  const script = parseScript(source, has("E") ? "extended" : "basic");
  const separator = has("z") ? "\0" : "\n";
  let exitCode = 0;
  const edit = (inputs: Uint8Array[], write: Write) => {
    const lines = (function* (): Generator<string, undefined> {
      for (const bytes of inputs) yield* linesOf(bytes, separator);
    })();
    const editor = new Editor(call, script, lines, has("n"));
    const isEnded = inputs.findLast(({ length }) => length > 0)?.at(-1) === separator.charCodeAt(0);
    const unended = editor.run((batch) => write(encode(batch.join(separator) + separator))) && !isEnded;
    exitCode ||= editor.exitCode ?? 0;
    write(encode(editor.output.join(separator) + (unended || editor.output.length === 0 ? "" : separator)));
  };
  const inputs: Uint8Array[] = [];
  if (inPlace && operands.length === 0) throw new Error("no input files");
  const failed = await call.each(operands, (typed) => {
    const bytes = call.input(typed).take();
    if (!inPlace) return has("s") ? edit([bytes], call.write) : inputs.push(bytes);
    const result = new Pipe();
    edit([bytes], result.write);
    if (inPlace[1]) call.output(typed + inPlace[1])(bytes);
    call.output(typed)(result.bytes);
  });
  edit(inputs, call.write);
  return failed ? 2 : exitCode;
};

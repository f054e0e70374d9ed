/** What a compiled awk program calls. */
import type { Write } from "../../../process.ts";
import { decode, encode, linesOf } from "../../bytes.ts";
import { environmentOf, launch } from "../../launch.ts";
import { Input, type Stream } from "../../streams.ts";
import type { Call } from "../call.ts";
import { Pattern, translate } from "../regex.ts";
import {
  characters,
  Field,
  format,
  isNumeric,
  isTrue,
  stringLiteral,
  toNumber,
  toText,
  UNSET,
  type Value,
} from "./format.ts";
import { FUNCTIONS, randomFunctions, replace } from "./functions.ts";

/** A variable. Which of the two parts it is used for shows only when the program runs. */
interface Cell {
  value: Value;
  items: Map<string, Value>;
}

type Change = (old: Value) => Value;
type Expression = Pattern | Value;
type Records = Iterator<string, undefined>;

/** Thrown by `exit`. */
export const EXIT = new Error("exit");
const DEFAULTS = { FS: " ", OFS: " ", RS: "\n", ORS: "\n", SUBSEP: "\x1c", OFMT: "%.6g", NR: 0, FNR: 0 };
const OUTPUT_CHUNK = 1000;

const isCell = (value: Cell | Value): value is Cell => typeof value === "object" && "items" in value;

export class Runtime {
  readonly unset = UNSET;
  readonly isTrue = isTrue;
  readonly toNumber = toNumber;
  readonly toText = toText;
  readonly functions = { ...FUNCTIONS, ...randomFunctions() };
  exitCode = 0;
  readonly #call: Call;
  readonly #globals = new Map<string, Cell>();
  readonly #patterns = new Map<string, Pattern>();
  readonly #ranges = new Set<number>();
  /** By file or command. */
  readonly #readers = new Map<string, Records>();
  readonly #writers = new Map<string, { write: Write; close?: () => Promise<number> }>();
  readonly #counters = [this.global("NR"), this.global("FNR")];
  #records: Records | undefined;
  #nextOperand = 1;
  #hasReadFile = false;
  #record = "";
  #fields: string[] | undefined;
  #separator = " ";
  #output: string[] = [];

  constructor(call: Call, operands: string[]) {
    this.#call = call;
    for (const [name, value] of Object.entries({ ...DEFAULTS, ARGC: operands.length + 1 }))
      this.global(name).value = value;
    const fill = (name: string, source: object) => {
      for (const [key, text] of Object.entries(source)) this.global(name).items.set(key, new Field(text));
    };
    fill("ENVIRON", environmentOf(call.shell));
    fill("ARGV", ["awk", ...operands]);
    Object.defineProperty(this.global("NF"), "value", {
      get: () => this.#split().length,
      set: (count: Value) =>
        this.#join(Array.from({ length: toNumber(count) }, (_, at) => this.#split()[at] ?? "")),
    });
  }

  cell(): Cell {
    return { value: UNSET, items: new Map() };
  }

  global(name: string): Cell {
    let cell = this.#globals.get(name);
    if (!cell) {
      cell = this.cell();
      this.#globals.set(name, cell);
    }
    return cell;
  }

  /** `name=value`, from the command line. */
  assign(assignment: string): void {
    const [name = "", ...value] = assignment.split("=");
    this.global(name).value = new Field(stringLiteral(value.join("=")));
  }

  /** A scalar is passed by value and an array by reference. */
  pass(argument: Cell | Value): Cell {
    return isCell(argument)
      ? { value: argument.value, items: argument.items }
      : { ...this.cell(), value: argument };
  }

  key(parts: Value[]): string {
    if (parts.length === 1) return toText(parts[0] as Value);
    return parts.map((part) => toText(part)).join(this.#setting("SUBSEP"));
  }

  /** awk promises no order, but scripts count on gawk's rising one for whole numbers. */
  keys({ items }: Cell): string[] {
    const keys = [...items.keys()];
    return keys.every((key) => /^\d+$/.test(key)) ? keys.sort((a, b) => Number(a) - Number(b)) : keys;
  }

  item(cell: Cell, key: string): Value {
    return this.updateItem(cell, key, (old) => old);
  }

  updateItem({ items }: Cell, key: string, change: Change): Value {
    const value = change(items.get(key) ?? UNSET);
    items.set(key, value);
    return value;
  }

  field(index: Value): Value {
    const at = Math.trunc(toNumber(index));
    if (at < 0) throw new Error(`attempt to access field ${at}`);
    return new Field(at === 0 ? this.#record : (this.#split()[at - 1] ?? ""));
  }

  updateField(index: Value, change: Change): Value {
    const at = toNumber(index);
    const value = change(this.field(at));
    if (at === 0) this.#setRecord(toText(value));
    else {
      const fields = this.#split();
      fields[at - 1] = toText(value);
      this.#join(Array.from(fields, (text) => text ?? ""));
    }
    return value;
  }

  divisor(value: Value): number {
    if (toNumber(value) === 0) throw new Error("division by zero");
    return toNumber(value);
  }

  compare(left: Value, right: Value): number {
    const convert = isNumeric(left) && isNumeric(right) ? toNumber : toText;
    const [a, b] = [convert(left), convert(right)];
    return a < b ? -1 : Number(a > b);
  }

  regex(pattern: Expression): Pattern {
    if (pattern instanceof Pattern) return pattern;
    const source = toText(pattern);
    if (!this.#patterns.has(source)) this.#patterns.set(source, new Pattern(translate(source, "awk")));
    return this.#patterns.get(source) as Pattern;
  }

  matches(text: Value, pattern: Expression): boolean {
    return this.regex(pattern).test(toText(text));
  }

  match(value: Value, pattern: Expression, groups?: Cell): number {
    const text = toText(value);
    const match = this.regex(pattern).find(text);
    const start = match ? characters(text.slice(0, match.index)).length + 1 : 0;
    this.global("RLENGTH").value = match ? characters(match[0]).length : -1;
    this.global("RSTART").value = start;
    groups?.items.clear();
    for (const [at, group] of (match ?? []).entries()) groups?.items.set(String(at), new Field(group ?? ""));
    return start;
  }

  substitute(
    all: boolean,
    pattern: Expression,
    by: Value,
    old: Value,
    store: (text: string) => void,
  ): number {
    const [text, count] = replace(toText(old), this.regex(pattern), toText(by), Number(!all), false);
    if (count > 0) store(text);
    return count;
  }

  gensub(pattern: Expression, by: Value, how: Value, old: Value): string {
    const which = /^g/i.test(toText(how)) ? 0 : toNumber(how) || 1;
    return replace(toText(old), this.regex(pattern), toText(by), which, true)[0];
  }

  split(text: Value, { items }: Cell, separator: Expression = this.#setting("FS")): number {
    items.clear();
    for (const [at, part] of this.#cut(toText(text), separator).entries())
      items.set(String(at + 1), new Field(part));
    return items.size;
  }

  length(argument: Cell | Value): number {
    if (isCell(argument)) return argument.items.size || this.length(argument.value);
    return characters(toText(argument)).length;
  }

  enterRange(id: number, starts: () => boolean): boolean {
    if (!this.#ranges.has(id) && starts()) this.#ranges.add(id);
    return this.#ranges.has(id);
  }

  leaveRange(id: number, ends: boolean): true {
    if (ends) this.#ranges.delete(id);
    return true;
  }

  print(values: Value[], operator?: string, target?: Value): void {
    const texts = values.map((value) => toText(value, this.#setting("OFMT")));
    this.#write(texts.join(this.#setting("OFS")) + this.#setting("ORS"), operator, target);
  }

  printf([template = "", ...values]: Value[], operator?: string, target?: Value): void {
    this.#write(format(toText(template), values), operator, target);
  }

  flush(): void {
    if (this.#output.length > 0) this.#call.write(encode(this.#output.splice(0).join("")));
  }

  /** `record` is -1 after an error and absent at the end. */
  getline(record: string | -1 | undefined, store?: (line: Value) => void): number {
    if (typeof record !== "string") return record ?? 0;
    if (store) store(new Field(record));
    else this.#setRecord(record);
    return 1;
  }

  readInput(): string | undefined {
    let record = this.#records?.next().value;
    while (record === undefined) {
      const file = this.#nextFile();
      if (file === undefined) return undefined;
      this.#records = this.#recordsOf(this.#call.input(file).take());
      this.global("FILENAME").value = file;
      this.global("FNR").value = 0;
      record = this.#records.next().value;
    }
    for (const counter of this.#counters) counter.value = toNumber(counter.value) + 1;
    return record;
  }

  skipFile(): void {
    this.#records = undefined;
  }

  readFile(file: Value): string | -1 | undefined {
    const name = toText(file);
    try {
      if (!this.#readers.has(name)) this.#readers.set(name, this.#recordsOf(this.#call.input(name).take()));
    } catch {
      return -1;
    }
    return this.#readers.get(name)?.next().value;
  }

  async readCommand(command: Value): Promise<string | undefined> {
    const line = toText(command);
    if (!this.#readers.has(line)) {
      const pipe = this.#call.shell.session.kernel.pipe();
      await this.system(line, [1, pipe]);
      this.#readers.set(line, this.#recordsOf(pipe.bytes));
    }
    return this.#readers.get(line)?.next().value;
  }

  system(command: Value, connection?: [descriptor: number, stream: Stream]): Promise<number> {
    this.flush();
    const child = this.#call.shell.fork();
    if (connection) child.connect(...connection);
    return child.live(() => launch(child, ["/bin/sh", "-c", toText(command)]));
  }

  async close(target: Value): Promise<number> {
    const name = toText(target);
    const writer = this.#writers.get(name);
    this.#writers.delete(name);
    this.#readers.delete(name);
    return (await writer?.close?.()) ?? 0;
  }

  async closeAll(): Promise<void> {
    this.flush();
    for (const name of this.#writers.keys()) await this.close(name);
  }

  exit(code?: Value): never {
    if (code !== undefined) this.exitCode = toNumber(code);
    throw EXIT;
  }

  #setting(name: keyof typeof DEFAULTS): string {
    return toText(this.global(name).value);
  }

  #write(text: string, operator: string | undefined, target: Value = ""): void {
    if (!operator) {
      if (this.#output.push(text) >= OUTPUT_CHUNK) this.flush();
      return;
    }
    this.flush();
    const name = toText(target);
    const writer = this.#writers.get(name) ?? this.#open(operator, name);
    this.#writers.set(name, writer);
    writer.write(encode(text));
  }

  #open(operator: string, name: string) {
    const { files, shell } = this.#call;
    if (operator !== "|") return { write: files.openForWriting(this.#call.path(name), operator === ">>") };
    const pipe = shell.session.kernel.pipe();
    return { write: pipe.write, close: () => this.system(name, [0, { input: new Input(() => pipe.bytes) }]) };
  }

  /** The program may have changed ARGV and ARGC. */
  #nextFile(): string | undefined {
    while (this.#nextOperand < toNumber(this.global("ARGC").value)) {
      const operand = toText(this.global("ARGV").items.get(String(this.#nextOperand++)) ?? "");
      if (/^\w+=/.test(operand)) this.assign(operand);
      else if (operand) {
        this.#hasReadFile = true;
        return operand;
      }
    }
    if (this.#hasReadFile) return undefined;
    this.#hasReadFile = true;
    return "-";
  }

  #recordsOf(bytes: Uint8Array): Records {
    const separator = this.#setting("RS");
    if (encode(separator).length === 1) return linesOf(bytes, separator);
    const text = decode(bytes);
    const records = separator ? this.#cut(text, separator) : text.replace(/^\n+|\n+$/g, "").split(/\n{2,}/);
    return (records.at(-1) ? records : records.slice(0, -1)).values();
  }

  #cut(text: string, separator: Expression): string[] {
    if (!text) return [];
    const typed = separator instanceof Pattern ? undefined : toText(separator);
    if (typed === " ") return text.match(/[^ \t\n]+/g) ?? [];
    if (typed !== undefined && typed.length <= 1) return typed ? text.split(typed) : [...text];
    // `String.split` would put a pattern's groups among the parts.
    const parts: string[] = [];
    let start = 0;
    for (const { 0: found, index } of this.regex(separator).all(text)) {
      if (!found) continue;
      parts.push(text.slice(start, index));
      start = index + found.length;
    }
    return [...parts, text.slice(start)];
  }

  #setRecord(record: string): void {
    this.#record = record;
    this.#fields = undefined;
    this.#separator = this.#setting("FS");
  }

  #split(): string[] {
    // Between paragraphs, a newline separates fields too.
    this.#fields ??=
      this.#separator.length === 1 && !this.#setting("RS")
        ? this.#record.split("\n").flatMap((line) => this.#cut(line, this.#separator))
        : this.#cut(this.#record, this.#separator);
    return this.#fields;
  }

  #join(fields: string[]): void {
    this.#fields = fields;
    this.#record = fields.join(this.#setting("OFS"));
  }
}

/** What a compiled awk program calls. */
import type { Write } from "../../../process.ts";
import { decode, encode, splitLines } from "../../bytes.ts";
import { environmentOf, launch } from "../../launch.ts";
import { Input, type Stream } from "../../streams.ts";
import type { Call } from "../call.ts";
import { translate } from "../regex.ts";
import {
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

/** A variable. Which of the two parts it is used for shows only when the program runs. */
interface Cell {
  value: Value;
  items: Map<string, Value>;
}

type Change = (old: Value) => Value;
type Pattern = RegExp | Value;

/** Thrown by `exit`. */
export const EXIT = new Error("exit");
const DEFAULTS = { FS: " ", OFS: " ", RS: "\n", ORS: "\n", SUBSEP: "\x1c", NR: 0, FNR: 0 };
const OUTPUT_CHUNK = 1000;

const isCell = (value: Cell | Value): value is Cell => typeof value === "object" && "items" in value;

export class Runtime {
  readonly unset = UNSET;
  readonly isTrue = isTrue;
  readonly toNumber = toNumber;
  readonly toText = toText;
  exitCode = 0;
  readonly #call: Call;
  readonly #operands: string[];
  readonly #globals = new Map<string, Cell>();
  readonly #patterns = new Map<string, RegExp>();
  readonly #ranges = new Set<number>();
  /** Records still to be read, last first, by file or command. */
  readonly #readers = new Map<string, string[]>();
  readonly #writers = new Map<string, { write: Write; close?: () => Promise<number> }>();
  #records: string[] = [];
  #record = "";
  #fields: string[] | undefined;
  #separator = " ";
  #output: string[] = [];

  constructor(call: Call, operands: string[]) {
    this.#call = call;
    this.#operands = operands.some((operand) => !/^\w+=/.test(operand)) ? [...operands] : [...operands, "-"];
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
    const cell = this.#globals.get(name) ?? this.cell();
    this.#globals.set(name, cell);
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
    return parts.map(toText).join(this.#setting("SUBSEP"));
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
    const at = toNumber(index);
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

  regex(pattern: Pattern): RegExp {
    if (pattern instanceof RegExp) return pattern;
    const source = toText(pattern);
    const regex = this.#patterns.get(source) ?? new RegExp(translate(source, "awk"), "gsu");
    this.#patterns.set(source, regex);
    return regex;
  }

  matches(text: Value, pattern: Pattern): boolean {
    return toText(text).search(this.regex(pattern)) >= 0;
  }

  match(text: Value, pattern: Pattern, groups?: Cell): number {
    const [match] = toText(text).matchAll(this.regex(pattern));
    this.global("RLENGTH").value = match?.[0].length ?? -1;
    this.global("RSTART").value = (match?.index ?? -1) + 1;
    groups?.items.clear();
    for (const [at, group] of (match ?? []).entries()) groups?.items.set(String(at), new Field(group ?? ""));
    return (match?.index ?? -1) + 1;
  }

  substitute(
    all: boolean,
    pattern: Pattern,
    replacement: Value,
    old: Value,
    store: (text: string) => void,
  ): number {
    let count = 0;
    const text = toText(old).replace(this.regex(pattern), (found) => {
      if (count > 0 && !all) return found;
      count++;
      return toText(replacement).replace(/\\[\\&]|&/g, (part) => part[1] ?? found);
    });
    if (count > 0) store(text);
    return count;
  }

  split(text: Value, { items }: Cell, separator: Pattern = this.#setting("FS")): number {
    items.clear();
    for (const [at, part] of this.#cut(toText(text), separator).entries())
      items.set(String(at + 1), new Field(part));
    return items.size;
  }

  length(argument: Cell | Value): number {
    return isCell(argument) ? argument.items.size || this.length(argument.value) : toText(argument).length;
  }

  builtin(name: string, [first = UNSET, ...rest]: Value[]): Value {
    const text = toText(first);
    if (name === "sprintf") return format(text, rest);
    if (name === "tolower") return text.toLowerCase();
    if (name === "toupper") return text.toUpperCase();
    if (name === "index") return text.indexOf(toText(rest[0] ?? "")) + 1;
    const [start = 0, length = Number.POSITIVE_INFINITY] = rest.map(toNumber);
    if (name === "substr")
      return text.slice(Math.max(start - 1, 0), Math.max(Math.max(start, 1) - 1 + length, 0));
    if (name === "systime") return Math.floor(Date.now() / 1000);
    if (name === "fflush" || name === "srand") return 0;
    return Math[({ int: "trunc", rand: "random" }[name] ?? name) as "atan2"](toNumber(first), start);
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
    this.#write(values.map(toText).join(this.#setting("OFS")) + this.#setting("ORS"), operator, target);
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
    while (this.#records.length === 0) {
      const operand = this.#operands.shift();
      if (operand === undefined) return undefined;
      if (/^\w+=/.test(operand)) this.assign(operand);
      else {
        this.#records = this.#recordsOf(this.#call.text(operand));
        this.global("FILENAME").value = operand;
        this.global("FNR").value = 0;
      }
    }
    for (const counter of [this.global("NR"), this.global("FNR")])
      counter.value = toNumber(counter.value) + 1;
    return this.#records.pop();
  }

  skipFile(): void {
    this.#records = [];
  }

  readFile(file: Value): string | -1 | undefined {
    const name = toText(file);
    try {
      if (!this.#readers.has(name)) this.#readers.set(name, this.#recordsOf(this.#call.text(name)));
    } catch {
      return -1;
    }
    return this.#readers.get(name)?.pop();
  }

  async readCommand(command: Value): Promise<string | undefined> {
    const line = toText(command);
    if (!this.#readers.has(line)) {
      const pipe = this.#call.shell.session.kernel.pipe();
      await this.system(line, [1, pipe]);
      this.#readers.set(line, this.#recordsOf(decode(pipe.bytes)));
    }
    return this.#readers.get(line)?.pop();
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

  #recordsOf(text: string): string[] {
    const separator = this.#setting("RS");
    if (separator.length === 1) return splitLines(text, separator).reverse();
    const records = separator ? this.#cut(text, separator) : text.replace(/^\n+|\n+$/g, "").split(/\n{2,}/);
    return (records.at(-1) ? records : records.slice(0, -1)).reverse();
  }

  #cut(text: string, separator: Pattern): string[] {
    if (!text) return [];
    const typed = separator instanceof RegExp ? undefined : toText(separator);
    if (typed === " ") return text.match(/[^ \t\n]+/g) ?? [];
    if (typed !== undefined && typed.length <= 1) return typed ? text.split(typed) : [...text];
    // `String.split` would put a pattern's groups among the parts.
    const parts: string[] = [];
    let start = 0;
    for (const { 0: found, index } of text.matchAll(this.regex(separator))) {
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
    this.#fields ??= this.#cut(this.#record, this.#separator);
    return this.#fields;
  }

  #join(fields: string[]): void {
    this.#fields = fields;
    this.#record = fields.join(this.#setting("OFS"));
  }
}

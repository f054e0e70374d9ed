import type { Write } from "../../process.ts";
import { bundledResult } from "../bundled.ts";
import { batches, decode, encode, splitLines } from "../bytes.ts";
import { explain, type ShellFiles } from "../files.ts";
import { type Options, parseOptions } from "../options.ts";
import type { Shell } from "../shell.ts";
import type { Input } from "../streams.ts";

/** Gives its exit code. What it throws is printed after its name, and means 1. */
export type Program = (call: Call) => number | Promise<number>;

/** One run of a program that lives in the shell. */
export class Call {
  readonly shell: Shell;
  readonly name: string;
  readonly args: string[];
  readonly files: ShellFiles;
  readonly write: Write;

  constructor(shell: Shell, name: string, args: string[]) {
    this.shell = shell;
    this.name = name;
    this.args = args;
    this.files = shell.files;
    this.write = shell.output();
  }

  options(spec: string): Options {
    return parseOptions(this.args, spec);
  }

  /** Hands over to just-bash's command of the same name. */
  async runBundled(args = this.args): Promise<number> {
    return this.shell.emit(await bundledResult(this.shell, this.name, args));
  }

  path(typed: string): string {
    return this.files.resolvePath(this.shell.state.cwd, typed);
  }

  /** `-` is standard input. */
  input(typed = "-"): Input {
    try {
      return typed === "-" ? this.shell.input() : this.files.openForReading(this.path(typed));
    } catch (error) {
      throw Object.assign(error as Error, { path: typed });
    }
  }

  /** `-` is standard output. */
  output(typed = "-"): Write {
    return typed === "-" ? this.write : this.files.openForWriting(this.path(typed), false);
  }

  /** Prints lines, and gives the exit code for success. */
  say(...lines: string[]): number {
    return this.print(lines);
  }

  print(lines: string[], end = "\n"): number {
    if (lines.length > 0) this.write(encode(lines.join(end) + end));
    return 0;
  }

  text(typed = "-"): string {
    return decode(this.input(typed).take());
  }

  /** The lines of an input, some thousands at a time. */
  lines(typed = "-", separator = "\n"): Iterable<string[]> {
    const bytes = this.input(typed).take();
    return (function* () {
      for (const batch of batches(bytes, separator)) yield splitLines(batch, separator);
    })();
  }

  warn(message: string): void {
    this.shell.warn(`${this.name}: ${message}\n`);
  }

  /** Reports an error with the path as it was typed. */
  complain(error: unknown, typed: string): void {
    this.warn(typed ? explain(error).replace(this.path(typed), () => typed) : explain(error));
  }

  /** Works on each operand, or on `-` if there is none, and goes on after one that fails. */
  async each(operands: string[], work: (typed: string) => unknown): Promise<number> {
    let code = 0;
    for (const typed of operands.length > 0 ? operands : ["-"]) {
      try {
        await work(typed);
      } catch (error) {
        this.complain(error, typed);
        code = 1;
      }
    }
    return code;
  }
}

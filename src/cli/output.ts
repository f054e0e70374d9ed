import type { Diagnostic } from "../core/skill.ts";

/** Names and messages come from skills and indexes, and must not drive the terminal. */
function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, "\uFFFD");
}

/** Results go to stdout, as text or as one line of JSON each. All else goes to stderr. */
export class Output {
  readonly #json: boolean;
  #status = "";

  constructor(json: boolean) {
    this.#json = json;
  }

  result(data: object, text: string): void {
    this.#clear();
    process.stdout.write(`${this.#json ? JSON.stringify(data) : plain(text)}\n`);
  }

  /** A command's own output. Only a terminal needs shielding from it. */
  relay<Result extends Record<"stdout" | "stderr", string>>(result: Result): void {
    if (this.#json) this.result(result, "");
    for (const name of this.#json ? [] : (["stdout", "stderr"] as const))
      process[name].write(process[name].isTTY ? result[name].replace(/[^\t]+/g, plain) : result[name]);
  }

  error(code: string, message: string): void {
    if (this.#json) this.result({ ok: false, error: { code, message } }, "");
    else this.note(`skilltab: ${message}`);
  }

  /** With `--json` they are left to the result. */
  diagnostics(diagnostics: readonly Diagnostic[]): void {
    for (const { severity, path, message } of this.#json ? [] : diagnostics)
      this.note(`${severity}: ${path ? `${path}: ` : ""}${message}`);
  }

  note(text: string): void {
    this.#clear();
    process.stderr.write(`${plain(text)}\n`);
  }

  /** One line that is rewritten on a terminal; elsewhere, one line for each step. */
  progress(step: string, fraction?: number): void {
    const { isTTY, columns } = process.stderr;
    const status = isTTY && fraction !== undefined ? `${step} ${Math.floor(fraction * 100)}%` : step;
    if (status === this.#status) return;
    process.stderr.write(
      isTTY ? `\r\x1b[K${plain(status).slice(0, (columns || 80) - 1)}` : `${plain(status)}\n`,
    );
    this.#status = status;
  }

  #clear(): void {
    if (process.stderr.isTTY && this.#status) process.stderr.write("\r\x1b[K");
    this.#status = "";
  }
}

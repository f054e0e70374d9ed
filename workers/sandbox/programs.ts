import type { Boot } from "../../src/sandbox/protocol.ts";
import type { Page } from "./page.ts";
import { bootPython, type Python } from "./python/boot.ts";

type Shell = typeof import("./shell/index.ts");

/** The interpreters, each loaded when first needed. */
export class Programs {
  readonly #boot: Boot;
  readonly #page: Page;
  #unusedPython: Python | undefined;
  #shell: Promise<Shell> | undefined;

  constructor(boot: Boot, page: Page) {
    this.#boot = boot;
    this.#page = page;
  }

  async preparePython(): Promise<void> {
    this.#unusedPython = await bootPython(this.#boot);
  }

  /** An interpreter that has run nothing. */
  async python(): Promise<Python> {
    const python = this.#unusedPython;
    this.#unusedPython = undefined;
    return python ?? bootPython(this.#boot);
  }

  shell(): Promise<Shell> {
    const load = async () => {
      const source = await this.#page.request({ kind: "program", name: "shell" });
      return new Function(`${await source.text()}\nreturn exported`)() as Shell;
    };
    this.#shell = this.#shell?.catch(load) ?? load();
    return this.#shell;
  }
}

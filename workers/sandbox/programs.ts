import type { Boot, ProgramName } from "../../src/sandbox/protocol.ts";
import type { Page } from "./page.ts";
import { bootPython, type Python } from "./python/boot.ts";

type Shell = typeof import("./shell/index.ts");
type Node = typeof import("./node/index.ts");

/** The interpreters, each loaded when first needed. */
export class Programs {
  readonly #boot: Boot;
  readonly #page: Page;
  #unusedPython: Python | undefined;
  readonly #bundles = new Map<ProgramName, Promise<unknown>>();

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
    return this.#load("shell") as Promise<Shell>;
  }

  node(): Promise<Node> {
    return this.#load("node") as Promise<Node>;
  }

  #load(name: ProgramName): Promise<unknown> {
    const load = async () => {
      const source = await this.#page.request({ kind: "program", name });
      return new Function(`${await source.text()}\nreturn exported\n//# sourceURL=${name}:internal`)();
    };
    const bundle = this.#bundles.get(name)?.catch(load) ?? load();
    this.#bundles.set(name, bundle);
    return bundle;
  }
}

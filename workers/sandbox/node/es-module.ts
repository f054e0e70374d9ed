/**
 * An ES module as a generator: its first step hands out the exports, so that functions are hoisted as in a real
 * module, and its second runs the body. Imports are plain variables, except those that can still change.
 */
import { parentOf } from "../../../src/files/paths.ts";
import { coded } from "./errors.ts";
import type { Modules } from "./modules.ts";
import { isTypeScript, type Way } from "./resolve.ts";
import { type Rewritten, rewriteModule } from "./rewrite.ts";
import type { Any } from "./types.ts";

interface Binding {
  get(): unknown;
  /** False if the value is final once its module has run. */
  live: boolean;
}

export interface Dependency {
  readonly namespace: object;
  names(seen: Set<Dependency>): string[];
  binding(name: string, seen: Set<Dependency>): Binding | undefined;
  evaluate(): Promise<void> | undefined;
  evaluateNow(): void;
}

function fill(namespace: object, module: Dependency): object {
  for (const name of module.names(new Set()).sort()) {
    if (name in namespace) continue;
    let binding: Binding | undefined;
    const get = () => {
      binding ??= module.binding(name, new Set());
      return binding?.get();
    };
    Object.defineProperty(namespace, name, { get, enumerable: true });
  }
  return namespace;
}

const newNamespace = (): object =>
  Object.create(null, { [Symbol.toStringTag]: { value: "Module" }, __esModule: { value: true } });

/** A CommonJS, JSON or built-in module, as an ES module sees it. */
export class Foreign implements Dependency {
  readonly #load: () => Any;
  readonly #namespace = newNamespace();
  #exports: Any;

  constructor(load: () => Any) {
    this.#load = load;
  }

  get namespace(): object {
    return fill(this.#namespace, this);
  }

  names(): string[] {
    return ["default", ...(Object(this.#exports) === this.#exports ? Object.keys(this.#exports) : [])];
  }

  binding(name: string): Binding {
    return { get: () => (name === "default" ? this.#exports : this.#exports?.[name]), live: false };
  }

  evaluate(): undefined {
    this.evaluateNow();
  }

  evaluateNow(): void {
    this.#exports = this.#load();
  }
}

export class EsModule implements Dependency {
  readonly #modules: Modules;
  readonly #path: string;
  readonly #code: string;
  readonly #syntax: Rewritten;
  readonly #dependencies = new Map<string, Dependency>();
  readonly #namespace = newNamespace();
  /** Undefined until the module is linked, which in a cycle is after some of its importers are. */
  #getters: Record<string, () => unknown> | undefined;
  #constants: ReadonlySet<string> | undefined;
  #copyImports = (): void => {};
  #steps: Generator | AsyncGenerator | undefined;
  #isAsync = false;
  #started = false;
  #evaluation: Promise<void> | undefined;

  constructor(modules: Modules, path: string, code: string) {
    this.#modules = modules;
    this.#path = path;
    this.#code = code;
    this.#syntax = rewriteModule(code);
  }

  get namespace(): object {
    return fill(this.#namespace, this);
  }

  names(seen: Set<Dependency>): string[] {
    if (seen.has(this)) return [];
    seen.add(this);
    const { exports, reexports, stars } = this.#syntax;
    const starred = stars.flatMap((from) => this.#dependencies.get(from)?.names(seen) ?? []);
    return [...exports.keys(), ...reexports.keys(), ...starred.filter((name) => name !== "default")];
  }

  binding(name: string, seen: Set<Dependency>): Binding | undefined {
    const { exports, reexports, stars } = this.#syntax;
    const local = exports.get(name);
    if (local)
      return { get: () => this.#getters?.[name]?.(), live: !this.#getters || !this.#isConstant(local) };
    const reexport = reexports.get(name);
    if (reexport) return this.#imported(reexport, seen);
    if (seen.has(this) || name === "default") return undefined;
    seen.add(this);
    // A CommonJS module claims any name, so it is asked last.
    const sources = stars.flatMap((from) => this.#dependencies.get(from) ?? []);
    for (const source of sources) {
      const binding = source instanceof EsModule && source.binding(name, seen);
      if (binding) return binding;
    }
    const foreign = sources.filter((source) => source instanceof Foreign);
    const get = () =>
      foreign.map((source) => source.binding(name).get()).find((value) => value !== undefined);
    return foreign.length > 0 ? { get, live: true } : undefined;
  }

  link(way: Way): void {
    const [modules, path] = [this.#modules, this.#path];
    const { body, requests, imports, exports } = this.#syntax;
    for (const from of requests) this.#dependencies.set(from, modules.dependency(from, path, way));

    const live = Object.create(null);
    const copied: [local: string, Binding][] = [];
    for (const [local, source] of imports) {
      let binding = this.#imported(source, new Set());
      if (binding && !binding.live) copied.push([local, binding]);
      else {
        const get = () => {
          binding ??= this.#imported(source, new Set());
          return binding?.get();
        };
        Object.defineProperty(live, local, { get, enumerable: true });
      }
    }
    this.#isAsync = way === "import" && /\bawait\b/.test(body);
    const names = ["$unused", ...copied.map(([local]) => local)].join();
    const getters = [...exports].map(([name, local]) => `[${JSON.stringify(name)}]:()=>${local}`);
    const head =
      `(${isTypeScript(path) ? "exports,require,module,__filename,__dirname" : ""})=>` +
      `${this.#isAsync ? "async " : ""}function*($link,$import,$meta){"use strict";let ${names};` +
      `$link({${getters}},$values=>[,${names.slice(8)}]=$values);yield;`;
    const start = modules.compile(
      `${head}${body}\n}`,
      path,
      this.#code,
      copied.length < imports.size ? live : undefined,
    );
    this.#steps = start(...(isTypeScript(path) ? modules.commonJsScope(path) : []))(
      (own: Record<string, () => unknown>, set: (values: unknown[]) => void) => {
        this.#getters = own;
        this.#copyImports = () => set([undefined, ...copied.map(([, binding]) => binding.get())]);
      },
      (specifier: unknown) => modules.import(specifier, path),
      this.#meta(),
    );
    this.#steps?.next();
  }

  evaluate(importers: ReadonlySet<Dependency> = new Set()): Promise<void> {
    const run = async () => {
      const waiting = new Set(importers).add(this);
      for (const dependency of this.#dependencies.values()) {
        if (waiting.has(dependency)) continue;
        if (dependency instanceof EsModule) await dependency.evaluate(waiting);
        else dependency.evaluateNow();
      }
      await this.#runBody();
    };
    if (!this.#started) {
      this.#started = true;
      this.#evaluation = run();
    }
    return this.#evaluation ?? Promise.resolve();
  }

  evaluateNow(): void {
    if (this.#started) return;
    if (this.#isAsync)
      throw coded("ERR_REQUIRE_ASYNC_MODULE", `${this.#path} cannot be required here. Use import().`);
    this.#started = true;
    for (const dependency of this.#dependencies.values()) dependency.evaluateNow();
    this.#runBody();
  }

  #runBody(): unknown {
    for (const source of this.#syntax.imports.values()) {
      if (this.#imported(source, new Set())) continue;
      const error = new SyntaxError(
        `The requested module '${source.from}' does not provide an export named '${source.name}'`,
      );
      throw Object.assign(error, { stack: `${error}\n    at ${this.#path}` });
    }
    this.#copyImports();
    return this.#steps?.next();
  }

  #imported({ from, name }: { from: string; name: string }, seen: Set<Dependency>): Binding | undefined {
    const source = this.#dependencies.get(from);
    if (name === "*")
      return source && { get: () => source.namespace, live: source instanceof EsModule && !source.#getters };
    // As tsx does, TypeScript takes the default export of a module that was compiled from an ES module.
    if (name === "default" && source instanceof Foreign && isTypeScript(this.#path)) {
      const whole = source.binding(name).get as () => Any;
      return { get: () => (whole()?.__esModule ? whole().default : whole()), live: false };
    }
    return source?.binding(name, seen);
  }

  /** Judged by the text alone: a name that is wrongly taken for changeable only makes its importers slower. */
  #isConstant(local: string): boolean {
    const declared = (pattern: RegExp) =>
      Array.from(this.#code.matchAll(pattern), ([, name]) => name as string);
    if (!this.#constants) {
      const changeable = new Set(declared(/\b(?:let|var)\s+([\w$]+)/g));
      const fixed = declared(/\b(?:const\s+|class\s+|function[\s*]+)([\w$]+)/g);
      this.#constants = new Set(["$default", ...fixed.filter((name) => !changeable.has(name))]);
    }
    return this.#constants.has(local);
  }

  #meta(): object {
    const path = this.#path;
    const urlOf = (file: string) =>
      file.startsWith("/") ? new URL(`file://${file.replace(/[%?#\\]/g, encodeURIComponent)}`).href : file;
    return {
      url: urlOf(path),
      filename: path,
      dirname: parentOf(path),
      // Bun's names for the same.
      path,
      dir: parentOf(path),
      main: this.#modules.isMain(path),
      resolve: (specifier: string) =>
        /^\.*\//.test(specifier)
          ? new URL(specifier, urlOf(path)).href
          : urlOf(this.#modules.resolve(specifier, path, "import")),
    };
  }
}

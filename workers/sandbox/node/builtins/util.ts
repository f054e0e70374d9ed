import type { Runtime } from "../runtime.ts";
import type { Any, Callback } from "../types.ts";

export const PROMISIFY = Symbol.for("nodejs.util.promisify.custom");

/** Gives `target` properties whose values are loaded on first use. A script may still replace them. */
export function lazily<T extends object>(target: T, names: string[], load: (name: string) => unknown): T {
  for (const name of names) {
    const set = (value: unknown) => {
      Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: true });
      return value;
    };
    Object.defineProperty(target, name, {
      get: () => set(load(name)),
      set,
      configurable: true,
      enumerable: true,
    });
  }
  return target;
}

/** `NAME=value` lines, as `--env-file` reads them. */
export function parseEnv(text: string): Record<string, string> {
  const lines = text.matchAll(
    /^[ \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))/gm,
  );
  return Object.fromEntries(
    Array.from(lines, ([, name, double, single, bare]) => [
      name,
      double?.replaceAll("\\n", "\n") ?? single ?? bare?.trim(),
    ]),
  );
}

function promisify(original: Callback & { [PROMISIFY]?: Callback }): Callback {
  return (
    original[PROMISIFY] ??
    function (this: unknown, ...args: unknown[]) {
      return new Promise((resolve, reject) => {
        original.call(this, ...args, (error: unknown, value: unknown) =>
          error ? reject(error) : resolve(value),
        );
      });
    }
  );
}

export function createUtil({ builtins }: Runtime): Any {
  const util = {
    TextDecoder,
    TextEncoder,
    parseEnv,
    promisify: Object.assign(promisify, { custom: PROMISIFY }),
    // No stream here is a terminal.
    styleText: (_format: unknown, text: string) => text,
    isDeepStrictEqual(a: unknown, b: unknown) {
      try {
        builtins.get("assert").deepStrictEqual(a, b);
        return true;
      } catch {
        return false;
      }
    },
  };
  const from = (library: string, names: string) =>
    lazily(util, names.split(" "), (name) => builtins.library(library)[name]);
  from("inspect", "inspect format formatWithOptions stripVTControlCharacters");
  from("parse-args", "parseArgs");
  from("util", "types inherits deprecate debuglog callbackify isArray _extend");
  return util;
}

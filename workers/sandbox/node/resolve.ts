/** Finds the file that a specifier names: Node's CommonJS rules, for `import` too, with `exports` maps. */
import { exports as mapExports, imports as mapImports } from "resolve.exports";
import { parentOf, resolvePath } from "../../../src/files/paths.ts";
import { areaOf } from "../../../src/sandbox/layout.ts";
import type { Kernel } from "../kernel.ts";
import { coded } from "./errors.ts";
import type { Any } from "./types.ts";

export type Way = "require" | "import";

const ENDINGS = ["", ".js", ".json", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts", ".jsx"];
const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

export const isTypeScript = (path: string): boolean => /\.([cm]?ts|[jt]sx)$/.test(path);

export const isPath = (specifier: string): boolean => /^(\/|\.\.?(\/|$))/.test(specifier);

/** `@a/b/c` is the package `@a/b` and the subpath `./c`. */
export function splitSpecifier(specifier: string): [name: string, subpath: string] {
  const name = /^(@[^/]*\/)?[^/]*/.exec(specifier)?.[0] as string;
  return [name, `.${specifier.slice(name.length)}`];
}

function* foldersUp(dir: string): Generator<string> {
  for (let at = dir; at !== "/"; at = parentOf(at)) yield at;
}

export class Resolver {
  readonly #kernel: Kernel;
  readonly #manifests = new Map<string, Any>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  /** The conversation writes to /workspace and /tmp, so nothing there may decide what a skill imports by name. */
  mayChoose(path: string): boolean {
    return !this.#kernel.job.asSkill || areaOf(path)?.owner !== "conversation";
  }

  text(path: string): string {
    const { fs } = this.#kernel;
    return new TextDecoder().decode(fs.read(fs.resolve(path)));
  }

  manifest(dir: string): Any {
    if (!this.#manifests.has(dir)) {
      const path = this.#kernel.fs.realFile(`${dir}/package.json`);
      try {
        this.#manifests.set(dir, path && JSON.parse(this.text(path)));
      } catch (error) {
        throw coded(
          "ERR_INVALID_PACKAGE_CONFIG",
          `Invalid package config ${path}: ${(error as Error).message}`,
        );
      }
    }
    return this.#manifests.get(dir);
  }

  /** The folder of the nearest package.json. */
  scope(dir: string): string | undefined {
    return [...foldersUp(dir)].find((folder) => this.manifest(folder));
  }

  /** The range that the nearest package.json to name the package asks for. */
  declaredRange(name: string, dir: string): string | undefined {
    return [...foldersUp(dir)]
      .filter((folder) => this.mayChoose(folder))
      .flatMap((folder) => DEPENDENCY_FIELDS.map((field) => this.manifest(folder)?.[field]?.[name]))
      .find((range) => typeof range === "string");
  }

  path(path: string): string | undefined {
    const main = () => this.manifest(path)?.main;
    return (
      this.#file(path) ??
      (main() &&
        (this.#file(resolvePath(path, main())) ?? this.#file(`${resolvePath(path, main())}/index`))) ??
      this.#file(`${path}/index`)
    );
  }

  /** A `#name` of the importer's own package: a path, or another package's name. */
  privateImport(specifier: string, dir: string, way: Way): string | undefined {
    const scope = this.scope(dir);
    const target = scope && mapImports(this.manifest(scope), specifier, { require: way === "require" })?.[0];
    return scope && target && isPath(target) ? resolvePath(scope, target) : target || undefined;
  }

  /** The importer's own package, or one in a node_modules folder above it or on NODE_PATH. */
  localPackage(name: string, dir: string, nodePath: string[]): string | undefined {
    const scope = this.scope(dir);
    const own = scope && this.manifest(scope);
    const { fs } = this.#kernel;
    return [
      ...(own?.name === name && own.exports ? [scope as string] : []),
      ...[...[...foldersUp(dir)].map((folder) => `${folder}/node_modules`), ...nodePath].map(
        (folder) => `${folder}/${name}`,
      ),
    ].find((root) => {
      const sign = fs.realFile(`${root}/package.json`) ?? this.path(root);
      return sign && this.mayChoose(root) && this.mayChoose(sign);
    });
  }

  inPackage(root: string, subpath: string, way: Way): string | undefined {
    const manifest = this.manifest(root);
    if (!manifest?.exports) return this.path(resolvePath(root, subpath));
    try {
      const targets = mapExports(manifest, subpath, { require: way === "require" }) ?? [];
      return targets.map((target) => this.#file(resolvePath(root, target))).find(Boolean);
    } catch (error) {
      // A package that has only ES modules can be required too.
      if (way === "require") return this.inPackage(root, subpath, "import");
      throw coded("ERR_PACKAGE_PATH_NOT_EXPORTED", (error as Error).message);
    }
  }

  #file(path: string): string | undefined {
    // TypeScript files import one another by the names that they would have once compiled.
    for (const candidate of [
      ...ENDINGS.map((ending) => path + ending),
      path.replace(/\.([cm]?)js(x?)$/, ".$1ts$2"),
    ]) {
      const real = this.#kernel.fs.realFile(candidate);
      if (real) return real;
    }
    return undefined;
  }
}

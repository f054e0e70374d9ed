/** Loads a process's modules: CommonJS and JSON here, ES modules in es-module.ts, TypeScript as either. */
import { messageOf } from "../../../src/core/errors.ts";
import { isWithin, parentOf, resolvePath } from "../../../src/files/paths.ts";
import { coded, STOPPED } from "./errors.ts";
import { type Dependency, EsModule, Foreign } from "./es-module.ts";
import { PACKAGE_STORE, Packages } from "./packages.ts";
import { isPath, isTypeScript, Resolver, splitSpecifier, type Way } from "./resolve.ts";
import { hasModuleSyntax, rewriteDynamicImports } from "./rewrite.ts";
import type { Runtime } from "./runtime.ts";
import type { Any } from "./types.ts";

interface Source {
  code: string;
  isEsm: boolean;
}

/** Kept across restarts, since stripping types is slow. */
const stripped = new Map<string, string>();

export class Modules {
  readonly #runtime: Runtime;
  readonly #dependencies = new Map<string, Dependency>();
  #resolver: Resolver | undefined;
  /** `require.cache`. */
  readonly cache: Record<string, Any> = Object.create(null);
  #mainPath: string | undefined;
  /** `require.main`, which an ES module is not. */
  #main: Any;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get resolver(): Resolver {
    this.#resolver ??= new Resolver(this.#runtime.life.kernel);
    return this.#resolver;
  }

  /** Runs the entry script, or `code` as if it lay at `path`. */
  runMain(path: string, code?: string, type?: string): void {
    const runtime = this.#runtime;
    const source = code === undefined ? this.#read(path) : this.#prepare(path, code, type);
    this.#mainPath = path;
    if (!source.isEsm || isTypeScript(path)) this.#main = this.#record(path);
    if (!source.isEsm) return void this.#runCommonJs(this.#main, source.code);
    runtime.awaitingMain = true;
    this.#link(path, source.code, "import")
      .evaluate()
      .then(
        () => Object.assign(runtime, { awaitingMain: false }),
        (error) => runtime.uncaught(error, "uncaughtException"),
      );
  }

  createRequire(path: string): Any {
    const require = (specifier: string) => this.#require(this.resolve(specifier, path, "require"));
    const resolve = (specifier: string, { paths = [] }: { paths?: string[] } = {}) =>
      this.resolve(specifier, paths[0] ? `${this.#runtime.absolute(paths[0])}/_` : path, "require");
    return Object.assign(require, { resolve, cache: this.cache, main: this.#main, extensions: {} });
  }

  /** `import()` in the file at `from`. */
  async import(specifier: unknown, from: string): Promise<object> {
    await undefined;
    const dependency = this.dependency(String(specifier), from, "import");
    await dependency.evaluate();
    return dependency.namespace;
  }

  /** What an ES module imports, linked but not yet run. `way` says whether it may await. */
  dependency(specifier: string, from: string, way: Way): Dependency {
    const path = this.resolve(specifier, from, "import");
    const known = this.#dependencies.get(path);
    if (known) return known;
    const source = path.startsWith("/") && !this.cache[path] ? this.#read(path) : undefined;
    if (source?.isEsm) return this.#link(path, source.code, way);
    const foreign = new Foreign(() => this.#require(path, source));
    this.#dependencies.set(path, foreign);
    return foreign;
  }

  isMain(path: string): boolean {
    return this.#mainPath === path;
  }

  /** The variables of a CommonJS module, which tsx gives to TypeScript files with imports too. */
  commonJsScope(path: string): unknown[] {
    const module = this.isMain(path) ? this.#main : this.#record(path);
    return [module.exports, this.createRequire(path), module, path, parentOf(path)];
  }

  /** A real path, or `node:` and a name. Installs a package that is missing. */
  resolve(specifier: string, from: string, way: Way): string {
    const runtime = this.#runtime;
    if (typeof specifier !== "string")
      throw coded("ERR_INVALID_ARG_TYPE", 'The "id" argument must be of type string.', TypeError);
    if (runtime.builtins.has(specifier)) return specifier.replace(/^(node:)?/, "node:");
    if (specifier.startsWith("node:"))
      throw coded("ERR_UNKNOWN_BUILTIN_MODULE", `${specifier} is not available in this sandbox.`);
    const dir = parentOf(from);
    const look = <T>(find: (resolver: Resolver) => T) => runtime.effect(specifier, () => find(this.resolver));
    const notFound = (reason = "") => {
      const code = way === "require" ? "MODULE_NOT_FOUND" : "ERR_MODULE_NOT_FOUND";
      return coded(code, `Cannot find module '${specifier}' imported from ${from}${reason && `. ${reason}`}`);
    };
    let path: string | undefined;
    if (specifier.startsWith("#")) {
      const target = look((resolver) => resolver.privateImport(specifier, dir, way));
      path = target && this.resolve(target, from, way);
    } else if (isPath(specifier) || specifier.startsWith("file:")) {
      const typed = isPath(specifier) ? specifier : decodeURIComponent(new URL(specifier).pathname);
      const { skillDir, asSkill } = runtime.life.kernel.job;
      // `node -e` in a skill's shell script was written to run in the skill's folder.
      const dirs = asSkill && skillDir && /\/\[\w+\]/.test(from) ? [skillDir, dir] : [dir];
      path = look((resolver) => dirs.map((base) => resolver.path(resolvePath(base, typed))).find(Boolean));
    } else {
      const [name, subpath] = splitSpecifier(specifier);
      let root: string | undefined;
      try {
        root = this.#packageFolder(name, dir);
      } catch (error) {
        throw error === STOPPED ? error : notFound(messageOf(error));
      }
      path = root && look((resolver) => resolver.inPackage(root, subpath, way));
    }
    if (!path) throw notFound();
    return path;
  }

  #packageFolder(name: string, dir: string): string | undefined {
    const runtime = this.#runtime;
    const { kernel, start } = runtime.life;
    const packages = Packages.of(kernel);
    const nodePath = (start.env.NODE_PATH ?? "")
      .split(":")
      .filter(Boolean)
      .map((folder) => runtime.absolute(folder));
    const local = runtime.effect(name, () => this.resolver.localPackage(name, dir, nodePath));
    if (local) return local;
    // A package's optional imports are no reason to ask the user.
    if (isWithin(PACKAGE_STORE, dir)) return runtime.effect(name, () => packages.dependency(dir, name));
    const range = runtime.effect(name, () => this.resolver.declaredRange(name, dir));
    return (
      runtime.effect(name, () => packages.installed(name, range)) ??
      runtime.wait(`the package ${name}`, () => packages.install(name, range))
    );
  }

  #require(path: string, known?: Source): Any {
    if (path.startsWith("node:")) return this.#runtime.builtins.get(path.slice(5));
    if (this.cache[path]) return this.cache[path].exports;
    const linked = this.#dependencies.get(path);
    const source = linked instanceof EsModule ? undefined : (known ?? this.#read(path));
    if (source && !source.isEsm) return this.#runCommonJs(this.#record(path), source.code);
    const module = linked ?? this.#link(path, source?.code ?? "", "require");
    module.evaluateNow();
    return module.namespace;
  }

  #record(path: string): Any {
    const parent = this.isMain(path) ? null : (this.#main ?? {});
    const require = (specifier: string) => this.createRequire(path)(specifier);
    return {
      id: parent ? path : ".",
      path: parentOf(path),
      exports: {},
      filename: path,
      loaded: false,
      children: [],
      paths: [],
      parent,
      require,
    };
  }

  #runCommonJs(module: Any, code: string): Any {
    const path: string = module.filename;
    this.cache[path] = module;
    try {
      if (path.endsWith(".json")) module.exports = this.#parseJson(path, code);
      else {
        const head = "$import=>function(exports,require,module,__filename,__dirname){";
        this.compile(
          `${head}${rewriteDynamicImports(code)}\n}`,
          path,
          code,
        )((name: unknown) => this.import(name, path)).call(
          module.exports,
          module.exports,
          this.createRequire(path),
          module,
          path,
          parentOf(path),
        );
      }
    } catch (error) {
      delete this.cache[path];
      throw error;
    }
    module.loaded = true;
    return module.exports;
  }

  #parseJson(path: string, text: string): unknown {
    try {
      return JSON.parse(text);
    } catch (error) {
      throw new SyntaxError(`${path}: ${messageOf(error)}`);
    }
  }

  /** The browser does not say where a syntax error is, so sucrase is asked. */
  compile(expression: string, path: string, code: string, live?: object): Any {
    try {
      return this.#runtime.realm.evaluate(expression, path, live);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      this.transform(path, code, error.message);
      throw Object.assign(error, { stack: `${error}\n    at ${path}` });
    }
  }

  /** Strips types, keeping each line where it was. Throws a SyntaxError with its place. */
  transform(path: string, code: string, problem?: string): string {
    const transforms = [
      ...(isTypeScript(path) ? ["typescript"] : []),
      ...(path.endsWith("x") ? ["jsx"] : []),
    ];
    const { transform } = this.#runtime.builtins.library("sucrase");
    try {
      return transform(code, { transforms, disableESTransforms: true, production: true }).code;
    } catch (error) {
      const { loc } = error as { loc?: { line: number; column: number } };
      if (!loc) throw error;
      const located = new SyntaxError(problem ?? messageOf(error).replace(/ \(\d+:\d+\)$/, ""));
      throw Object.assign(located, { stack: `${located}\n    at ${path}:${loc.line}:${loc.column}` });
    }
  }

  #link(path: string, code: string, way: Way): EsModule {
    const module = new EsModule(this, path, code);
    this.#dependencies.set(path, module);
    try {
      module.link(way);
    } catch (error) {
      this.#dependencies.delete(path);
      throw error;
    }
    return module;
  }

  #read(path: string): Source {
    if (path.endsWith(".node")) {
      throw coded(
        "ERR_DLOPEN_FAILED",
        `${path} is a native add-on, which cannot run in a browser. Use a pure JavaScript package.`,
      );
    }
    return this.#prepare(
      path,
      this.#runtime.effect(path, () => this.resolver.text(path)),
    );
  }

  #prepare(path: string, text: string, given?: string): Source {
    if (path.endsWith(".json")) return { code: text, isEsm: false };
    let code = text.replace(/^#!/, "//");
    if (isTypeScript(path)) {
      const key = `${path}\n${code}`;
      code = stripped.get(key) ?? this.transform(path, code);
      stripped.set(key, code);
    }
    const byEnding = { c: "commonjs", m: "module" }[/\.([cm])[jt]s$/.exec(path)?.[1] ?? ""];
    const declared = () => {
      const scope = this.resolver.scope(parentOf(path));
      return scope && this.resolver.manifest(scope).type;
    };
    const type = given ?? byEnding ?? this.#runtime.effect(path, declared);
    const isEsm = type === "module" || ((type !== "commonjs" || isTypeScript(path)) && hasModuleSyntax(code));
    return { code, isEsm };
  }
}

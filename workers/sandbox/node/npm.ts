/** `npm` and `npx`. The page keeps what is installed, so no node_modules folder is written and no install script runs. */
import { messageOf } from "../../../src/core/errors.ts";
import { quoteCommand } from "../../../src/core/exec.ts";
import { nameOf, resolvePath } from "../../../src/files/paths.ts";
import { interpreterByName } from "../../../src/sandbox/layout.ts";
import type { Kernel } from "../kernel.ts";
import { type Process, print } from "../process.ts";
import { PACKAGE_STORE, Packages } from "./packages.ts";
import { Resolver } from "./resolve.ts";
import type { Any } from "./types.ts";

const NPM_VERSION = "10.9.3";
const OPTION_WITH_VALUE = /^(--(prefix|omit|include|loglevel|cache|depth|registry|package)|-p|-C)$/;

/** `docx@^9` is the name `docx` and the range `^9`. */
function splitSpec(spec: string): [name: string, range: string] {
  const at = spec.indexOf("@", 1);
  return at < 0 ? [spec, ""] : [spec.slice(0, at), spec.slice(at + 1)];
}

class Npm {
  readonly #kernel: Kernel;
  readonly #process: Process;
  readonly #resolver: Resolver;
  readonly #options = new Map<string, string>();
  readonly operands: string[] = [];

  /** Options end after `leading` operands: those after npx's program are the program's. */
  constructor(kernel: Kernel, process: Process, leading: number) {
    this.#kernel = kernel;
    this.#process = process;
    this.#resolver = new Resolver(kernel);
    const args = process.argv.slice(1);
    while (args.length > 0 && this.operands.length < leading) {
      const word = args.shift() as string;
      if (word === "--") break;
      const [name = "", value] = word.split(/=(.*)/s);
      if (!word.startsWith("-")) this.operands.push(word);
      else this.#options.set(name, value ?? (OPTION_WITH_VALUE.test(name) ? (args.shift() ?? "") : ""));
    }
    this.operands.push(...args);
    if (this.#has("--registry"))
      throw new Error("The registry is a setting of the page, and a command cannot change it.");
  }

  async run(): Promise<number> {
    const [command = "", ...operands] = this.operands;
    if (!command && this.#has("-v", "--version")) return this.#say(NPM_VERSION);
    if (/^(i|install|add|ci)$/.test(command)) return this.#install(operands);
    if (/^(run|run-script)$/.test(command)) return this.#runScript(operands);
    if (/^(test|start)$/.test(command)) return this.#runScript(this.operands);
    if (/^(x|exec)$/.test(command)) return this.exec(operands);
    if (command === "root")
      return this.#say(this.#has("-g", "--global") ? PACKAGE_STORE : `${this.#project}/node_modules`);
    if (command === "init") {
      this.#save({
        name: nameOf(this.#project),
        version: "1.0.0",
        ...this.#resolver.manifest(this.#project),
      });
      return this.#say(`Wrote to ${this.#project}/package.json`);
    }
    throw new Error("Only install, ci, init, run, test, start, exec and root work in this sandbox.");
  }

  async exec([spec, ...args]: string[]): Promise<number> {
    if (!spec) {
      if (this.#has("-v", "--version")) return this.#say(NPM_VERSION);
      throw new Error("Name a package to run.");
    }
    const [program] = splitSpec(spec);
    if (interpreterByName(program) === "node") return this.#start([program, ...args]);
    const named = this.#options.get("-p") ?? this.#options.get("--package");
    const [name, range] = splitSpec(named ?? (program === "tsc" ? "typescript" : spec));
    const root =
      this.#resolver.localPackage(name, this.#project, []) ??
      (await Packages.of(this.#kernel).install(
        name,
        range || this.#resolver.declaredRange(name, this.#project),
      ));
    const { bin = {} } = this.#resolver.manifest(root) ?? {};
    const file = typeof bin === "string" ? bin : (bin[nameOf(program)] ?? Object.values(bin)[0]);
    if (!file) throw new Error(`The package ${name} has no program to run.`);
    return this.#start(["node", resolvePath(root, file), ...args]);
  }

  /** A skill's `npm install` means its own package.json, never one that the conversation wrote. */
  get #project(): string {
    const { job, fs } = this.#kernel;
    const dir = fs.resolve(
      resolvePath(this.#process.cwd, this.#options.get("--prefix") ?? this.#options.get("-C") ?? "."),
    ).path;
    return this.#resolver.mayChoose(dir) ? (this.#resolver.scope(dir) ?? dir) : (job.skillDir ?? dir);
  }

  async #install(specs: string[]): Promise<number> {
    const manifest = this.#resolver.manifest(this.#project);
    if (specs.length === 0 && !manifest)
      throw new Error(`There is no package.json in ${this.#project}. Name the packages to install.`);
    const withoutDev = this.#has("--production") || this.#options.get("--omit") === "dev";
    const wanted: [string, string][] =
      specs.length > 0
        ? specs.map(splitSpec)
        : Object.entries({ ...manifest.dependencies, ...(!withoutDev && manifest.devDependencies) });
    const field = this.#has("-D", "--save-dev") ? "devDependencies" : "dependencies";
    for (const [name, range] of wanted) {
      // Types are stripped unchecked, so nothing would read these.
      if (name.startsWith("@types/") || interpreterByName(name) === "node") continue;
      const { version } = this.#resolver.manifest(await Packages.of(this.#kernel).install(name, range));
      this.#say(`added ${name}@${version}`);
      if (specs.length === 0 || !manifest || this.#has("-g", "--global", "--no-save")) continue;
      manifest[field] = { ...manifest[field], [name]: /^([a-z]+)?$/.test(range) ? `^${version}` : range };
      this.#save(manifest);
    }
    return 0;
  }

  #runScript([name = "", ...args]: string[]): Promise<number> {
    const script = this.#resolver.manifest(this.#project)?.scripts?.[name];
    if (typeof script !== "string") throw new Error(`Missing script: "${name}"`);
    const line = [script, ...(args.length > 0 ? [quoteCommand(args)] : [])].join(" ");
    if (!this.#has("-s", "--silent")) this.#say(`\n> ${name}\n> ${line}\n`);
    return this.#start(["bash", "-c", line], this.#project);
  }

  #start(argv: string[], cwd = this.#process.cwd): Promise<number> {
    return this.#kernel.run({ ...this.#process, argv, cwd, depth: this.#process.depth + 1 });
  }

  #save(manifest: Any): void {
    const { fs } = this.#kernel;
    const dir = fs.resolve(this.#project);
    const file = fs.child(dir, "package.json") ?? fs.create(dir, "package.json", "file");
    fs.resize(file, 0);
    fs.write(file, 0, new TextEncoder().encode(`${JSON.stringify(manifest, null, 2)}\n`));
  }

  #has(...names: string[]): boolean {
    return names.some((name) => this.#options.has(name));
  }

  #say(line: string): number {
    print(this.#process.stdout, `${line}\n`);
    return 0;
  }
}

async function reporting(process: Process, work: () => Promise<number>): Promise<number> {
  try {
    return await work();
  } catch (error) {
    print(process.stderr, `npm error ${messageOf(error)}\n`);
    return 1;
  }
}

export function runNpm(kernel: Kernel, process: Process): Promise<number> {
  return reporting(process, () => new Npm(kernel, process, Number.POSITIVE_INFINITY).run());
}

export function runNpx(kernel: Kernel, process: Process): Promise<number> {
  return reporting(process, () => {
    const npm = new Npm(kernel, process, 1);
    return npm.exec(npm.operands);
  });
}

/** The npm packages that a command has been given. Each version is mounted once, and knows its own dependencies. */
import type { NpmPackage } from "../../../src/sandbox/protocol.ts";
import type { Kernel } from "../kernel.ts";

export const PACKAGE_STORE = "/usr/lib/npm";

export class Packages {
  static readonly #ofKernel = new WeakMap<Kernel, Packages>();
  readonly #kernel: Kernel;
  /** For each package's folder, the folders of its dependencies by name. */
  readonly #dependencies = new Map<string, Map<string, string>>();
  readonly #installed = new Map<string, string>();

  private constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  static of(kernel: Kernel): Packages {
    const packages = Packages.#ofKernel.get(kernel) ?? new Packages(kernel);
    Packages.#ofKernel.set(kernel, packages);
    return packages;
  }

  installed(name: string, range = ""): string | undefined {
    return this.#installed.get(`${name}@${range}`);
  }

  /** Gives the package's folder. Without a range, it is the version that was installed last, else the newest. */
  async install(name: string, range = ""): Promise<string> {
    const packages = await this.#kernel.page.request({ kind: "npm", name, range });
    const folderOf = ({ name, version }: NpmPackage) =>
      `${PACKAGE_STORE}/${name.replace("/", "+")}@${version}/node_modules/${name}`;
    const folders = packages.map(folderOf);
    for (const [index, { name, files, dependencies, hasNativeParts }] of packages.entries()) {
      const folder = folders[index] as string;
      if (this.#dependencies.has(folder)) continue;
      if (hasNativeParts)
        this.#kernel.notes.add(
          `The package ${name} has native parts or an install script, which cannot run in a browser.`,
        );
      this.#kernel.fs.mount(folder, folder, files);
      this.#dependencies.set(
        folder,
        new Map(dependencies.map(([alias, at]) => [alias, folders[at] as string])),
      );
    }
    const root = folders[0] as string;
    this.#installed.set(`${name}@${range}`, root).set(`${name}@`, root);
    return root;
  }

  /** What `name` means to a file of a package: its dependency, else any mounted version, as if they were hoisted. */
  dependency(dir: string, name: string): string | undefined {
    const owner = /^\/usr\/lib\/npm\/[^/]+\/node_modules\/(@[^/]+\/)?[^/]+/.exec(dir)?.[0] ?? "";
    return (
      this.#dependencies.get(owner)?.get(name) ??
      [...this.#dependencies.keys()].find((folder) => folder.endsWith(`/node_modules/${name}`))
    );
  }
}

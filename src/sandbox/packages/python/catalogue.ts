/** The packages that load without asking: those shipped with the site, then those of Pyodide's lock file. */
import { lockUrl, pyodideVersion, shippedFile, shippedUrl } from "virtual:shipped-packages";
import * as z from "zod/mini";
import { SkilltabError } from "../../../core/errors.ts";
import type { PackageAccess } from "../access.ts";
import { normalize } from "./names.ts";

export interface PythonSources {
  /** A simple index (PEP 503 or 691) that allows CORS. By default `https://pypi.org/simple/`; `false` for none. */
  pypiIndex?: string | false;
  /** The folder of Pyodide's packages. By default that of `pyodideLockFile`, else Pyodide's CDN. */
  pyodidePackages?: string;
  /** A lock file of your own. Every package in it loads without asking. */
  pyodideLockFile?: string;
}

export interface Wheel {
  /** Normalised. */
  name: string;
  version: string;
  source: "site" | "pyodide" | "index";
  url: string;
  sha256: string;
  size?: number;
  /** A catalogue's own list of dependencies, which overrides the wheel's. */
  depends?: string[];
  imports?: string[];
  /** A zip of shared libraries that other wheels link to. */
  isLibrary?: boolean;
}

export type Catalogue = ReadonlyMap<string, Wheel>;

const lockFile = z.object({
  packages: z.record(
    z.string(),
    z.object({
      version: z.string(),
      file_name: z.string(),
      sha256: z.string(),
      imports: z._default(z.array(z.string()), []),
      depends: z._default(z.array(z.string()), []),
      install_dir: z.optional(z.string()),
    }),
  ),
});

export function folderUrl(address: string): URL {
  return new URL(address.replace(/\/?$/, "/"), document.baseURI);
}

async function readList(
  url: string,
  locate: (fileName: string) => string,
  source: Wheel["source"],
  access: PackageAccess,
) {
  // Pyodide's list has its version in its name; the others may change at any time.
  const { text } = await access.cache.page(
    "The list of Python packages",
    url,
    "*/*",
    access.signal,
    url === lockUrl ? Infinity : 0,
  );
  try {
    return Object.entries(lockFile.parse(JSON.parse(text)).packages).map(
      ([name, { version, file_name, sha256, imports, depends, install_dir }]): Wheel => ({
        name: normalize(name),
        version,
        source,
        url: locate(file_name),
        sha256,
        imports,
        depends: depends.map(normalize),
        isLibrary: install_dir === "dynlib",
      }),
    );
  } catch (cause) {
    throw new SkilltabError("package-bad-list", `${url} is not a Pyodide lock file.`, { cause });
  }
}

export async function loadCatalogue(sources: PythonSources, access: PackageAccess): Promise<Catalogue> {
  const ownLock = sources.pyodideLockFile && new URL(sources.pyodideLockFile, document.baseURI).href;
  const base = sources.pyodidePackages
    ? folderUrl(sources.pyodidePackages)
    : (ownLock ?? `https://cdn.jsdelivr.net/pyodide/v${pyodideVersion}/full/`);
  const lists = await Promise.all([
    readList(ownLock ?? lockUrl, (fileName) => new URL(fileName, base).href, "pyodide", access),
    readList(shippedUrl, shippedFile, "site", access),
  ]);
  return new Map(lists.flat().map((wheel) => [wheel.name, wheel]));
}

/** The named packages with all that they depend on, or nothing if the catalogue lacks one. */
export function closureOf(names: readonly string[], catalogue: Catalogue): Wheel[] | undefined {
  const needed = new Set(names);
  const wheels: Wheel[] = [];
  for (const name of needed) {
    const wheel = catalogue.get(name);
    if (!wheel) return undefined;
    wheels.push(wheel);
    for (const dependency of wheel.depends ?? []) needed.add(dependency);
  }
  return wheels;
}

/** Adds the wheels that the skills need to the site's `packages/index.json`. */
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { version as pyodideVersion } from "pyodide";
import { importsOf, installsOf, isStandard, ownModules } from "../../authoring/imports.ts";
import { messageOf } from "../../core/errors.ts";
import { folderOf } from "../../files/archives/tree.ts";
import { joinPath } from "../../files/paths.ts";
import type { Wheel } from "../../sandbox/packages/python/catalogue.ts";
import { knownDistribution, nameOf, normalize } from "../../sandbox/packages/python/names.ts";
import { warning } from "../../skills/pack.ts";
import { type Interpreter, startPython } from "./interpreter.ts";
import {
  distinct,
  leftOut,
  type Need,
  type PackedPackage,
  type Packing,
  sourceFiles,
  textOf,
} from "./packing.ts";
import { fileNameOf, type Solution, WheelResolver } from "./wheels.ts";

const SHIPPED = "packages/index.json";
const LOCK = `packages/pyodide-lock-${pyodideVersion}.json`;
const SCANNED = /\.(py|md|sh)$/i;

export interface PythonOptions {
  /** Both end with a slash. */
  index: string;
  pyodide?: string;
  extra: string[];
}

type Found = Need & { requirement?: string; module?: string; unreadable?: string };
type Wanted = Need & { requirement: string };
/** As Pyodide's lock file lists a wheel. */
type Entry = Pick<Wheel, "version" | "sha256" | "imports" | "depends"> & {
  file_name: string;
  install_dir?: string;
};

function wheelsOf(list: Record<string, Entry>, source: Wheel["source"], base = ""): [string, Wheel][] {
  return Object.entries(list).map(
    ([listed, { file_name, version, sha256, imports, depends, install_dir }]) => {
      const wheel = {
        version,
        sha256,
        imports,
        isLibrary: install_dir === "dynlib",
        depends: depends?.map(normalize),
      };
      return [normalize(listed), { ...wheel, name: normalize(listed), source, url: base + file_name }];
    },
  );
}

function scan(python: Interpreter, { skills }: Packing): Found[] {
  for (const [path, { bytes }] of skills.files)
    if (SCANNED.test(path) || /\.(txt|in|toml)$/.test(path)) python.write(path, bytes);
  return sourceFiles(skills, SCANNED).flatMap((path): Found[] => {
    const text = textOf(skills, path);
    const isBeside = (name: string) =>
      [".py", "/__init__.py"].some((ending) => skills.files.has(joinPath(folderOf(path), name + ending)));
    const imported = importsOf(path, text).filter(
      (found) => found.language === "python" && !isStandard(found) && !isBeside(found.name),
    );
    // A script's own `pip install` is advice for when its import fails.
    const installed = path.endsWith(".py") ? [] : installsOf(text).python;
    const declared: Found[] = JSON.parse(python.declared(path));
    return [
      ...declared,
      ...installed
        .filter((word) => python.isFromIndex(word) && word !== "pip" && word !== "wheel")
        .map((requirement) => ({ requirement, optional: true })),
      ...imported.map(({ name, optional }) => ({ module: name, optional })),
    ].map((need) => ({ ...need, path }));
  });
}

/** A name is never guessed from an import: whoever holds it on the index would run unasked on the site. */
function wantedBy(found: Found[], catalogue: Map<string, Wheel>): Wanted[] {
  const listed = new Map(
    [...catalogue.values()].flatMap(({ name, imports = [] }) =>
      imports.map((module) => [module, name] as const),
    ),
  );
  const wanted = found.flatMap(
    ({ module = "", requirement = listed.get(module) ?? knownDistribution(module), ...need }) =>
      requirement ? [{ ...need, requirement }] : [],
  );
  return distinct(wanted, ({ requirement }) => requirement);
}

/** All at once if they fit together; else each that fits with those before it. */
async function solveMost(wanted: Wanted[], resolver: WheelResolver, packing: Packing): Promise<Solution> {
  try {
    return await resolver.solve(wanted.map(({ requirement }) => requirement));
  } catch {
    const accepted: string[] = [];
    for (const need of wanted) {
      try {
        await resolver.solve([...accepted, need.requirement]);
        accepted.push(need.requirement);
      } catch (error) {
        packing.signal.throwIfAborted();
        packing.diagnostics.push(leftOut(need, need.requirement, messageOf(error)));
      }
    }
    return resolver.solve(accepted);
  }
}

async function entryOf(wheel: Wheel, resolver: WheelResolver): Promise<Entry> {
  const { version, sha256, depends, isLibrary } = wheel;
  const topModules = async () => {
    const paths = [...(await resolver.open(wheel)).keys()].map((path) =>
      path.replace(/^[^/]+\.data\/(pure|plat)lib\//, ""),
    );
    return [...new Set(paths.flatMap((path) => /^\w+(?=\/|\.py$|\.(?:[^/]+\.)?so$)/.exec(path) ?? []))];
  };
  const imports = wheel.imports ?? (await topModules());
  return {
    version,
    file_name: fileNameOf(wheel),
    sha256,
    imports,
    depends,
    ...(isLibrary && { install_dir: "dynlib" }),
  };
}

export async function packWheels(options: PythonOptions, packing: Packing): Promise<PackedPackage[]> {
  const { draft, diagnostics, skills } = packing;
  const read = (path: string) => readFile(join(draft.dir, path));
  const shipped: { packages: Record<string, Entry> } = JSON.parse(String(await read(SHIPPED)));
  const lock = String(await read(LOCK));
  await rm(join(draft.dir, LOCK));
  const catalogue = new Map([
    ...wheelsOf(
      JSON.parse(lock).packages,
      "pyodide",
      options.pyodide ?? `https://cdn.jsdelivr.net/pyodide/v${pyodideVersion}/full/`,
    ),
    ...wheelsOf(shipped.packages, "site"),
  ]);

  packing.output.progress("Looking for Python packages");
  const own = ["packaging", "resolvelib"].map((name) => read(`packages/${catalogue.get(name)?.url}`));
  const python = await startPython(lock, await Promise.all(own), packing.scratch);
  const found = [
    ...options.extra.map((requirement): Found => ({ requirement, optional: false })),
    ...scan(python, packing),
  ];
  const wanted = wantedBy(found, catalogue);
  const resolver = new WheelResolver(python, catalogue, options.index, packing);
  const { wheels, warnings } = await solveMost(wanted, resolver, packing);
  diagnostics.push(...warnings.map((message) => warning("package-version", message)));
  for (const wheel of wheels.filter(({ source }) => source !== "site")) {
    await draft.copy(`packages/${fileNameOf(wheel)}`, await resolver.fetch(wheel));
    shipped.packages[wheel.name] = await entryOf(wheel, resolver);
  }
  await draft.write(SHIPPED, JSON.stringify(shipped, null, 2));

  const accounted = new Set([
    ...Object.values(shipped.packages).flatMap(({ imports = [] }) => imports),
    ...ownModules(skills.files.keys()),
  ]);
  const asked = new Set(wanted.map(({ requirement }) => nameOf(requirement)));
  for (const need of distinct(found, ({ module = "", unreadable }) => unreadable ?? module)) {
    const { module, unreadable } = need;
    if (unreadable)
      diagnostics.push(leftOut(need, "What it requires", `Its list could not be read: ${unreadable}`));
    if (
      !module ||
      accounted.has(module) ||
      asked.has(normalize(module)) ||
      wantedBy([need], catalogue).length > 0
    )
      continue;
    diagnostics.push(
      leftOut(need, `The module ${module}`, "Name its package in a requirements.txt, or with --pip."),
    );
  }
  return wheels.map(({ name, version }) => ({ name, version })).sort((a, b) => a.name.localeCompare(b.name));
}

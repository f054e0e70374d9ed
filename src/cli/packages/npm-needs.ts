/** Finds the npm packages that skills declare, import or tell the model to use. */
import { isBuiltin } from "node:module";
import { messageOf } from "../../core/errors.ts";
import { folderOf, joinPath } from "../../files/archives/tree.ts";
import { leftOut, type Need, type Packing, sourceFiles } from "./packing.ts";

const SCRIPT = /\.[cm]?[jt]s$/;
const REQUIRE = /^(?![ \t]*(?:\/\/|\/?\*))[^\n]{0,200}?\b(?:require|import)\(\s*["']([^"'\n]+)["']\s*\)/gm;
const IMPORT = /^(?:import|export)\s(?!type\s)(?:[\w\s{},*$]{0,2000}?\sfrom\s*)?["']([^"'\n]+)["']/gm;
const GLOBAL_INSTALL = /\bnpm (?:i|install) (?:-g|--global) ([\w@/.^~ -]+)/g;
const PACKAGE = /^(@[\w.-]+\/)?[a-z\d][\w.-]*(?=\/|$)/i;
/** The sandbox runs TypeScript itself, and never checks types. */
const SUPPLIED = /^(@types\/|(tsx|ts-node|bun|npm)$)/;

export interface NpmNeed extends Need {
  name: string;
  range: string;
}

type Manifest = Partial<
  Record<"dependencies" | "devDependencies" | "optionalDependencies", Record<string, string>>
>;

/** `docx@^9` is the name `docx` and the range `^9`. */
export function parseSpec(spec: string): { name: string; range: string } {
  const [name = "", range = ""] = spec.split(/(?<=.)@(.*)/s);
  return { name, range };
}

const matches = (text: string, pattern: RegExp) =>
  Array.from(text.matchAll(pattern), ([, found = ""]) => found);

export function npmNeeds({ skills, diagnostics }: Packing): NpmNeed[] {
  const textOf = (path: string) => new TextDecoder().decode(skills.files.get(path)?.bytes);
  const manifests = new Map<string, Manifest>();
  for (const path of sourceFiles(skills, /(^|\/)package\.json$/)) {
    try {
      manifests.set(folderOf(path), JSON.parse(textOf(path)) ?? {});
    } catch (error) {
      diagnostics.push(
        leftOut({ path, optional: false }, "What it requires", `It is not JSON: ${messageOf(error)}`),
      );
    }
  }
  const rangeOf = (name: string, folder: string): string => {
    const { dependencies, devDependencies, optionalDependencies } = manifests.get(folder) ?? {};
    const range = { ...optionalDependencies, ...devDependencies, ...dependencies }[name];
    return typeof range === "string" ? range : folder && rangeOf(name, folderOf(folder));
  };

  const declared = skills.index.skills
    .flatMap(({ path }) => [path, joinPath(path, "scripts")])
    .flatMap((folder) =>
      Object.keys(manifests.get(folder)?.dependencies ?? {}).map((name) => ({
        name,
        range: rangeOf(name, folder),
        path: joinPath(folder, "package.json"),
        optional: false,
      })),
    );
  const used = sourceFiles(skills, /\.([cm]?[jt]s|md|sh)$/i).flatMap((path) => {
    const text = textOf(path);
    // In instructions, an `import` is mostly about the user's project, and a `require` about a script to run.
    const optional = !SCRIPT.test(path);
    const names = [...matches(text, REQUIRE), ...(optional ? [] : matches(text, IMPORT))]
      .filter((specifier) => !isBuiltin(specifier))
      .flatMap((specifier) => PACKAGE.exec(specifier)?.[0] ?? []);
    const installed = matches(text, GLOBAL_INSTALL).flatMap((line) =>
      line.split(" ").filter((word) => /^[\w@]/.test(word)),
    );
    return [
      ...names.map((name) => ({ name, range: rangeOf(name, folderOf(path)) })),
      ...installed.map(parseSpec),
    ].map((wanted) => ({ ...wanted, path, optional }));
  });
  return [...declared, ...used].filter(({ name }) => !SUPPLIED.test(name));
}

/** Finds the npm packages that skills declare, import or tell the model to use. */
import { importsOf, installsOf, isStandard } from "../../authoring/imports.ts";
import { messageOf } from "../../core/errors.ts";
import { folderOf } from "../../files/archives/tree.ts";
import { joinPath } from "../../files/paths.ts";
import { leftOut, type Need, type Packing, sourceFiles, textOf } from "./packing.ts";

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

export function npmNeeds({ skills, diagnostics }: Packing): NpmNeed[] {
  const manifests = new Map<string, Manifest>();
  for (const path of sourceFiles(skills, /(^|\/)package\.json$/)) {
    try {
      manifests.set(folderOf(path), JSON.parse(textOf(skills, path)) ?? {});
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
    const text = textOf(skills, path);
    const imported = importsOf(path, text).filter((found) => found.language === "node" && !isStandard(found));
    return [
      ...imported.map(({ name, optional }) => ({
        name,
        range: rangeOf(name, folderOf(path)),
        path,
        optional,
      })),
      ...installsOf(text).node.map((spec) => ({ ...parseSpec(spec), path, optional: true })),
    ];
  });
  return [...declared, ...used].filter(({ name }) => !SUPPLIED.test(name));
}

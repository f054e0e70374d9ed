/** Chooses the wheels for a list of requirements. `_skilltab/packages/resolver.py` is the other side. */
import { SkilltabError } from "../../../core/errors.ts";
import type { PackageAccess } from "../access.ts";
import { type Catalogue, closureOf, folderUrl, type Wheel } from "./catalogue.ts";
import { runCleanPython, type Workers } from "./clean-python.ts";
import { nameOf } from "./names.ts";
import { readMetadata, type Wheels } from "./wheels.ts";

const INDEX_TYPES = "application/vnd.pypi.simple.v1+json, text/html;q=0.1";

export interface Problem {
  requirements: string[];
  /** They bind only the packages that are needed. */
  constraints: string[];
  /** Tried first, earliest first. */
  preferred: Wheel[];
  /** Names for which the index's newest version comes first. */
  upgrade?: string[];
  /** Names whose dependencies are left out. */
  alone?: string[];
}

export interface Solution {
  wheels: Wheel[];
  warnings: string[];
}

export interface Resolving {
  catalogue: Catalogue;
  index: string | false;
  access: PackageAccess;
  wheels: Wheels;
  workers: Workers;
}

/** A catalogue is consistent in itself, so plain names and its exact versions need no resolver. */
function fromCatalogue(problem: Problem, catalogue: Catalogue): Wheel[] | undefined {
  const { requirements, constraints, preferred, upgrade = [], alone = [] } = problem;
  const isPlain = (line: string) => {
    const rest = line.replace(/^[\w.-]+|\s/g, "");
    return rest === "" || rest === `==${catalogue.get(nameOf(line))?.version}`;
  };
  if (!requirements.every(isPlain) || upgrade.length + alone.length > 0) return undefined;
  const bound = new Set(constraints.filter((constraint) => !isPlain(constraint)).map(nameOf));
  const isFree = ({ name, sha256 }: Wheel) =>
    !bound.has(name) && (preferred.find((wheel) => wheel.name === name)?.sha256 ?? sha256) === sha256;
  const wheels = closureOf(requirements.map(nameOf), catalogue);
  return wheels?.every(isFree) ? wheels : undefined;
}

export async function resolve(problem: Problem, resolving: Resolving): Promise<Solution> {
  const { catalogue, index, access, wheels, workers } = resolving;
  const direct = fromCatalogue(problem, catalogue);
  if (direct) return { wheels: direct, warnings: [] };

  const ask = async (question: { project: string } | { metadataOf: Wheel }) => {
    if ("metadataOf" in question) {
      if (question.metadataOf.source === "index") await access.approve(question.metadataOf.name);
      return readMetadata(question.metadataOf, access);
    }
    const name = question.project;
    if (index === false)
      throw new SkilltabError(
        "package-not-found",
        `The package ${name} is not part of this site, in the version needed.`,
      );
    await access.approve(name);
    const url = new URL(`${name}/`, folderUrl(index)).href;
    return access.cache.page(`The package ${name}`, url, INDEX_TYPES, access.signal);
  };
  let refusal: unknown;
  const { stdout } = await runCleanPython(workers, {
    module: "resolver",
    input: { ...problem, closed: index === false, catalogue: Object.fromEntries(catalogue) },
    packages: await wheels.load(closureOf(["packaging", "resolvelib"], catalogue) ?? [], access),
    signal: access.signal,
    answer: (question) =>
      ask(question).catch((error) => {
        refusal = error;
        throw error;
      }),
  }).catch((error) => {
    throw refusal ?? error;
  });
  const result: Solution | { code: string; message: string } = JSON.parse(stdout);
  if ("code" in result) throw new SkilltabError(result.code, result.message);
  return result;
}

import { isWithin, WORKSPACE } from "../files/paths.ts";

export const HOME = "/home/user";
export const SKILLS = "/skills";
export const PACKS = "/packs";
export const TMP = "/tmp";
/** The program that calls a typed script's `execute(params)`. */
export const TYPED_RUNNER = "run-typed";
/** Where the browser keeps the snapshot of a booted Python. */
export const SNAPSHOT_CACHE = "skilltab-python-snapshot";

/** The writable folders, by who keeps what is written there. */
const AREAS = {
  conversation: [WORKSPACE, TMP],
  principal: [HOME, SKILLS, PACKS],
} as const;

export type Owner = keyof typeof AREAS;

/** The writable folder that holds `path`, or is it. */
export function areaOf(path: string): { owner: Owner; root: string } | undefined {
  for (const owner of ["conversation", "principal"] as const) {
    for (const root of AREAS[owner]) if (isWithin(root, path)) return { owner, root };
  }
  return undefined;
}

export type Interpreter = "python" | "bash" | "node";

/** The interpreter that a script's ending calls for. */
export function interpreterByEnding(path: string): Interpreter | undefined {
  if (/\.py$/i.test(path)) return "python";
  if (/\.(sh|bash)$/i.test(path)) return "bash";
  return /\.[cm]?[jt]s$/i.test(path) ? "node" : undefined;
}

/** The interpreter that a program's name, such as `python3.12` or `/bin/sh`, stands for. */
export function interpreterByName(program: string): Interpreter | undefined {
  const name = program.replace(/^(\/usr(\/local)?)?\/bin\//, "");
  if (/^python(3(\.\d+)?)?$/.test(name)) return "python";
  if (/^(ba|z|da)?sh$/.test(name)) return "bash";
  return /^(node|tsx|ts-node|bun)$/.test(name) ? "node" : undefined;
}

/**
 * The ways to read a path that names a skill's folder the way another client lays it out, such as
 * `meeting-notes/scripts/x.py` or `~/.claude/skills/pdf/x.py`: each folder name with the rest of the path.
 */
export function skillSuffixes(path: string): [name: string, rest: string][] {
  const parts = path.split("/").filter((part) => part !== ".");
  return parts.slice(0, -1).map((name, index) => [name, parts.slice(index + 1).join("/")]);
}

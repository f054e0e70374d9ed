/** The files as they stand when a command starts: the page's volumes over a fixed skeleton. */
import { isWithin, joinPath, parentOf, WORKSPACE } from "../../../src/files/paths.ts";
import { areaOf, HOME, SKILLS } from "../../../src/sandbox/layout.ts";
import type { Job } from "../../../src/sandbox/protocol.ts";
import type { VolumeEntry, VolumeReader } from "../../../src/sandbox/volume.ts";
import { openVolume } from "./open-volume.ts";
import { PackageMounts } from "./packages.ts";

export type Found =
  | { kind: "dir" }
  | { kind: "link"; target: string }
  | {
      kind: "file";
      size: number;
      mtime?: number;
      executable?: boolean;
      read(start: number, end: number): Uint8Array<ArrayBuffer>;
    };

export interface Layers {
  get(dir: string, name: string): Found | undefined;
  names(dir: string): string[];
  /** Names that were looked for in /usr/bin in vain. */
  missingPrograms: Set<string>;
  packages: PackageMounts;
}

const BIN = "/usr/bin";
const DIR: Found = { kind: "dir" };
const link = (target: string): Found => ({ kind: "link", target });
const PROGRAM: Found = { kind: "file", size: 0, executable: true, read: () => new Uint8Array() };

/** With the places where other clients keep skills and the user's files. */
const SKELETON: Record<string, Record<string, Found>> = {
  "/": { workspace: DIR, tmp: DIR, skills: DIR, packs: DIR, home: DIR, usr: DIR, mnt: DIR, bin: link(BIN) },
  "/home": { user: DIR },
  "/usr": { bin: DIR, local: link("/usr") },
  "/mnt": { data: link(WORKSPACE), "user-data": DIR, skills: DIR },
  "/mnt/user-data": { uploads: link(WORKSPACE), outputs: link(WORKSPACE) },
  "/mnt/skills": { public: link(SKILLS), user: link(SKILLS) },
  [HOME]: { ".claude": DIR, ".agents": DIR, ".codex": DIR },
  [`${HOME}/.claude`]: { skills: link(SKILLS) },
  [`${HOME}/.agents`]: { skills: link(SKILLS) },
  [`${HOME}/.codex`]: { skills: link(SKILLS) },
};

/** `onMissing` is told of a file that is not downloaded yet; the page then starts the command over. */
export function openLayers(
  { volumes, hidden }: Job,
  programs: ReadonlySet<string>,
  onMissing: (path: string) => void,
): Layers {
  const conversation = openVolume(volumes.conversation);
  const principal = openVolume(volumes.principal);
  const library = openVolume(volumes.library);
  const hiddenPaths = new Set(hidden);
  const missingPrograms = new Set<string>();
  const packages = new PackageMounts();

  const readersOf = (dir: string): VolumeReader[] => {
    const area = areaOf(dir);
    if (!area) return [];
    if (area.owner === "conversation") return [conversation];
    return isWithin(parentOf(HOME), dir) ? [principal] : [principal, library];
  };
  const found = (entry: VolumeEntry, reader: VolumeReader, path: string): Found | undefined => {
    if (entry.kind === "removed") return undefined;
    if (entry.kind !== "file") return entry;
    const { at } = entry;
    const read = (start: number, end: number) => {
      if (at !== undefined) return reader.read(at + start, at + end);
      onMissing(path);
      throw new Error(`${path} is not downloaded yet.`);
    };
    return { ...entry, read };
  };

  return {
    missingPrograms,
    packages,
    get(dir, name) {
      if (dir === BIN) {
        // Python itself looks here for files such as Modules and pyvenv.cfg.
        if (!programs.has(name) && /^[a-z0-9][\w+-]*$/.test(name)) missingPrograms.add(name);
        return programs.has(name) ? PROGRAM : undefined;
      }
      const path = joinPath(dir, name);
      if (hiddenPaths.has(path)) return undefined;
      for (const reader of readersOf(dir)) {
        const entry = reader.get(dir, name);
        if (entry) return found(entry, reader, path);
      }
      const fixed = SKELETON[dir];
      return fixed && Object.hasOwn(fixed, name) ? fixed[name] : packages.get(dir, name, path);
    },
    names: (dir) =>
      dir === BIN
        ? [...programs]
        : [
            ...Object.keys(SKELETON[dir] ?? {}),
            ...readersOf(dir).flatMap((reader) => reader.names(dir)),
            ...packages.names(dir),
          ],
  };
}

/** Packages, mounted read-only. Those that share a folder are merged, and the last one mounted wins. */
import { isWithin } from "../../../src/files/paths.ts";
import type { UnpackedPackage } from "../../../src/sandbox/protocol.ts";
import type { VolumeReader } from "../../../src/sandbox/volume.ts";
import type { Found } from "./layers.ts";
import { openVolume } from "./open-volume.ts";

export class PackageMounts {
  #mounts: { at: string; id: string; top: string[]; reader: VolumeReader }[] = [];

  /** Puts `unpacked` in the place of what was mounted at `at` under the same `id`. */
  set(at: string, id: string, unpacked: UnpackedPackage | undefined): void {
    this.#mounts = this.#mounts.filter((mount) => mount.at !== at || mount.id !== id);
    if (unpacked) this.#mounts.unshift({ at, id, top: unpacked.top, reader: openVolume(unpacked, true) });
  }

  get(dir: string, name: string, path: string): Found | undefined {
    for (const { at, top, reader } of this.#mounts) {
      if (isWithin(path, at)) return { kind: "dir" };
      if (!isWithin(at, dir) || !top.includes(path.slice(at.length + 1).split("/", 1)[0] as string)) continue;
      const entry = reader.get(dir.slice(at.length) || "/", name);
      if (entry?.kind === "dir") return entry;
      if (entry?.kind !== "file") continue;
      const { at: offset = 0 } = entry;
      return { ...entry, read: (start, end) => reader.read(offset + start, offset + end) };
    }
    return undefined;
  }

  names(dir: string): string[] {
    return this.#mounts.flatMap(({ at, top, reader }) => {
      if (at === dir) return top;
      if (dir === "/" || isWithin(dir, at)) return at.slice(dir.length).split("/").find(Boolean) ?? [];
      const inner = dir.slice(at.length);
      return isWithin(at, dir) && top.includes(inner.split("/")[1] as string) ? reader.names(inner) : [];
    });
  }
}

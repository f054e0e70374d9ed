/** Packages, mounted read-only. Those that share a folder are merged, and the last one mounted wins. */
import { isWithin } from "../../../src/files/paths.ts";
import type { UnpackedPackage } from "../../../src/sandbox/protocol.ts";
import { VolumeReader } from "../../../src/sandbox/volume.ts";
import type { Found } from "./layers.ts";

/** Each read of a Blob is a round trip to another process, and a package's files are read in runs. */
const BLOCK_BYTES = 2 * 1024 * 1024;

function openPackage({ blob, pages }: UnpackedPackage): VolumeReader {
  const read = (start: number, end: number) =>
    new Uint8Array(new FileReaderSync().readAsArrayBuffer(blob.slice(start, end)));
  const blocks: Uint8Array<ArrayBuffer>[] = [];
  return new VolumeReader(pages, (start, end) => {
    const index = Math.floor(start / BLOCK_BYTES);
    const from = index * BLOCK_BYTES;
    if (end > from + BLOCK_BYTES) return read(start, end);
    blocks[index] ??= read(from, from + BLOCK_BYTES);
    return blocks[index].subarray(start - from, end - from);
  });
}

export class PackageMounts {
  #mounts: { at: string; id: string; top: string[]; reader: VolumeReader }[] = [];

  /** Puts `unpacked` in the place of what was mounted at `at` under the same `id`. */
  set(at: string, id: string, unpacked: UnpackedPackage | undefined): void {
    this.#mounts = this.#mounts.filter((mount) => mount.at !== at || mount.id !== id);
    if (unpacked) this.#mounts.unshift({ at, id, top: unpacked.top, reader: openPackage(unpacked) });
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

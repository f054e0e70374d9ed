/** Turns wheels into files that a worker can mount, with their bytecode. */
import { pyodideVersion } from "virtual:shipped-packages";
import { SkilltabError } from "../../../core/errors.ts";
import type { Limits } from "../../../core/limits.ts";
import type { PythonPackage, UnpackedPackage } from "../../protocol.ts";
import type { PackageAccess } from "../access.ts";
import type { PackageContent } from "../cache.ts";
import type { Wheel } from "./catalogue.ts";
import { runCleanPython, type Workers } from "./clean-python.ts";

/** A script imports most of a small package, so waiting for its bytecode costs little. Of a large one it does not. */
const AWAITED_BYTES = 2 * 1024 * 1024;
const OUT_OF_REACH = /^package-(offline|not-found|download-failed)$/;
/** Where the wheel's METADATA is kept too, for the resolver. */
const metadataId = ({ sha256 }: Wheel) => `${sha256}.metadata`;
const bytecodeId = ({ sha256 }: Wheel) => `${sha256}.bytecode-${pyodideVersion}`;
const labelOf = ({ name, version }: Wheel) => `${name} ${version}`;

/** Pyodide's distribution did not serve a file. */
export class DistributionError extends SkilltabError {}

async function unzip(archive: Uint8Array<ArrayBuffer>, limits: Limits): Promise<PackageContent> {
  const { listZip } = await import("../../../files/archives/zip.ts");
  return [...(await listZip(new Blob([archive]), limits))].flatMap(([path, item]) =>
    item.kind === "file" ? [[path.replace(/^[^/]+\.data\/(pure|plat)lib\//, ""), item.bytes] as const] : [],
  );
}

async function loadFiles(wheel: Wheel, access: PackageAccess): Promise<UnpackedPackage> {
  const { url, sha256: hash, size } = wheel;
  const unpack = async (archive: Uint8Array<ArrayBuffer>) => {
    const content = [...(await unzip(archive, access.limits))];
    const metadata = content.filter(([path]) => /^[^/]+\.dist-info\/METADATA$/.test(path));
    await access.cache.put(metadataId(wheel), metadata);
    return content;
  };
  try {
    return await access.cache.load(
      { label: labelOf(wheel), url, algorithm: "SHA-256", hash, size },
      unpack,
      access,
    );
  } catch (error) {
    if (wheel.source === "pyodide" && error instanceof SkilltabError && OUT_OF_REACH.test(error.code))
      throw new DistributionError(error.code, error.message);
    throw error;
  }
}

export async function readMetadata(wheel: Wheel, access: PackageAccess): Promise<string> {
  await loadFiles(wheel, access);
  const kept = await access.cache.get(metadataId(wheel));
  return (await kept?.blob.slice(0, kept.pages[0]?.start).text()) ?? "";
}

export class Wheels {
  readonly #workers: Workers;
  /** By hash: compiled, being compiled, or failed. */
  readonly #tried = new Set<string>();
  #background: Promise<void> = Promise.resolve();

  constructor(workers: Workers) {
    this.#workers = workers;
  }

  async load(wheels: readonly Wheel[], access: PackageAccess): Promise<PythonPackage[]> {
    const loaded = await Promise.all(
      wheels.map(async (wheel) => {
        const [files, bytecode] = await Promise.all([
          loadFiles(wheel, access),
          access.cache.get(bytecodeId(wheel)),
        ]);
        const { name, version, isLibrary } = wheel;
        return [wheel, { name, version, isLibrary, files, bytecode } as PythonPackage] as const;
      }),
    );
    const fresh = loaded.filter(
      ([{ sha256, isLibrary }, { bytecode }]) => !bytecode && !isLibrary && !this.#tried.has(sha256),
    );
    for (const [{ sha256 }] of fresh) this.#tried.add(sha256);
    const small = fresh.filter(([, { files }]) => files.blob.size <= AWAITED_BYTES);
    const report = (fraction: number) => {
      for (const [wheel] of small) access.onProgress?.({ package: labelOf(wheel), phase: "load", fraction });
    };
    report(0);
    if (small.length > 0) await this.#compile(small, access);
    report(1);
    for (const large of fresh.filter((each) => !small.includes(each)))
      this.#background = this.#background.then(() => this.#compile([large], access));
    return loaded.map(([, loadedPackage]) => loadedPackage);
  }

  /** Never rejects: without bytecode a package only imports slower. */
  async #compile(batch: (readonly [Wheel, PythonPackage])[], { cache }: PackageAccess): Promise<void> {
    const signal = this.#workers.lifetime;
    try {
      for (const [wheel, loaded] of batch) {
        // One worker each, so that no package's file can be compiled into another's bytecode.
        const { changes } = await runCleanPython(this.#workers, {
          module: "compiler",
          packages: [loaded],
          signal,
        });
        const content = [...changes].flatMap(([path, change]) =>
          change.kind === "file" ? [[path.slice("/tmp/".length), change.data] as const] : [],
        );
        loaded.bytecode = await cache.put(bytecodeId(wheel), content);
      }
    } catch (error) {
      if (!signal.aborted) console.warn("Skilltab could not keep a package's bytecode.", error);
    }
  }
}

/** Python packages, on the page's side. Loaded when a script first misses a module. */
import type { Store } from "../../../storage/store.ts";
import type { PythonAnswer } from "../../protocol.ts";
import type { PackageAccess } from "../access.ts";
import { type Catalogue, loadCatalogue, type PythonSources } from "./catalogue.ts";
import type { Workers } from "./clean-python.ts";
import { Installer, question } from "./installer.ts";
import { emptyRecord, type InstallRecord, recordKey } from "./record.ts";
import { Wheels } from "./wheels.ts";

export class PythonPackages {
  readonly #store: Store;
  readonly #workers: Workers;
  readonly #wheels: Wheels;
  /** By the settings that it was read with. */
  readonly #catalogues = new Map<string, Catalogue>();

  constructor(store: Store, workers: Workers) {
    this.#store = store;
    this.#workers = workers;
    this.#wheels = new Wheels(workers);
  }

  /** `asked` comes from skill code. A conversation's questions must come one at a time. */
  async answer(
    asked: string,
    conversationId: string,
    sources: PythonSources,
    access: PackageAccess,
  ): Promise<PythonAnswer> {
    const parsed = question.parse(JSON.parse(asked));
    const key = recordKey(conversationId, access.principal);
    const sharedKey = recordKey(conversationId, { kind: "conversation", id: conversationId });
    const read = async (from: string) =>
      structuredClone(await this.#store.get<InstallRecord>(from)) ?? emptyRecord();
    const own = await read(key);
    const before = JSON.stringify(own);
    const installer = new Installer({
      own,
      shared: key === sharedKey ? own : await read(sharedKey),
      access,
      index: sources.pypiIndex ?? "https://pypi.org/simple/",
      wheels: this.#wheels,
      workers: this.#workers,
      catalogue: () => this.#catalogue(sources, access),
    });
    const answer = await installer.answer(parsed);
    access.signal.throwIfAborted();
    if (JSON.stringify(own) !== before) await this.#store.write({ put: [{ key, value: own }] });
    return answer;
  }

  async #catalogue(sources: PythonSources, access: PackageAccess): Promise<Catalogue> {
    const key = `${sources.pyodideLockFile} ${sources.pyodidePackages}`;
    const catalogue = this.#catalogues.get(key) ?? (await loadCatalogue(sources, access));
    this.#catalogues.set(key, catalogue);
    return catalogue;
  }
}

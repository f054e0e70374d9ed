import { SkilltabError } from "../core/errors.ts";
import type { FileData } from "../core/files.ts";
import type { Limits } from "../core/limits.ts";
import { Queue } from "../core/queue.ts";
import type { Diagnostic, MountSource, Mounts, Skill } from "../core/skill.ts";
import { type OnProgress, portablePath, readAll } from "../files/archives/listing.ts";
import { toDiagnostic } from "../files/archives/refusal.ts";
import { realPath } from "../files/archives/tree.ts";
import { sha256, sliceFile } from "../files/contents.ts";
import { isWithin, joinPath, resolvePath } from "../files/paths.ts";
import type { Store } from "../storage/store.ts";
import { type Arrival, admit } from "./admission.ts";
import { buildCatalogue, type Catalogue, type Layout, layOut, type Member } from "./catalogue.ts";
import { HostedFolder } from "./hosted.ts";
import { normalText, type Pack, type PackFiles, warning } from "./pack.ts";
import { Shelf } from "./shelf.ts";
import {
  fromHost,
  isHosted,
  type Publisher,
  readPublished,
  readSource,
  type SkillSource,
  type SourceReading,
} from "./sources.ts";
import { changedFiles, type SkillUpdate } from "./update.ts";

export interface InstallOptions {
  signal?: AbortSignal;
  /** Counts files, or a tar's bytes. */
  onProgress?: OnProgress;
  /** Shown what would be replaced, before it is. Resolve to false to keep the installed version. */
  review?(update: SkillUpdate): boolean | Promise<boolean>;
  /** False for what the host passes at each start: it is trusted, and not stored. */
  persist?: boolean;
  /** The files are a skill of this MCP server. Stored or not, its code asks before it runs. */
  publisher?: Publisher;
}

export interface InstallResult {
  /** The source's skills as the library now has them, also those that it had already. */
  installed: Skill[];
  diagnostics: Diagnostic[];
}

type Files = PackFiles & { hosted?: HostedFolder };
type Reading = SourceReading & Pick<Files, "hosted">;

/** The library at one moment, with what has been worked out from it so far. */
interface State {
  packs: Pack[];
  catalogue: Catalogue;
  layout?: Layout;
  mounts?: Promise<Mounts>;
}

const versionOf = ({ id, digest, stored }: Pack): string => `${id}/${digest}/${stored}`;
const summaryOf = (packs: Pack[]): string =>
  packs
    .map((pack) => `${versionOf(pack)} ${pack.origin} ${pack.skills.map(({ id }) => id)}`)
    .sort()
    .join();

/** The skills of one agent. Changes are applied one at a time, each whole or not at all. */
export class SkillLibrary implements MountSource {
  readonly #shelf: Shelf;
  readonly #limits: Limits;
  readonly #changes = new Queue();
  readonly #listeners = new Set<() => void>();
  readonly #life = new AbortController();
  /** By `versionOf`. Those of a stored pack load on first use. */
  readonly #files = new Map<string, Files>();
  #disabled: ReadonlySet<string>;
  #state: State;

  private constructor(shelf: Shelf, limits: Limits, packs: Pack[], disabled: Set<string>) {
    this.#disabled = disabled;
    this.#shelf = shelf;
    this.#limits = limits;
    this.#state = { packs, catalogue: buildCatalogue(packs, this.#disabled) };
  }

  static async open({ store, limits }: { store: Store; limits: Limits }): Promise<SkillLibrary> {
    const shelf = new Shelf(store);
    const library = new SkillLibrary(
      shelf,
      limits,
      ...(await Promise.all([shelf.packs(), shelf.disabled()])),
    );
    // If this fails, the next change catches up, and reports it.
    store.watch("skills/", () => void Promise.allSettled([library.#changes.run(() => library.#refresh())]));
    return library;
  }

  /** Bad content gives diagnostics. Rejects only when aborted, or when storage or the worker fails. */
  async install(source: SkillSource, options: InstallOptions = {}): Promise<InstallResult> {
    const { onProgress, persist = true, publisher } = options;
    const signal = this.#signal(options.signal);
    const reading: Promise<Reading[]> = publisher
      ? readPublished(source as Record<string, FileData>, publisher, { limits: this.#limits, signal })
      : this.#read(source, persist, signal, onProgress);
    // Sources are read side by side but admitted in the order asked, so that names never depend on timing.
    reading.catch(() => {});
    return this.#changes.run(async () => {
      const result: InstallResult = { installed: [], diagnostics: [] };
      for (const { content, diagnostics, hosted, fromUrl, source: label } of await reading) {
        signal.throwIfAborted();
        result.diagnostics = result.diagnostics.concat(diagnostics);
        if (!content) continue;
        const { entries, blobs, ...rest } = content;
        const origin = hosted ? "bundled" : publisher || (fromUrl && persist) ? "url" : "installed";
        const arrival: Arrival = { ...rest, origin, source: label, stored: persist && !hosted };
        if (publisher && this.#wouldDisplace(arrival)) {
          const message = `${publisher.uri} was left out, since the library has that skill already.`;
          result.diagnostics.push(warning("name-clash", message));
          continue;
        }
        const added = await this.#add(arrival, { entries, blobs, hosted }, options.review);
        result.installed = result.installed.concat(added.installed);
        result.diagnostics = result.diagnostics.concat(added.diagnostics);
      }
      return result;
    });
  }

  /** Sorted by name. */
  async list(): Promise<Skill[]> {
    return Array.from(this.#state.catalogue.values(), ({ skill }) => skill);
  }

  async get(name: string): Promise<Skill | undefined> {
    return this.#state.catalogue.get(name)?.skill;
  }

  /** A skill that is bundled or passed by the host is back at the next start. */
  remove(name: string): Promise<void> {
    return this.#changes.run(async () => {
      const ids = new Set([this.#member(name).skill.id]);
      await this.#refresh();
      await this.#replace(ids);
    });
  }

  setEnabled(name: string, enabled: boolean): Promise<void> {
    return this.#changes.run(async () => {
      await this.#shelf.setEnabled(this.#member(name).skill.id, enabled);
      await this.#refresh();
    });
  }

  /** SKILL.md without its front matter. */
  async body(name: string, signal?: AbortSignal): Promise<string> {
    const member = this.#member(name);
    const blob = await this.#readFile(member, member.inPack.mainFile, signal);
    if (!blob)
      throw new SkilltabError("no-such-skill", `${name} was changed or removed in another tab. Try again.`);
    return normalText(await blob.text())
      .slice(member.inPack.bodyStart)
      .replace(/^\n+/, "");
  }

  /** `path` is relative to the skill and may lead anywhere in its pack. Undefined if no file is there. */
  async read(name: string, path: string, signal?: AbortSignal): Promise<Blob | undefined> {
    return this.#readFile(this.#member(name), path, signal);
  }

  mounts(): Promise<Mounts> {
    const state = this.#state;
    state.mounts ??= this.#mount(state).catch((error) => {
      state.mounts = undefined;
      throw error;
    });
    return state.mounts;
  }

  async download(path: string, signal?: AbortSignal): Promise<void> {
    const state = this.#state;
    const { skills } = await this.mounts();
    const [, name = "", rest = ""] = /^\/skills\/([^/]+)(.*)$/s.exec(resolvePath("/", path)) ?? [];
    const real = resolvePath("/", skills.has(name) ? skills.get(name)?.realDir + rest : path);
    for (const [pack, root] of state.layout?.roots ?? []) {
      const files = this.#files.get(versionOf(pack));
      if (!files?.hosted || !isWithin(root, real)) continue;
      const inPack = real.slice(root.length + 1);
      const around = pack.folders.findLast((folder) => folder === "" || isWithin(folder, inPack)) ?? inPack;
      const paths = [...files.entries.keys()].filter((file) => around === "" || isWithin(around, file));
      await readAll(paths, (file) => this.#fetch(files, file, signal));
    }
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Stops imports and downloads. The store stays open: it is the caller's. */
  dispose(): void {
    this.#life.abort(new SkilltabError("disposed", "This agent was disposed. Create a new one."));
    this.#listeners.clear();
    this.#files.clear();
  }

  /** The user never chose a server's skill, so it must not take the place of one that they or the host did. */
  #wouldDisplace({ digest, source, skills }: Arrival): boolean {
    const { packs, catalogue } = this.#state;
    return (
      packs.some((pack) => pack.digest === digest && pack.source !== source) ||
      skills.some(({ name }) => catalogue.get(name)?.pack.origin === "bundled")
    );
  }

  #signal(signal?: AbortSignal): AbortSignal {
    return signal ? AbortSignal.any([signal, this.#life.signal]) : this.#life.signal;
  }

  #member(name: string): Member {
    const member = this.#state.catalogue.get(name);
    if (!member)
      throw new SkilltabError("no-such-skill", `There is no skill called ${JSON.stringify(name)}.`);
    return member;
  }

  async #read(
    given: SkillSource,
    persist: boolean,
    signal: AbortSignal,
    onProgress?: OnProgress,
  ): Promise<Reading[]> {
    try {
      const source = persist ? given : fromHost(given);
      if (isHosted(source)) return [await HostedFolder.open(source.hosted, this.#limits, signal)];
      return await readSource(source, { limits: this.#limits, signal, onProgress });
    } catch (error) {
      return [{ diagnostics: [toDiagnostic(error)] }];
    }
  }

  async #add(arrival: Arrival, files: Files, review: InstallOptions["review"]): Promise<InstallResult> {
    if (arrival.stored) await this.#refresh();
    const { skills, unchanged, notices, outdated } = admit(arrival, this.#state.packs, this.#state.catalogue);
    const ids = new Set(skills.map(({ id }) => id));
    for (const pack of review ? outdated : []) {
      const before = this.#files.get(versionOf(pack)) ?? (await this.#shelf.files(pack));
      const names = pack.skills.filter(({ id }) => ids.has(id)).map(({ name }) => name);
      if (before && !(await review?.({ skills: names, files: changedFiles(before, files) }))) {
        return {
          installed: [],
          diagnostics: [warning("update-declined", `The installed version of ${names.join(", ")} was kept.`)],
        };
      }
    }
    if (!unchanged) {
      const id = (await sha256([...ids].sort().join())).slice(0, 12);
      const folders = skills.map(({ path }) => path).sort();
      await this.#replace(ids, { pack: { ...arrival, id, skills, folders }, files });
    }
    return { installed: (await this.list()).filter(({ id }) => ids.has(id)), diagnostics: notices };
  }

  /** Takes skills out of their packs, and adds a pack. One that is not stored only hides stored skills. */
  async #replace(ids: ReadonlySet<string>, added?: { pack: Pack; files: Files }): Promise<void> {
    const isStored = added?.pack.stored ?? true;
    const reduced: Pack[] = [];
    const packs = this.#state.packs.flatMap((pack) => {
      const skills = pack.skills.filter(({ id }) => !ids.has(id));
      if (skills.length === pack.skills.length || (pack.stored && !isStored)) return pack;
      if (pack.stored) reduced.push({ ...pack, skills });
      return skills.length > 0 ? { ...pack, skills } : [];
    });
    await this.#shelf.write(reduced, isStored ? added : undefined);
    // A stored pack is read back from the store, whose copy may lie on disk.
    if (added && !isStored) this.#files.set(versionOf(added.pack), added.files);
    this.#become(added ? [added.pack, ...packs] : packs);
  }

  /** Catches up with what other tabs have stored. */
  async #refresh(): Promise<void> {
    const { packs } = this.#state;
    const [stored, disabled] = await Promise.all([this.#shelf.packs(), this.#shelf.disabled()]);
    const current = [...packs.filter((pack) => !pack.stored), ...stored];
    const switched = String([...disabled]) !== String([...this.#disabled]);
    this.#disabled = disabled;
    if (switched || summaryOf(current) !== summaryOf(packs)) this.#become(current);
  }

  #become(packs: Pack[]): void {
    this.#state = { packs, catalogue: buildCatalogue(packs, this.#disabled) };
    const versions = new Set(packs.map(versionOf));
    for (const version of this.#files.keys()) if (!versions.has(version)) this.#files.delete(version);
    // A listener that throws must not fail a change that is already saved.
    for (const listener of this.#listeners) queueMicrotask(listener);
  }

  async #filesOf(pack: Pack): Promise<Files | undefined> {
    this.#life.signal.throwIfAborted();
    const files = this.#files.get(versionOf(pack)) ?? (await this.#shelf.files(pack));
    if (files) this.#files.set(versionOf(pack), files);
    else await this.#changes.run(() => this.#refresh());
    return files;
  }

  async #mount(state: State): Promise<Mounts> {
    const files = new Map<Pack, Files>();
    await readAll(state.packs, async (pack) => {
      const found = await this.#filesOf(pack);
      if (found) files.set(pack, found);
    });
    if (state !== this.#state) return this.mounts();
    state.layout ??= layOut(state.catalogue, files);
    const { skills, entries } = state.layout;
    return { skills, entries, blobs: new Map([...files.values()].flatMap(({ blobs }) => [...blobs])) };
  }

  async #fetch({ hosted, entries, blobs }: Files, path: string, signal?: AbortSignal): Promise<void> {
    const entry = entries.get(path);
    if (!hosted || entry?.kind !== "file" || blobs.has(entry.blob)) return;
    await hosted.fetch(path, entry, this.#signal(signal));
    this.#state.mounts = undefined;
  }

  async #readFile({ pack, inPack }: Member, path: string, signal?: AbortSignal): Promise<Blob | undefined> {
    const files = await this.#filesOf(pack);
    const real =
      files && !path.startsWith("/") && realPath(files.entries, joinPath(inPack.path, portablePath(path)));
    if (!files || typeof real !== "object") return undefined;
    const entry = files.entries.get(real.path);
    if (entry?.kind !== "file") return undefined;
    await this.#fetch(files, real.path, signal);
    const blob = files.blobs.get(entry.blob);
    return blob && sliceFile(entry, blob);
  }
}

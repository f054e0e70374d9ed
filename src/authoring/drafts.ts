import { SkilltabError } from "../core/errors.ts";
import type { FileData, StoredFile } from "../core/files.ts";
import type { Limits } from "../core/limits.ts";
import { Queue } from "../core/queue.ts";
import type { Skill } from "../core/skill.ts";
import { Listing, sizeOf } from "../files/archives/listing.ts";
import { toTree } from "../files/archives/tree.ts";
import { bundleFiles, sliceFile, toBytes } from "../files/contents.ts";
import { isWithin } from "../files/paths.ts";
import type { SkillLibrary } from "../skills/library.ts";
import { parseSkillMd } from "../skills/skill-md.ts";
import { changedFiles } from "../skills/update.ts";
import type { Store, StoredRecord } from "../storage/store.ts";
import { exportSkill } from "./export.ts";
import type { lintFiles } from "./lint/index.ts";
import type { Draft, DraftInfo, DraftVersion, Saved } from "./studio-types.ts";

const MAIN = "SKILL.md";
const HEADS = "draft/head/";
const versionsOf = (id: string) => `draft/version/${id}/`;
/** What its installed skill has as `source`. */
const labelOf = (id: string) => `Draft ${id}`;

type Files = Map<string, StoredFile>;
type Version = DraftVersion & { files: Files };

interface Head {
  id: string;
  name: string;
  updatedAt: number;
  files: Files;
  /** The number of the latest version. */
  latest: number;
  skillId?: string;
}

interface Setup {
  store: Store;
  library: SkillLibrary;
  limits: Limits;
  lint: typeof lintFiles;
}

const blobsOf = (files: Files) => [...new Set(Array.from(files.values(), ({ blob }) => blob))];
const recordOf = (key: string, value: Head | Version): StoredRecord => ({
  key,
  value,
  blobs: blobsOf(value.files),
});
const isSame = (a: Files, b: Files) =>
  a.size === b.size && [...a].every(([path, { hash }]) => b.get(path)?.hash === hash);
const noSuchFile = (path: string) => new SkilltabError("no-such-file", `The draft has no file ${path}.`);

/** Drafts and their versions. Each change starts from the store, so that two tabs can edit different files. */
export class DraftShelf {
  readonly #setup: Setup;
  readonly #changes = new Queue();
  readonly #listeners = new Set<() => void>();

  constructor(setup: Setup) {
    this.#setup = setup;
    setup.store.watch("draft/", () => this.#announce());
  }

  async create(name: string, files: Iterable<readonly [string, FileData]>): Promise<Draft> {
    const id = crypto.randomUUID().slice(0, 8);
    await this.#changes.run(async () => {
      const taken = [...(await this.#setup.library.list()), ...(await this.#heads())];
      if (taken.some((other) => other.name === name))
        throw new SkilltabError("name-taken", `A skill is already called ${name}. Choose another name.`);
      await this.#save(await this.#write({ id, name, updatedAt: 0, files: new Map(), latest: 0 }, files));
    });
    return this.open(id);
  }

  async open(id: string): Promise<Draft> {
    await this.#head(id);
    const withHead = <T>(job: (head: Head) => Promise<T>) =>
      this.#changes.run(async () => job(await this.#head(id)));
    const present = () => withHead(async ({ name, files }) => ({ name, files: await this.#contents(files) }));
    return {
      id,
      info: () => withHead((head) => this.#info(head)),
      list: () =>
        withHead(async ({ files }) =>
          Array.from(files, ([path, { size }]) => ({ path, size })).sort((a, b) =>
            a.path < b.path ? -1 : 1,
          ),
        ),
      read: (path) => withHead(async ({ files }) => toBytes(await this.#read(files, path))),
      write: (path, data) => withHead(async (head) => void (await this.#write(head, [[path, data]]))),
      remove: (path) => withHead((head) => this.#move(head, path)),
      move: (from, to) => withHead((head) => this.#move(head, from, to)),
      save: (note) => withHead((head) => this.#save(head, note)),
      versions: async () =>
        (await this.#setup.store.list<Version>(versionsOf(id)))
          .map(({ value: { files: _, ...version } }) => version)
          .sort((a, b) => b.number - a.number),
      diff: (from, to) =>
        withHead(async (head) => {
          const side = async (number?: number) => {
            const { files } = number === undefined ? head : await this.#version(id, number);
            return { entries: files, blobs: await this.#setup.store.blobs(blobsOf(files)) };
          };
          return changedFiles(await side(from), await side(to));
        }),
      restore: (number) =>
        withHead(async (head) => {
          const { files } = await this.#version(id, number);
          const kept = await this.#keepVersion(head, "Before a restore");
          const name = await this.#nameIn(await this.#read(files, MAIN), kept.name);
          return this.#save(await this.#put({ ...kept, name, files }), `Version ${number} restored`);
        }),
      lint: async (options = {}) =>
        this.#setup.lint((await present()).files, undefined, options, this.#setup.limits),
      export: (format) => present().then(({ name, files }) => exportSkill(name, files, format)),
    };
  }

  list(): Promise<DraftInfo[]> {
    return this.#changes.run(async () => {
      const infos = await Promise.all((await this.#heads()).map((head) => this.#info(head)));
      return infos.sort((a, b) => b.updatedAt - a.updatedAt);
    });
  }

  remove(id: string): Promise<void> {
    return this.#changes.run(async () => {
      await this.#head(id);
      await this.#uninstall(id, []);
      await this.#setup.store.write({ remove: [HEADS + id], removePrefix: [versionsOf(id)] });
      this.#announce();
    });
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #announce(): void {
    for (const listener of this.#listeners) queueMicrotask(listener);
  }

  async #heads(): Promise<Head[]> {
    return (await this.#setup.store.list<Head>(HEADS)).map(({ value }) => value);
  }

  async #head(id: string): Promise<Head> {
    const head = await this.#setup.store.get<Head>(HEADS + id);
    if (!head) throw new SkilltabError("no-such-draft", "This draft does not exist, or was deleted.");
    return head;
  }

  async #version(id: string, number: number): Promise<Version> {
    const version = await this.#setup.store.get<Version>(versionsOf(id) + number);
    if (!version) throw new SkilltabError("no-such-version", `The draft has no version ${number}.`);
    return version;
  }

  async #isUnsaved({ id, latest, files }: Head): Promise<boolean> {
    return latest === 0 || !isSame(files, (await this.#version(id, latest)).files);
  }

  async #info(head: Head): Promise<DraftInfo> {
    const { id, name, updatedAt, skillId } = head;
    const skill = (await this.#setup.library.list()).find((installed) => installed.id === skillId)?.name;
    return { id, name, updatedAt, skill, unsaved: await this.#isUnsaved(head) };
  }

  async #contents(files: Files): Promise<Map<string, Blob>> {
    const blobs = await this.#setup.store.blobs(blobsOf(files));
    return new Map(
      Array.from(files, ([path, file]) => [path, sliceFile(file, blobs.get(file.blob) as Blob)]),
    );
  }

  async #read(files: Files, path: string): Promise<Blob> {
    const file = files.get(path);
    if (!file) throw noSuchFile(path);
    return (await this.#contents(new Map([[path, file]]))).get(path) as Blob;
  }

  /** A SKILL.md that is half typed leaves the name as it was. */
  async #nameIn(main: FileData, earlier: string): Promise<string> {
    const bytes = await toBytes(main);
    try {
      return parseSkillMd(bytes, { path: MAIN, folder: earlier }, this.#setup.limits).fields.name;
    } catch {
      return earlier;
    }
  }

  /** Refuses what an import would refuse or change, so that an export comes back as it was. */
  #checkPaths(files: Iterable<readonly [string, number]>): void {
    const listing = new Listing(this.#setup.limits);
    for (const [path, size] of files) {
      if (listing.admit(path, size) !== path || (path !== MAIN && path.toUpperCase() === "SKILL.MD"))
        throw new SkilltabError(
          "bad-path",
          `${JSON.stringify(path)} cannot be a file of a skill. Use a path such as scripts/run.py.`,
        );
      listing.add(path, { kind: "file", bytes: new Uint8Array(), executable: false });
    }
    toTree(listing.items, this.#setup.limits);
  }

  async #put(head: Head, blobs?: Map<string, Blob>, ...more: StoredRecord[]): Promise<Head> {
    const value = { ...head, updatedAt: Date.now() };
    await this.#setup.store.write({ put: [recordOf(HEADS + head.id, value), ...more], blobs });
    this.#announce();
    return value;
  }

  async #write(head: Head, given: Iterable<readonly [string, FileData]>): Promise<Head> {
    const written = new Map(given);
    const sizes = new Map(Array.from(head.files, ([path, { size }]) => [path, size]));
    for (const [path, data] of written) sizes.set(path, sizeOf(data));
    this.#checkPaths(sizes);
    const { files, blobs } = await bundleFiles(written);
    const main = written.get(MAIN);
    const name = main === undefined ? head.name : await this.#nameIn(main, head.name);
    return this.#put({ ...head, name, files: new Map([...head.files, ...files]) }, blobs);
  }

  /** With no `to`, removes. */
  async #move(head: Head, from: string, to?: string): Promise<void> {
    if (from === MAIN) throw new SkilltabError("bad-path", "A skill cannot be without its SKILL.md.");
    if (![...head.files.keys()].some((path) => isWithin(from, path))) throw noSuchFile(from);
    const moved = [...head.files].flatMap(([path, file]) => {
      if (!isWithin(from, path)) return [[path, file] as const];
      return to === undefined ? [] : [[to + path.slice(from.length), file] as const];
    });
    if (to !== undefined && to !== from && [...head.files.keys()].some((path) => isWithin(to, path)))
      throw new SkilltabError("path-conflict", `${to} exists already.`);
    this.#checkPaths(moved.map(([path, { size }]) => [path, size]));
    await this.#put({ ...head, files: new Map(moved) });
  }

  async #keepVersion(head: Head, note?: string): Promise<Head> {
    if (!(await this.#isUnsaved(head))) return head;
    const number = head.latest + 1;
    const version: Version = { number, savedAt: Date.now(), files: head.files, ...(note && { note }) };
    return this.#put({ ...head, latest: number }, undefined, recordOf(versionsOf(head.id) + number, version));
  }

  async #uninstall(id: string, except: Skill[]): Promise<void> {
    const { library } = this.#setup;
    for (const skill of await library.list())
      if (skill.source === labelOf(id) && !except.some((kept) => kept.id === skill.id))
        await library.remove(skill.name);
  }

  async #save(unsaved: Head, note?: string): Promise<Saved> {
    const head = await this.#keepVersion(unsaved, note);
    const { files, ...version } = await this.#version(head.id, head.latest);
    // The library takes a folder of the same name, with a skill of the same name, for an update.
    const folder = `${labelOf(head.id)}/${head.name}/`;
    const source = Array.from(await this.#contents(files), ([path, blob]) => [
      folder + path,
      new File([blob], path),
    ]);
    const { installed, diagnostics } = await this.#setup.library.install(Object.fromEntries(source));
    const own = installed.find((skill) => skill.files.length === files.size);
    if (own) await this.#uninstall(head.id, installed);
    if (own && own.id !== head.skillId) await this.#put({ ...(await this.#head(head.id)), skillId: own.id });
    return {
      version,
      diagnostics: diagnostics
        .filter(({ code }) => code !== "skill-updated")
        .map((diagnostic) => ({ ...diagnostic, path: diagnostic.path?.replace(folder, "") })),
    };
  }
}

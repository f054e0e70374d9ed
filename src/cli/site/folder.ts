/** The output folder of `skilltab pack`. It replaces only what an earlier pack wrote there. */
import { constants, existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readdir, readFile, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { SkilltabError } from "../../core/errors.ts";
import { isClutter } from "../../files/archives/listing.ts";
import { isPlainPath } from "../../files/paths.ts";
import { filesIn, PAGE, SERVICE_WORKER } from "./seal.ts";

/** Lists the files that pack wrote. */
const RECORD = "skilltab-pack.json";
const DRAFT = ".skilltab-draft-";

export function isPackedSite(folder: string): boolean {
  return existsSync(join(folder, RECORD));
}

function foreign(message: string): SkilltabError {
  return new SkilltabError("out-not-ours", `${message} Nothing was changed. Choose a new or empty folder.`);
}

async function ownFiles(out: string): Promise<Set<string>> {
  const names = await readdir(out).catch((error) => {
    if (error.code === "ENOENT") return [];
    throw error.code === "ENOTDIR" ? foreign(`${out} is not a folder.`) : error;
  });
  if (names.every((name) => isClutter(name) || name.startsWith(DRAFT))) return new Set();
  try {
    const { files } = JSON.parse(await readFile(join(out, RECORD), "utf8"));
    if (files.every((path: string) => isPlainPath(path.replaceAll("\\", "/")))) return new Set(files);
  } catch {
    // No record, or not one of ours.
  }
  throw foreign(`${out} holds files that skilltab pack did not write.`);
}

/** A site is written beside the old one, which stays whole until `publish`. */
export class Draft {
  readonly dir: string;
  readonly out: string;
  readonly #old: Set<string>;

  private constructor(out: string, dir: string, old: Set<string>) {
    this.out = out;
    this.dir = dir;
    this.#old = old;
  }

  static async open(out: string): Promise<Draft> {
    const old = await ownFiles(out);
    await mkdir(out, { recursive: true });
    return new Draft(out, await mkdtemp(join(out, DRAFT)), old);
  }

  /** Where to write a file of the site. */
  async place(path: string): Promise<string> {
    if (!isPlainPath(path.replaceAll("\\", "/")))
      throw new SkilltabError("unsafe-path", `${JSON.stringify(path)} could lead outside the site.`);
    await mkdir(dirname(join(this.dir, path)), { recursive: true });
    return join(this.dir, path);
  }

  async write(path: string, data: string | Uint8Array): Promise<void> {
    await writeFile(await this.place(path), data);
  }

  async copy(path: string, from: string): Promise<void> {
    await copyFile(from, await this.place(path), constants.COPYFILE_FICLONE);
  }

  /** The file that the last pack wrote there, to save a download. */
  previous(path: string): string | undefined {
    return this.#old.has(path) && existsSync(join(this.out, path)) ? join(this.out, path) : undefined;
  }

  async publish(): Promise<void> {
    const { out } = this;
    const files = await filesIn(this.dir);
    const ours = new Set(
      [...this.#old].flatMap((path) => [...foldersOf(path), path].map((each) => each.toLowerCase())),
    );
    const taken = files.find((path) => !ours.has(path.toLowerCase()) && existsSync(join(out, path)));
    if (taken) throw foreign(`${join(out, taken)} is in the way, and skilltab pack did not write it.`);

    const record = (paths: Iterable<string>) =>
      writeFile(join(out, RECORD), JSON.stringify({ files: [...new Set(paths)] }, null, 1));
    await record([...this.#old, ...files]);
    const kept = new Set(files);
    for (const path of this.#old) {
      if (kept.has(path)) continue;
      await rm(join(out, path), { force: true });
      for (const folder of foldersOf(path)) await Promise.allSettled([rmdir(join(out, folder))]);
    }
    // Last, so that a visitor is not told of a release whose files are not there yet.
    const order = (path: string) => [PAGE, SERVICE_WORKER].indexOf(path);
    for (const path of files.toSorted((a, b) => order(a) - order(b))) {
      await mkdir(dirname(join(out, path)), { recursive: true });
      await rename(join(this.dir, path), join(out, path));
    }
    await record(files);
  }

  /** Also takes away an output folder that stayed empty. */
  async discard(): Promise<void> {
    await rm(this.dir, { recursive: true, force: true });
    await Promise.allSettled([rmdir(this.out)]);
  }
}

/** The innermost first. */
function foldersOf(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [] : [folder, ...foldersOf(folder)];
}

/** What tar and zip share: walking the files to pack, and putting unpacked ones in their place. */
import { isWithin, parentOf, resolvePath } from "../../../../src/files/paths.ts";
import { FsError, type Inode } from "../../fs/inode.ts";
import type { Write } from "../../process.ts";
import type { Call } from "./call.ts";
import { translate } from "./regex.ts";

export interface Member {
  name: string;
  kind: Inode["kind"];
  mode?: number;
  mtime?: Date;
  target?: string;
  /** Streams the content, so that the file quota stops an archive bomb. */
  copyTo(write: Write): Promise<unknown>;
}

/** A shell pattern in which `*` also matches slashes. */
function patternSource(pattern: string): string {
  return pattern.replace(/\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\\?./gsu, (part) => {
    if (part === "*") return ".*";
    if (part === "?") return ".";
    return /^\[./s.test(part)
      ? translate(part.replace("[!", "[^"), "basic")
      : translate(part.replace(/^\\(?=.)/s, ""), "fixed");
  });
}

export function matcher(patterns: string[], before = "^", after = "$"): (name: string) => boolean {
  const expressions = patterns.map((pattern) => new RegExp(before + patternSource(pattern) + after, "su"));
  return (name) => expressions.some((expression) => expression.test(name));
}

/** The file or folder at `path`, then all that it holds. */
export async function* walk(
  call: Call,
  name: string,
  path: string,
  rules: { followLinks: boolean; enters(name: string): boolean },
  ancestors: Inode[] = [],
): AsyncGenerator<[name: string, node: Inode]> {
  const node = call.shell.session.kernel.fs.find(path, rules.followLinks);
  if (!node) throw new FsError("ENOENT", name);
  if (ancestors.includes(node)) throw new FsError("ELOOP", name);
  yield [name, node];
  if (node.kind !== "dir" || !rules.enters(name)) return;
  for (const child of await call.files.readdir(path))
    yield* walk(call, `${name.replace(/\/$/, "")}/${child}`, `${path}/${child}`, rules, [...ancestors, node]);
}

/** The place for a member under `root`, a real path. Throws if its name or a link on the way leads outside. */
export function placeOf({ files }: Call, root: string, name: string): string {
  const path = resolvePath(root, `./${name}`);
  let existing = path === root ? root : parentOf(path);
  while (!files.find(existing)) existing = parentOf(existing);
  if (name.split("/").includes("..") || !isWithin(root, (files.find(existing) as Inode).path))
    throw new Error(`${name} would be unpacked outside ${root}`);
  return path;
}

export async function extract(call: Call, root: string, member: Member): Promise<void> {
  const { files } = call;
  const path = placeOf(call, root, member.name);
  await files.mkdir(member.kind === "dir" ? path : parentOf(path), { recursive: true });
  if (member.kind === "dir") return;
  // What is there may be a link, which must be replaced and not written through.
  await files.rm(path, { force: true });
  if (member.kind === "link") return files.symlink(member.target ?? "", path);
  await member.copyTo(files.openForWriting(path, false));
  if (member.mode) await files.chmod(path, member.mode & 0o777);
  if (member.mtime) await files.utimes(path, member.mtime, member.mtime);
}

export function sink(write: Write): WritableStream<Uint8Array> {
  return new WritableStream({ write: (chunk) => write(chunk) });
}

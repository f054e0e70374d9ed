/** Programs that copy and describe files. */
import { isWithin, nameOf, parentOf } from "../../../../src/files/paths.ts";
import { FsError, type Inode } from "../../fs/inode.ts";
import { encode } from "../bytes.ts";
import { onPath } from "../launch.ts";
import { formatFields } from "./c-format.ts";
import type { Call, Program } from "./call.ts";
import { secondsOf } from "./date.ts";
import { walk } from "./members.ts";
import { unescaped } from "./sed-script.ts";

const KINDS = { file: "regular file", dir: "directory", link: "symbolic link" };

export function modeText(kind: Inode["kind"], mode: number): string {
  const bits = [..."rwxrwxrwx"].map((letter, at) => (mode & (256 >> at) ? letter : "-")).join("");
  return { file: "-", dir: "d", link: "l" }[kind] + bits;
}

/** Where `cp` and `mv` put things. Unless `-t` names it, it is taken off the end of `operands`. */
function takeTarget(
  call: Call,
  { has, get, operands }: Pick<ReturnType<Call["options"]>, "has" | "get" | "operands">,
) {
  const target = get("t") ?? operands.pop();
  if (!target || operands.length === 0) throw new Error("missing file operand");
  const intoFolder = !has("T") && call.files.find(call.path(target))?.kind === "dir";
  if (!intoFolder && (operands.length > 1 || has("t")))
    throw new Error(`target '${target}' is not a directory`);
  return { target, intoFolder };
}

export const cp: Program = (call) => {
  const { files } = call;
  const { has, get, operands } = call.options(
    "r|R|recursive a|archive p|preserve f|force n|no-clobber u|update v|verbose L|dereference P T t|target-directory=",
  );
  const { target, intoFolder } = takeTarget(call, { has, get, operands });
  const isRecursive = has("r") || has("a");
  return call.each(operands, async (typed) => {
    const from = call.path(typed);
    const to = call.path(intoFolder ? `${target}/${nameOf(typed.replace(/\/+$/, ""))}` : target);
    if (from.startsWith("/dev/") || to.startsWith("/dev/")) return files.cp(from, to);
    const source = files.find(from);
    if (!source) throw new FsError("ENOENT", typed);
    if (source.kind === "dir" && !isRecursive)
      throw new Error(`-r not specified; omitting directory '${typed}'`);
    if (source.kind === "file" && target.endsWith("/") && !intoFolder) throw new FsError("ENOTDIR", target);
    if (isWithin(source.path, files.find(to)?.path ?? `${files.find(parentOf(to))?.path}/${nameOf(to)}`))
      throw new Error(`cannot copy '${typed}' into itself`);
    // A link that is named is followed, as a skill's folder may be one.
    for await (const [name, node] of walk(call, "", source.path, {
      followLinks: has("L"),
      enters: () => true,
    })) {
      const path = to + name;
      const existing = files.find(path);
      if (node.kind === "dir") await files.mkdir(path, { recursive: name !== "" || Boolean(existing) });
      else if (existing && !existing.borrowed && (has("n") || (has("u") && existing.mtime >= node.mtime)))
        continue;
      else if (node.kind === "link")
        await files.rm(path, { force: true }).then(() => files.symlink(node.target, path));
      else {
        await files.cp(node.path, path);
        if (has("p") || has("a")) await files.utimes(path, new Date(node.mtime), new Date(node.mtime));
      }
      if (has("v")) call.say(`'${typed}${name}' -> '${path}'`);
    }
  });
};

export const mv: Program = (call) => {
  const { files } = call;
  const { has, get, operands } = call.options(
    "f|force n|no-clobber u|update v|verbose T t|target-directory=",
  );
  const { target, intoFolder } = takeTarget(call, { has, get, operands });
  return call.each(operands, async (typed) => {
    const source = files.find(call.path(typed), false);
    if (!source) throw new FsError("ENOENT", typed);
    if (source.kind !== "dir" && target.endsWith("/") && !intoFolder) throw new FsError("ENOTDIR", target);
    const to = intoFolder ? `${target.replace(/\/$/, "")}/${source.name}` : target;
    const existing = files.find(call.path(to), false);
    if (existing && !existing.borrowed && (has("n") || (has("u") && existing.mtime >= source.mtime))) return;
    await files.mv(call.path(typed), call.path(to));
    if (has("v")) call.say(`renamed '${typed}' -> '${to}'`);
  });
};

export const ln: Program = (call) => {
  const { files } = call;
  const { has, operands } = call.options("s|symbolic f|force n|no-dereference T");
  if (operands.length === 0) throw new Error("missing file operand");
  const target = operands.length > 1 ? (operands.pop() as string) : ".";
  const intoFolder = !has("T") && files.find(call.path(target), !has("n"))?.kind === "dir";
  if (!intoFolder && operands.length > 1) throw new Error(`target '${target}' is not a directory`);
  return call.each(operands, async (typed) => {
    const path = call.path(intoFolder ? `${target}/${nameOf(typed.replace(/\/+$/, ""))}` : target);
    if (has("f") && path === call.path(typed)) throw new Error(`'${typed}' would replace itself`);
    if (has("f")) await files.rm(path, { force: true });
    await (has("s") ? files.symlink(typed, path) : files.link(call.path(typed), path));
  });
};

export const rm: Program = (call) => {
  const { files } = call;
  const { has, operands } = call.options("r|R|recursive f|force d|dir v|verbose");
  if (operands.length === 0 && has("f")) return 0;
  if (operands.length === 0) throw new Error("missing operand");
  return call.each(operands, async (typed) => {
    if (/(^|\/)\.\.?\/*$/.test(typed))
      throw new Error(`refusing to remove '.' or '..' directory: skipping '${typed}'`);
    const path = call.path(typed);
    const node = files.find(path, false);
    if (!node && has("f")) return;
    if (node?.kind === "dir" && !has("r") && !has("d")) throw new FsError("EISDIR", typed);
    await files.rm(path, { recursive: has("r") });
    if (has("v")) call.say(`removed ${node?.kind === "dir" ? "directory " : ""}'${typed}'`);
  });
};

/** `[[CC]YY]MMDDhhmm[.ss]` as a date that `date` reads. */
function stampAsDate(stamp: string): string {
  const [, century, year, month, day, hour, minute, second = "00"] =
    /^(?:(\d\d)?(\d\d))?(\d\d)(\d\d)(\d\d)(\d\d)(?:\.(\d\d))?$/.exec(stamp) ?? [];
  if (!month) throw new Error(`invalid date format '${stamp}'`);
  const fullYear = year ? (century ?? (year < "69" ? "20" : "19")) + year : new Date().getFullYear();
  return `${fullYear}-${month}-${day} ${hour}:${minute}:${second}`;
}

export const touch: Program = async (call) => {
  const { files } = call;
  const { has, get, operands } = call.options("c|no-create a m d|date= r|reference= t=");
  if (operands.length === 0) throw new Error("missing file operand");
  const moment = has("t") ? stampAsDate(get("t") ?? "") : get("d");
  let time = has("r") ? (await files.stat(call.path(get("r") ?? ""))).mtime : new Date();
  if (moment) time = new Date((await secondsOf(call, moment)) * 1000);
  return call.each(operands, async (typed) => {
    const path = call.path(typed);
    if (files.isDevice(path) || (has("c") && !files.find(path))) return;
    if (!files.find(path)) files.openForWriting(path, true);
    if (has("m") || !has("a")) await files.utimes(path, time, time);
  });
};

export const stat: Program = (call) => {
  const { has, get, operands } = call.options("c|format= printf= L|dereference");
  const format = has("printf")
    ? unescaped(get("printf") ?? "")
    : `${get("c") ?? "%n: %F, %s bytes, %A, %y"}\n`;
  return call.each(operands, (typed) => {
    const node = call.shell.session.kernel.fs.resolve(call.path(typed), has("L"));
    const { kind, size, permissions, mtime, id } = node;
    const seconds = Math.floor(mtime / 1000);
    const fields: Record<string, string | number> = {
      ...{
        n: typed,
        s: size,
        F: kind === "file" && size === 0 ? "regular empty file" : KINDS[kind],
        a: permissions.toString(8),
        A: modeText(kind, permissions),
      },
      ...{
        X: seconds,
        Y: seconds,
        Z: seconds,
        y: new Date(mtime).toISOString().replace("T", " ").replace("Z", "000000 +0000"),
      },
      ...{
        u: 1000,
        g: 1000,
        U: "user",
        G: "user",
        h: 1,
        d: 1,
        i: id,
        b: 2 * kilobytesOf(node),
        B: 512,
        N: `'${typed}'`,
      },
    };
    call.write(encode(formatFields(format, fields)));
  });
};

export const which: Program = (call) => {
  const { operands } = call.options("a");
  const paths = operands.flatMap((name) => onPath(call.shell, name) ?? []);
  return call.print(paths) || Number(paths.length < operands.length);
};

const BLOCK_KB = 4;

/** Counts whole blocks, as on a common disk. */
export const kilobytesOf = ({ kind, size }: Inode): number =>
  Math.ceil(size / 1024 / BLOCK_KB + Number(kind === "dir")) * BLOCK_KB;

export function humanSize(bytes: number): string {
  if (bytes < 1024) return String(bytes);
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 3);
  const size = bytes / 1024 ** power;
  return `${size <= 9.9 ? (Math.ceil(size * 10) / 10).toFixed(1) : Math.ceil(size)}${"KMG"[power - 1]}`;
}

export const du: Program = async (call) => {
  const { has, get, operands } = call.options(
    "s|summarize h|human-readable k m b|bytes a|all c|total d|max-depth=",
  );
  const { fs } = call.shell.session.kernel;
  const deepest = has("s") ? 0 : Number(get("d") ?? Number.POSITIVE_INFINITY);
  const report = (size: number, name: string) =>
    call.say(
      `${has("h") ? humanSize(has("b") ? size : size * 1024) : Math.ceil(size / (has("m") ? 1024 : 1))}\t${name}`,
    );
  const measure = (node: Inode, name: string, depth: number): number => {
    const isDir = node.kind === "dir";
    let size = has("b") ? node.size : kilobytesOf(node);
    for (const child of isDir ? fs.list(node) : [])
      size += measure(fs.child(node, child) as Inode, `${name.replace(/\/$/, "")}/${child}`, depth + 1);
    if (depth === 0 || (depth <= deepest && (isDir || has("a")))) report(size, name);
    return size;
  };
  let total = 0;
  const code = await call.each(operands.length > 0 ? operands : ["."], (typed) => {
    total += measure(fs.resolve(call.path(typed)), typed, 0);
  });
  if (has("c")) report(total, "total");
  return code;
};

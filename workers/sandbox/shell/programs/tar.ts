import { createTarDecoder, packTar, type TarEntry, type TarHeader } from "modern-tar";
import { splitLines } from "../bytes.ts";
import { type Options, parseOptions } from "../options.ts";
import type { Call, Program } from "./call.ts";
import { modeText } from "./file-tools.ts";
import { compress, streamOf } from "./gzip.ts";
import { extract, matcher, placeOf, sink, walk } from "./members.ts";

const SPEC = `c|create x|extract t|list f|file= z|gzip a|auto-compress v|verbose C|directory= O|to-stdout
  h|dereference T|files-from= exclude= strip-components= p|preserve-permissions m o|no-same-owner wildcards
  no-xattrs numeric-owner owner= group= sort= format= no-recursion`;
const TYPES = { file: "file", dir: "directory", link: "symlink" } as const;

function excluder({ values }: Options): (name: string) => boolean {
  const patterns = values("exclude").map((pattern) => pattern.replace(/\/$/, ""));
  return matcher(patterns, "(^|/)", "(/|$)");
}

async function create(call: Call, options: Options): Promise<number> {
  const { has, get, operands } = options;
  const archive = get("f") ?? "-";
  const listed = has("T") ? splitLines(call.text(get("T"))) : [];
  const isExcluded = excluder(options);
  const rules = {
    followLinks: has("h"),
    enters: (name: string) => !isExcluded(name) && !has("no-recursion"),
  };
  const entries: TarEntry[] = [];
  const itself = call.files.find(call.path(archive));
  if (operands.length + listed.length === 0) throw new Error("refusing to create an empty archive");
  for (const typed of [...operands, ...listed]) {
    const path = call.files.resolvePath(call.path(get("C") ?? "."), typed);
    for await (const [full, node] of walk(call, typed, path, rules)) {
      if (isExcluded(full) || node === itself) continue;
      const plain = full.replace(/^(.*\.\.)?(\/+|$)/, "") || ".";
      const name = node.kind === "dir" ? plain.replace(/\/?$/, "/") : plain;
      const body = node.kind === "file" ? call.files.read(node.path) : undefined;
      const { permissions: mode, target: linkname } = node;
      const header = { name, type: TYPES[node.kind], size: body?.length ?? 0, mode, linkname };
      entries.push({ header: { ...header, mtime: new Date(node.mtime) }, body });
      if (has("v") && archive !== "-") call.say(name);
    }
  }
  const bytes = await packTar(entries);
  call.output(archive)(has("z") || (has("a") && archive.endsWith("gz")) ? compress(bytes) : bytes);
  return 0;
}

function longLine({ name, type, mode = 0, size, mtime, uname, gname, uid, gid }: TarHeader): string {
  const bits = modeText(type === "directory" ? "dir" : type === "symlink" ? "link" : "file", mode);
  const time = mtime?.toISOString().slice(0, 16).replace("T", " ");
  return `${bits} ${uname || uid}/${gname || gid} ${String(size).padStart(9)} ${time} ${name}`;
}

async function read(call: Call, options: Options): Promise<number> {
  const { has, get, operands } = options;
  const root = await call.files.realpath(call.path(get("C") ?? "."));
  const isExcluded = excluder(options);
  const wanted = operands.map((typed) => ({
    typed,
    matches: matcher([typed.replace(/\/$/, "")], "^", "(/|$)"),
  }));
  const unmatched = new Set(wanted);
  const strip = (name = "") =>
    name
      .split("/")
      .slice(Number(get("strip-components") ?? 0))
      .join("/");
  const entries = streamOf(call.input(get("f")).take()).pipeThrough(createTarDecoder({ strict: true }));
  for await (const { header, body } of entries) {
    const { type, linkname } = header;
    const match = wanted.find(({ matches }) => matches(header.name));
    if (match) unmatched.delete(match);
    const chosen = (match || wanted.length === 0) && !isExcluded(header.name);
    if (chosen && (has("t") || (has("v") && !has("O"))))
      call.say(has("t") && has("v") ? longLine(header) : header.name);
    const name = strip(header.name);
    if (chosen && has("x") && has("O")) await body.pipeTo(sink(call.write));
    else if (chosen && has("x") && name) {
      await extract(call, root, {
        ...header,
        name,
        kind: type === "directory" ? "dir" : type === "symlink" ? "link" : "file",
        target: linkname,
        copyTo: async (write) =>
          type === "link"
            ? write(call.files.read(placeOf(call, root, strip(linkname))))
            : body.pipeTo(sink(write)),
      });
    }
    await body.cancel();
  }
  for (const { typed } of unmatched) call.warn(`${typed}: Not found in archive`);
  return unmatched.size > 0 ? 2 : 0;
}

export const tar: Program = (call) => {
  const [first = "", ...rest] = call.args;
  // In the old form, `tar cfz out.tgz dir`, the values follow all the letters.
  const letters = first.startsWith("-")
    ? [first]
    : [...first].flatMap((letter) => [`-${letter}`, ...("fCT".includes(letter) ? rest.splice(0, 1) : [])]);
  const options = parseOptions([...letters, ...rest], SPEC);
  if (options.values("C").length > 1) throw new Error("give -C only once here");
  const at = rest.findIndex((arg) => /^(-C|--directory)/.test(arg));
  if (
    options.has("c") &&
    at >= 0 &&
    parseOptions([...letters, ...rest.slice(0, at)], SPEC).operands.length > 0
  )
    throw new Error("give -C before the files here");
  if (options.has("c")) return create(call, options);
  if (options.has("x") || options.has("t")) return read(call, options);
  throw new Error("give one of -c, -x and -t");
};

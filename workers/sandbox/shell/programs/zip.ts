import {
  type Entry,
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
} from "@zip.js/zip.js/lib/zip-core-custom.js";
import { type Zippable, zipSync } from "fflate";
import { nameOf } from "../../../../src/files/paths.ts";
import type { Write } from "../../process.ts";
import { decode, encode, splitLines } from "../bytes.ts";
import { parseOptions } from "../options.ts";
import type { Call, Program } from "./call.ts";
import { extract, matcher, sink, walk } from "./members.ts";

const NOTHING_MATCHED = 11;
const NOTHING_TO_DO = 12;
const UNIX = 3;
/** What the format holds without its extensions. */
const MOST_MEMBERS = 65_535;
const [EARLIEST, LATEST] = [Date.UTC(1980, 0, 2), Date.UTC(2099, 0, 1)];

function entriesOf(call: Call, typed: string): Promise<Entry[]> {
  const reader = new Uint8ArrayReader(call.input(typed).take());
  return new ZipReader(reader, {
    useWebWorkers: false,
    checkCrc32: true,
    filenameValidation: "tolerant",
  }).getEntries();
}

/** `-x` and `-i` take every word up to the next option. */
function takePatterns(args: string[], option: RegExp): string[] {
  const start = args.findIndex((arg) => option.test(arg));
  if (start < 0) return [];
  const end = args.findIndex((arg, at) => at > start && arg.startsWith("-"));
  return [...args.splice(start, end < 0 ? args.length : end - start).slice(1), ...takePatterns(args, option)];
}

async function contentOf(entry: Entry): Promise<Uint8Array> {
  return entry.directory ? new Uint8Array() : entry.getData(new Uint8ArrayWriter());
}

export const zip: Program = async (call) => {
  const args = [...call.args];
  const isExcluded = matcher(takePatterns(args, /^(-x|--exclude)$/), "^(\\./)?");
  const included = takePatterns(args, /^(-i|--include)$/);
  const isIncluded = matcher(included.length > 0 ? included : ["*"]);
  const { has, operands } = parseOptions(
    args,
    "r|recurse-paths q|quiet j|junk-paths D y|symlinks d|delete u X T|test @ 0 1 2 3 4 5 6 7 8 9",
  );
  const [typed = "-", ...names] = operands;
  const archive = typed === "-" || nameOf(typed).includes(".") ? typed : `${typed}.zip`;
  if (has("@")) names.push(...splitLines(call.text()));
  const itself = call.files.find(call.path(archive));
  const members = new Map<string, { bytes: Uint8Array; unixMode?: number; lastModDate: Date }>();
  const report = (line: string) => has("q") || archive === "-" || call.say(line);
  const isDeleted = matcher(has("d") ? names : []);
  let changes = 0;

  for (const entry of itself ? await entriesOf(call, archive) : []) {
    const { filename, unixMode, lastModDate } = entry;
    if (!isDeleted(filename)) members.set(filename, { bytes: await contentOf(entry), unixMode, lastModDate });
    else {
      changes++;
      report(`deleting: ${filename}`);
    }
  }
  for (const start of has("d") ? [] : names) {
    if (!call.files.find(call.path(start))) {
      call.warn(`name not matched: ${start}`);
      continue;
    }
    const rules = { followLinks: !has("y"), enters: () => has("r") };
    for await (const [full, node] of walk(call, start, call.path(start), rules)) {
      const isDir = node.kind === "dir";
      const path = (isDir ? full.replace(/\/?$/, "/") : full).replace(/^(\.{0,2}\/)+/, "");
      if (!path || node === itself || (isDir && (has("D") || has("j")))) continue;
      if ([path, `./${path}`].some(isExcluded) || !isIncluded(path)) continue;
      const name = has("j") ? nameOf(path) : path;
      report(`${members.has(name) ? "updating" : "  adding"}: ${name}`);
      const bytes = node.kind === "file" ? call.files.read(node.path) : encode(node.target);
      members.set(name, { bytes, unixMode: node.mode, lastModDate: new Date(node.mtime) });
      changes++;
    }
  }
  // Reading the members has checked them.
  if (changes === 0 && itself && has("T")) return call.say(`test of ${archive} OK`);
  if (changes === 0) {
    call.warn(`Nothing to do! (${archive})`);
    return NOTHING_TO_DO;
  }
  if (members.size > MOST_MEMBERS) throw new Error(`an archive can hold ${MOST_MEMBERS} files here`);
  if (members.has("__proto__")) throw new Error("no member can be named __proto__ here");
  // With fflate, since zip.js sets up several streams for each member, which takes longer than packing a small one.
  const packed: Zippable = {};
  for (const [name, { bytes, unixMode, lastModDate }] of members) {
    const isDir = name.endsWith("/");
    // An EPUB or OpenDocument file must keep its first member as it is.
    const level = has("0") || name === "mimetype" || bytes.length === 0 ? 0 : 6;
    const attrs = ((unixMode ?? (isDir ? 0o40755 : 0o100644)) << 16) >>> 0;
    const mtime = Math.min(Math.max(lastModDate.getTime(), EARLIEST), LATEST);
    packed[name] = [bytes, { level, os: UNIX, attrs, mtime }];
  }
  call.output(archive)(zipSync(packed));
  return 0;
};

function listing(entries: Entry[]): string[] {
  const rows = entries.map(({ uncompressedSize, lastModDate, filename }) => {
    const time = lastModDate.toLocaleString("sv").slice(0, 16);
    return `${String(uncompressedSize).padStart(9)}  ${time}   ${filename}`;
  });
  const total = String(entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0));
  return [
    "  Length      Date    Time    Name",
    "---------  ---------- -----   ----",
    ...rows,
    "---------                     -------",
    `${total.padStart(9)}                     ${entries.length} file${entries.length === 1 ? "" : "s"}`,
  ];
}

export const unzip: Program = async (call) => {
  const args = [...call.args];
  const isExcluded = matcher(takePatterns(args, /^-x$/));
  const { has, get, operands } = parseOptions(args, "l|v t p|c q o n j u Z 1 d=");
  const [typed, ...patterns] = operands;
  if (!typed) throw new Error("name a zip file");
  const archive =
    !call.files.find(call.path(typed)) && call.files.find(call.path(`${typed}.zip`)) ? `${typed}.zip` : typed;
  const isWanted = matcher(patterns.length > 0 ? patterns : ["*"]);
  const all = await entriesOf(call, archive);
  const entries = all.filter(({ filename }) => isWanted(filename) && !isExcluded(filename));
  const report = (line: string) => has("q") || has("p") || call.say(line);
  const copy = async (entry: Entry, write: Write) => entry.directory || entry.getData(sink(write));
  const unmatched = patterns.filter((pattern) => !all.some(({ filename }) => matcher([pattern])(filename)));
  for (const pattern of unmatched) call.warn(`filename not matched: ${pattern}`);
  let code = unmatched.length > 0 ? NOTHING_MATCHED : 0;

  if (has("Z") || call.name === "zipinfo") return call.print(entries.map(({ filename }) => filename)) || code;
  report(`Archive:  ${archive}`);
  if (has("l")) return call.print(listing(entries)) || code;
  if (has("p") || has("t")) {
    for (const entry of entries) await copy(entry, has("p") ? call.write : () => {});
    if (has("t")) call.say(`No errors detected in compressed data of ${archive}.`);
    return code;
  }
  const folder = get("d") ?? ".";
  await call.files.mkdir(call.path(folder), { recursive: true });
  const root = await call.files.realpath(call.path(folder));
  for (const entry of entries) {
    const path = entry.filename.replaceAll("\\", "/");
    const name = has("j") ? nameOf(path) : path;
    const kind = path.endsWith("/") ? "dir" : entry.symlink ? "link" : "file";
    const existing = call.files.find(`${root}/${name}`);
    if (existing && !existing.borrowed && (kind === "dir" || !(has("o") || has("u")))) {
      if (kind === "dir" || has("n")) continue;
      call.warn(`${name} exists; give -o to replace it`);
      code = 1;
      continue;
    }
    const target = kind === "link" ? decode(await contentOf(entry)) : undefined;
    const { unixMode: mode, lastModDate: mtime } = entry;
    await extract(call, root, { name, kind, target, mode, mtime, copyTo: (write) => copy(entry, write) });
    const verb = kind === "dir" ? "creating" : entry.compressionMethod === 0 ? "extracting" : "inflating";
    report(`${verb.padStart(11)}: ${has("d") ? folder.replace(/\/?$/, "/") : ""}${name}`);
  }
  return code;
};

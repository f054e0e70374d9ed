import type { Inode } from "../../fs/inode.ts";
import type { Options } from "../options.ts";
import type { Call, Program } from "./call.ts";
import { humanSize, kilobytesOf, modeText } from "./file-tools.ts";
import { compareText, compareVersions } from "./sort.ts";

type Entry = { name: string; node: Inode };

const SPEC = `1 l a|all A|almost-all d|directory R|recursive r|reverse t S v U F|classify p h|human-readable
  L|dereference color group-directories-first`;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const HALF_YEAR_MS = 182.5 * 86_400_000;

const sizeOf = ({ kind, size, target }: Inode) => ({ file: size, dir: 4096, link: target.length })[kind];

function sorted(entries: Entry[], { all, has }: Options): Entry[] {
  const order = all.findLast(([name]) => "tSv".includes(name))?.[0];
  const compare = (a: Entry, b: Entry) =>
    (order === "t" ? b.node.mtime - a.node.mtime : order === "S" ? sizeOf(b.node) - sizeOf(a.node) : 0) ||
    (order === "v" ? compareVersions : compareText)(a.name, b.name);
  const rank = ({ node }: Entry) => Number(has("group-directories-first") && node.kind !== "dir");
  return entries.toSorted((a, b) => rank(a) - rank(b) || compare(a, b) * (has("r") ? -1 : 1));
}

function timeText(mtime: number): string {
  const time = new Date(mtime);
  const last =
    Math.abs(Date.now() - mtime) < HALF_YEAR_MS ? time.toTimeString().slice(0, 5) : ` ${time.getFullYear()}`;
  return `${MONTHS[time.getMonth()]} ${String(time.getDate()).padStart(2)} ${last}`;
}

function rows(entries: Entry[], { has }: Options): string[] {
  const marked = ({ name, node: { kind, permissions, target } }: Entry) => {
    if (kind === "link" && has("l")) return `${name} -> ${target}`;
    if (has("F")) return name + { dir: "/", link: "@", file: permissions & 0o100 ? "*" : "" }[kind];
    return has("p") && kind === "dir" ? `${name}/` : name;
  };
  if (!has("l")) return entries.map(marked);
  const sizes = entries.map(({ node }) => String(has("h") ? humanSize(sizeOf(node)) : sizeOf(node)));
  const width = sizes.reduce((most, { length }) => Math.max(most, length), 0);
  return entries.map((entry, at) => {
    const { kind, permissions, mtime } = entry.node;
    return `${modeText(kind, permissions)} 1 user user ${sizes[at]?.padStart(width)} ${timeText(mtime)} ${marked(entry)}`;
  });
}

function listFolder(call: Call, options: Options, { name, node }: Entry, heading: string | undefined): void {
  const { has } = options;
  const inside = call.files
    .entries(node.path)
    .filter((child) => has("a") || has("A") || !child.name.startsWith("."))
    .map((child) => ({ name: child.name, node: (has("L") && call.files.find(child.path)) || child }));
  const dots = has("a")
    ? [
        { name: ".", node },
        { name: "..", node: node.parent },
      ]
    : [];
  const entries = sorted([...dots, ...inside], options);
  if (heading !== undefined) call.say(`${heading}${name}:`);
  if (has("l")) {
    const total = entries.reduce((sum, entry) => sum + kilobytesOf(entry.node), 0);
    call.say(`total ${has("h") ? humanSize(total * 1024) : total}`);
  }
  call.print(rows(entries, options));
  for (const entry of has("R") ? sorted(inside, options) : [])
    if (call.files.find(`${node.path}/${entry.name}`, false)?.kind === "dir")
      listFolder(call, options, { ...entry, name: `${name.replace(/\/$/, "")}/${entry.name}` }, "\n");
}

export const ls: Program = (call) => {
  const options = call.options(SPEC);
  const { has, operands } = options;
  const files: Entry[] = [];
  const folders: Entry[] = [];
  let code = 0;
  for (const name of operands.length > 0 ? operands : ["."]) {
    const [itself, target] = [false, true].map((follow) => call.files.find(call.path(name), follow));
    // A link to a folder is followed, as a skill's folder may be one.
    const node = target && (has("L") || (target.kind === "dir" && !has("d"))) ? target : itself;
    if (node) (node.kind === "dir" && !has("d") ? folders : files).push({ name, node });
    else {
      call.warn(`cannot access '${name}': No such file or directory`);
      code = 2;
    }
  }
  call.print(rows(sorted(files, options), options));
  for (const [at, folder] of sorted(folders, options).entries()) {
    const gap = at + files.length > 0 ? "\n" : "";
    listFolder(call, options, folder, operands.length > 1 || has("R") ? gap : undefined);
  }
  return code;
};

import { nameOf, parentOf } from "../../../../src/files/paths.ts";
import type { Inode } from "../../fs/inode.ts";
import { encode } from "../bytes.ts";
import { launch } from "../launch.ts";
import { formatFields } from "./c-format.ts";
import type { Call, Program } from "./call.ts";
import { secondsOf } from "./date.ts";
import { kilobytesOf } from "./file-tools.ts";
import { matcher, walk } from "./members.ts";
import { translate } from "./regex.ts";
import { unescaped } from "./sed-script.ts";

interface Found {
  name: string;
  node: Inode;
  /** The path below the starting point. */
  inner: string;
}

type Test = (found: Found) => unknown;

const TYPES = { file: "f", dir: "d", link: "l" };
const SIZE_UNITS: Record<string, number> = { c: 1, k: 1024, M: 1024 ** 2, G: 1024 ** 3 };

const baseName = (name: string) => nameOf(name.replace(/(?<=.)\/+$/, ""));
const depthOf = ({ inner }: Found) => (inner ? inner.split("/").length : 0);

function timeFields(mtime: number): Record<string, string> {
  const [day = "", time = ""] = new Date(mtime).toLocaleString("sv").split(" ");
  const [TY = "", Tm = "", Td = "", TH = "", TM = ""] = `${day}-${time}`.split(/[-:]/);
  return { TY, Tm, Td, TH, TM, TF: day, "T+": `${day}+${time}.0000000000` };
}

/** `+n` is more than n and `-n` less. */
function comparison(typed: string): (value: number) => boolean {
  const count = Math.abs(Number.parseInt(typed, 10));
  if (Number.isNaN(count)) throw new Error(`invalid number '${typed}'`);
  return (value) =>
    typed.startsWith("+") ? value > count : typed.startsWith("-") ? value < count : value === count;
}

/** From `644` or `u+x,g=rw`. */
function permissionBits(typed: string): number {
  if (/^[0-7]+$/.test(typed)) return Number.parseInt(typed, 8);
  return typed.split(",").reduce((bits, clause) => {
    const [, who, what] = /^([ugoa]*)[+=]([rwx]+)$/.exec(clause) ?? [];
    if (!what) throw new Error(`invalid mode '${typed}'`);
    const isSet = (letter: string, at: number) =>
      what.includes(letter) && (!who || who.includes("a") || who.includes("ugo".charAt(at / 3)));
    return (
      bits | Number.parseInt([..."rwxrwxrwx"].map((letter, at) => Number(isSet(letter, at))).join(""), 2)
    );
  }, 0);
}

/** Reads the expression, and holds what it sets. */
class Search {
  readonly settings = { maxdepth: Number.POSITIVE_INFINITY, mindepth: 0, depth: false, acts: false };
  readonly pruned = new Set<string>();
  /** The `-exec … +` commands, each with the names that it has gathered. */
  readonly batches: { argv: string[]; names: string[] }[] = [];
  hasQuit = false;
  readonly #call: Call;
  readonly #words: string[];
  #syntax: "basic" | "extended" | "emacs" = "emacs";

  constructor(call: Call, words: string[]) {
    this.#call = call;
    this.#words = words;
  }

  or(): Test {
    const left = this.#and();
    if (!/^-or?$/.test(this.#words[0] ?? "")) return left;
    this.#words.shift();
    const right = this.or();
    return async (found) => (await left(found)) || right(found);
  }

  async run(argv: string[]): Promise<boolean> {
    return (await this.#call.shell.fork().live((child) => launch(child, argv))) === 0;
  }

  #and(): Test {
    if (/^(-or?|\))$/.test(this.#words[0] ?? ")")) return () => true;
    const left = this.#primary();
    const right = this.#and();
    return async (found) => (await left(found)) && right(found);
  }

  #primary(): Test {
    const word = this.#take("the expression");
    if (word === "!" || word === "-not") {
      const test = this.#primary();
      return async (found) => !(await test(found));
    }
    if (word !== "(") return this.#action(word) ?? this.#setting(word) ?? this.#test(word);
    const test = this.or();
    this.#take("(");
    return test;
  }

  #take(after: string): string {
    const word = this.#words.shift();
    if (word === undefined) throw new Error(`missing argument to ${after}`);
    return word;
  }

  #setting(word: string): Test | undefined {
    if (word === "-maxdepth") this.settings.maxdepth = Number(this.#take(word));
    else if (word === "-mindepth") this.settings.mindepth = Number(this.#take(word));
    else if (word === "-depth") this.settings.depth = true;
    else if (word === "-regextype")
      this.#syntax = /extended|egrep/.test(this.#take(word)) ? "extended" : "basic";
    else if (!/^-(a|and|true|xdev|readable|writable)$/.test(word)) return undefined;
    return () => true;
  }

  #test(word: string): Test {
    const call = this.#call;
    if (word === "-false") return () => false;
    if (word === "-prune") return ({ name }) => this.pruned.add(name);
    if (word === "-executable") return ({ node }) => node.permissions & 0o100;
    if (word === "-empty")
      return async ({ node }) =>
        (node.kind === "dir" ? (await call.files.readdir(node.path)).length : node.size) === 0;
    if (!/^-(i?(name|path|wholename|regex)|type|size|mtime|mmin|newer|newermt|perm)$/.test(word))
      throw new Error(`${word} is not supported here`);
    const value = this.#take(word);
    if (word === "-type") return ({ node }) => value.includes(TYPES[node.kind]);
    if (word === "-newer") {
      const { mtime } = call.shell.session.kernel.fs.resolve(call.path(value));
      return ({ node }) => node.mtime > mtime;
    }
    if (word === "-newermt") {
      let seconds: Promise<number> | undefined;
      return async ({ node }) => {
        seconds ??= secondsOf(call, value);
        return node.mtime > (await seconds) * 1000;
      };
    }
    if (word === "-perm") {
      const bits = permissionBits(value.replace(/^[-/]/, ""));
      if (value.startsWith("/")) return ({ node }) => node.permissions & bits;
      return ({ node }) => (value.startsWith("-") ? node.permissions & bits : node.permissions) === bits;
    }
    if (/^-(size|m)/.test(word)) {
      const passes = comparison(value);
      if (word === "-size")
        return ({ node }) => passes(Math.ceil(node.size / (SIZE_UNITS[value.slice(-1)] ?? 512)));
      // Days are rounded down. So are minutes, except that `+n` counts any time past n.
      const round = word === "-mmin" && !value.startsWith("-") ? Math.ceil : Math.floor;
      return ({ node }) =>
        passes(round(Math.max(Date.now() - node.mtime, 0) / (word === "-mmin" ? 60_000 : 86_400_000)));
    }
    const fold = (text: string) => (word.startsWith("-i") ? text.toLowerCase() : text);
    if (word.endsWith("regex")) {
      // Emacs's patterns are basic ones in which `+` and `?` need no backslash.
      const typed =
        this.#syntax === "emacs"
          ? value.replace(/\[[^\]]+\]|\\?./gs, (token) =>
              /^[+?]$/.test(token) ? `\\${token}` : token.replace(/^\\(?=[+?])/, ""),
            )
          : value;
      const pattern = new RegExp(
        `^(?:${translate(typed, this.#syntax === "extended" ? "extended" : "basic")})$`,
        word === "-iregex" ? "sui" : "su",
      );
      return ({ name }) => pattern.test(name);
    }
    const matches = matcher([fold(value)]);
    return ({ name }) => matches(fold(/^-i?name$/.test(word) ? baseName(name) : name));
  }

  #action(word: string): Test | undefined {
    const call = this.#call;
    if (word === "-quit") return () => Object.assign(this, { hasQuit: true });
    if (!/^-(print[0f]?|delete|exec)$/.test(word)) return undefined;
    this.settings.acts = true;
    if (word === "-delete") {
      this.settings.depth = true;
      return async ({ name, node }) => name === "." || (await call.files.rm(node.path)) === undefined;
    }
    if (word === "-exec") return this.#exec();
    const format =
      word === "-printf"
        ? unescaped(this.#take(word).replaceAll("\\0", "\0"))
        : word === "-print"
          ? "%p\n"
          : "%p\0";
    return (found) => {
      const { name, node, inner } = found;
      const fields: Record<string, string | number> = {
        ...{
          p: name,
          f: baseName(name),
          h: name.includes("/") ? parentOf(name) : ".",
          P: inner,
          d: depthOf(found),
          k: kilobytesOf(node),
          u: "user",
        },
        ...(/%T[^@]/.test(format) && timeFields(node.mtime)),
        ...{
          s: node.size,
          m: node.permissions.toString(8),
          y: TYPES[node.kind],
          l: node.target,
          "T@": (node.mtime / 1000).toFixed(10),
        },
      };
      call.write(encode(formatFields(format, fields, "T?.")));
      return true;
    };
  }

  #exec(): Test {
    const end = this.#words.findIndex(
      (word, at) => word === ";" || (word === "+" && this.#words[at - 1] === "{}"),
    );
    if (end < 1) throw new Error("missing argument to -exec");
    const argv = this.#words.splice(0, end);
    if (this.#words.shift() === ";")
      return ({ name }) => this.run(argv.map((word) => word.replaceAll("{}", () => name)));
    const names: string[] = [];
    this.batches.push({ argv: argv.slice(0, -1), names });
    return ({ name }) => names.push(name);
  }
}

export const find: Program = async (call) => {
  const words = [...call.args];
  const followLinks = /^-[HLP]$/.test(words[0] ?? "") && words.shift() === "-L";
  const starts: string[] = [];
  while (!/^[-(!]/.test(words[0] ?? "-")) starts.push(words.shift() as string);
  const search = new Search(call, words);
  const test = search.or();
  if (words.length > 0) throw new Error(`unexpected ${words[0]}`);
  const { maxdepth, mindepth, depth, acts } = search.settings;
  const visit = async (found: Found) => {
    if (!search.hasQuit && depthOf(found) >= mindepth && (await test(found)) && !acts) call.say(found.name);
  };
  let code = await call.each(starts.length > 0 ? starts : ["."], async (start) => {
    const path = call.path(start);
    let current: Found;
    const enters = (name: string) =>
      !search.hasQuit && !search.pruned.has(name) && depthOf(current) < maxdepth;
    const deferred: Found[] = [];
    // A link that is named is followed, as a skill's folder may be one.
    for await (const [name, node] of walk(call, start, call.files.find(path)?.path ?? path, {
      followLinks,
      enters,
    })) {
      current = { name, node, inner: name.slice(start.length).replace(/^\//, "") };
      if (depth) deferred.push(current);
      else await visit(current);
    }
    for (const found of deferred.reverse()) await visit(found);
  });
  for (const { argv, names } of search.batches)
    if (names.length > 0 && !(await search.run(argv.concat(names)))) code = 1;
  return code;
};

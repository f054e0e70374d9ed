/** Finds the packages that a skill's text imports or installs, for the badge, the linter and `skilltab pack`. */
import { interpreterByEnding } from "../sandbox/layout.ts";
import { lineCounter } from "./lines.ts";
import { PYTHON_STDLIB } from "./python-stdlib.ts";

export interface Import {
  language: "python" | "node";
  /** A top-level module of Python, or the name of an npm package. */
  name: string;
  line: number;
  /** The code may do without it, or is only an example in instructions. */
  optional: boolean;
}

/** A skill's own tests, and the files that it hands out rather than runs. */
export const NOT_RUN =
  /(^|\/)((__)?tests?(__)?\/|(assets|templates?|examples?|node_modules)\/|test_[^/]*$|conftest\.py$)|[._](test|spec|d)\.\w+$/;

const PYTHON_TEXT =
  /#[^\n]*|\\\n|("""|''')(?:\\.|[^\\])*?(?:\1|\\?$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?/gs;
/** Stands for a line break inside a statement. */
const CONTINUED = "\n\0";
const PYTHON_LINE = /^([ \t]*)(\w+).*(?:\n\0.*)*/gm;
const PYTHON_IMPORT = /(?:^|[:;])\s*(?:from\s+(\w+)(?:\.[\w.]+)?\s+import\b|import\s([\w.,\s]+))/g;
const GUARD = /^(try|except|finally|if|elif|else)$/;
/** Pyodide and the sandbox supply these. */
const PYTHON_SUPPLIED = /^(_.*|js|pyodide|pyodide_js|pip|skilltab)$/;
const PYTHON_BLOCK = /^[ \t]*```(?:python3?|py)\b.*\n((?:(?![ \t]*```).*\n)*)/gm;

const JS_COMMENT = /^[ \t]*(?:\/\/|\/?\*).*/gm;
const JS_CALL = /\b(?:require|import)\(\s*["']([^"'\n]{1,300})["']\s*\)/g;
const JS_STATEMENT =
  /^(?:import|export)\s(?!type\s)(?:[\w\s{},*$]{0,2000}?\sfrom ?)?["']([^"'\n]{1,300})["']/gm;
const NPM_NAME = /^(@[\w.-]+\/)?[a-z\d][\w.-]*(?=\/|$)/i;
const NODE_BUILT_IN =
  /^(assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|diagnostics_channel|dns|domain|events|fs|http[2s]?|inspector|module|net|os|path|perf_hooks|process|punycode|querystring|readline|repl|stream|string_decoder|timers|tls|tty|url|util|v8|vm|wasi|worker_threads|zlib)$/;

const PIP_INSTALL = /\bpip3? install ([^\n`#&|;]+)/g;
const UV_RUN = /\buv run\b[^\n`]*/g;
const UV_WITH = /--with[ =]["']?([^\s"']+)/g;
const NPM_INSTALL = /\bnpm (?:i|install) (?:-g|--global) ([\w@/.^~ -]+)/g;
const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
const TAKES_A_VALUE = /^(-[rceift]|--(.*-url|requirement|target|constraint|python))$/;

const groupsOf = (text: string, pattern: RegExp) =>
  Array.from(text.matchAll(pattern), ([, group = ""]) => group);

function pythonImports(source: string): Import[] {
  const code = source.replace(PYTHON_TEXT, (text) => text.replace(/[^\n]+/g, "").replaceAll("\n", CONTINUED));
  const lineAt = lineCounter(code);
  const imports: Import[] = [];
  /** The open blocks that may not run. One for a type checker never does. */
  const guards: { indent: number; runs: boolean }[] = [];
  for (const { 0: statement, 1: indent = "", 2: keyword = "", index } of code.matchAll(PYTHON_LINE)) {
    while ((guards.at(-1)?.indent ?? -1) >= indent.length) guards.pop();
    const runs = guards.at(-1)?.runs ?? true;
    if (GUARD.test(keyword))
      guards.push({ indent: indent.length, runs: runs && !statement.includes("TYPE_CHECKING") });
    if (guards.at(-1)?.runs === false || !statement.includes("import")) continue;
    for (const [, from, list = ""] of statement.replaceAll("\0", "").matchAll(PYTHON_IMPORT)) {
      for (const name of from ? [from] : groupsOf(list, /(?:^|,)\s*(\w+)/g)) {
        if (PYTHON_SUPPLIED.test(name)) continue;
        imports.push({ language: "python", name, line: lineAt(index), optional: guards.length > 0 });
      }
    }
  }
  return imports;
}

function nodeImports(source: string, patterns: RegExp[]): Import[] {
  const code = source.replace(JS_COMMENT, "");
  const lineAt = lineCounter(code);
  const matches = patterns
    .flatMap((pattern) => [...code.matchAll(pattern)])
    .sort((a, b) => a.index - b.index);
  return matches.flatMap(({ 1: specifier = "", index }): Import[] => {
    const name = NPM_NAME.exec(specifier)?.[0];
    return name ? [{ language: "node", name, line: lineAt(index), optional: false }] : [];
  });
}

/** In instructions, an `import` statement is mostly about the user's project, and a `require` about a script to run. */
function exampleImports(text: string): Import[] {
  const lineAt = lineCounter(text);
  const inBlocks = [...text.matchAll(PYTHON_BLOCK)].flatMap(({ 1: code = "", index }) =>
    pythonImports(code).map((found) => ({ ...found, line: lineAt(index) + found.line })),
  );
  return [...inBlocks, ...nodeImports(text, [JS_CALL])].map((found) => ({ ...found, optional: true }));
}

/** Those of a script, or of the examples in any other text, which has LF line ends. The standard library's too. */
export function importsOf(path: string, text: string): Import[] {
  const language = interpreterByEnding(path);
  if (language === "python") return pythonImports(text);
  return language === "node" ? nodeImports(text, [JS_CALL, JS_STATEMENT]) : exampleImports(text);
}

export function isStandard({ language, name }: Import): boolean {
  return language === "python" ? PYTHON_STDLIB.has(name) : NODE_BUILT_IN.test(name);
}

/** The names under which these files can be imported, by a script that puts their folders on its path. */
export function ownModules(paths: Iterable<string>): Set<string> {
  return new Set([...paths].flatMap((path) => (path.endsWith(".py") ? path.slice(0, -3).split("/") : [])));
}

/** What the command lines in a text install, as it is written there. */
export function installsOf(text: string): Record<Import["language"], string[]> {
  const byPip = groupsOf(text, PIP_INSTALL).flatMap((line) =>
    (line.match(WORD) ?? [])
      .filter((_, at, words) => !TAKES_A_VALUE.test(words[at - 1] ?? ""))
      .map((word) => word.replace(/["']/g, "")),
  );
  const byUv = (text.match(UV_RUN) ?? []).flatMap((line) => groupsOf(line, UV_WITH));
  const byNpm = groupsOf(text, NPM_INSTALL).flatMap((line) => line.split(" "));
  const isPackage = (word: string) => /^[\w@]/.test(word);
  return { python: [...byUv, ...byPip].filter(isPackage), node: byNpm.filter(isPackage) };
}

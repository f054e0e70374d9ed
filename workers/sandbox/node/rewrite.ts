/** Turns module syntax into plain code, keeping every line where it was. The sandbox's CSP rules out real modules. */
import { parse } from "es-module-lexer";

export interface Rewritten {
  body: string;
  /** The specifiers, in order. */
  requests: string[];
  /** By local name. `*` is the whole namespace. */
  imports: Map<string, { from: string; name: string }>;
  /** Exported name to local name. */
  exports: Map<string, string>;
  reexports: Map<string, { from: string; name: string }>;
  stars: string[];
}

type Edit = [start: number, end: number, text: string];

const COMMENT = /\/\*.*?\*\/|\/\/[^\n]*/gs;
const ANONYMOUS = /export\s+default\s+((?:async\s+)?function\b\s*\*?(?=\s*\()|class(?=\s*\{|\s+extends\b))/y;
const DEFAULT = /export\s*default\b/y;
const LIST = /export\s*\{(?:\/\*.*?\*\/|\/\/[^\n]*|[^}])*\}/sy;
/** The lexer says nothing of an empty list, which TypeScript leaves behind. */
const EMPTY_LIST = /(?<=^|;)[ \t]*export\s*\{[\s,]*\}(?!\s*from)/gm;

function applyEdits(code: string, edits: Edit[]): string {
  let [result, at] = ["", 0];
  for (const [start, end, text] of edits.sort(([a], [b]) => a - b)) {
    result += code.slice(at, start) + text + code.slice(start + text.length, end).replace(/[^\n]/g, " ");
    at = end;
  }
  return result + code.slice(at);
}

function matchAt(pattern: RegExp, code: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(code);
}

/** What the lexer cannot read, the browser will refuse with a better message. */
function lex(code: string): ReturnType<typeof parse> {
  try {
    return parse(code);
  } catch {
    return [[], [], false, /^(import|export)\s/m.test(code)];
  }
}

/** True for code that only an ES module may hold: import and export statements, or await at the top. */
export function hasModuleSyntax(code: string): boolean {
  if (!/\b(import|export|await)\b/.test(code)) return false;
  if (lex(code)[3]) return true;
  if (!code.includes("await") || /\bmodule\.exports\b|\bexports\.\w/.test(code)) return false;
  try {
    new Function(code);
    return false;
  } catch (error) {
    return error instanceof SyntaxError;
  }
}

export function rewriteDynamicImports(code: string): string {
  if (!/\bimport\s*\(/.test(code)) return code;
  const calls = lex(code)[0].filter(({ type }) => type === "dynamic");
  return applyEdits(
    code,
    calls.map(({ importStart }) => [importStart, importStart + 6, "$import"]),
  );
}

/** Reads `a, { b as c }` or `* as d`. */
function* bindingsOf(clause: string): Generator<[local: string, name: string]> {
  const [outside = "", inside = ""] = clause
    .replace(COMMENT, " ")
    .replace(/from\s*$/, "")
    .split(/[{}]/);
  for (const [list, alone] of [
    [outside, "default"],
    [inside, undefined],
  ] as const) {
    for (const item of list
      .split(",")
      .map((part) => part.trim())
      .filter(Boolean)) {
      const [, name, local] = /^(\*|".*"|'.*'|\S+(?=\s))\s*as\s+(\S+)$/.exec(item) ?? [];
      yield name && local ? [local, name.replace(/^["']|["']$/g, "")] : [item, alone ?? item];
    }
  }
}

export function rewriteModule(code: string): Rewritten {
  const [imports, exports] = lex(code);
  const result = {
    requests: [],
    imports: new Map(),
    exports: new Map(),
    reexports: new Map(),
    stars: [],
  } as Omit<Rewritten, "body">;
  const edits = new Map<number, Edit>();
  const edit = (start: number, end: number, text: string) =>
    edits.has(start) || edits.set(start, [start, end, text]);

  for (const entry of imports) {
    const { importStart: start, importEnd: end } = entry;
    if (entry.type === "dynamic") edit(start, start + 6, "$import");
    else if (entry.type === "import-meta") edit(start, end, "$meta");
    else {
      result.requests.push(entry.specifier);
      edit(start, end, ";");
      if (!code.startsWith("import", start)) continue;
      for (const [local, name] of bindingsOf(code.slice(start + 6, entry.start - 1)))
        result.imports.set(local, { from: entry.specifier, name });
    }
  }
  for (const entry of exports) {
    const start = entry.exportStart;
    const [list, anonymous, named] = [LIST, ANONYMOUS, DEFAULT].map((pattern) =>
      edits.has(start) ? null : matchAt(pattern, code, start),
    );
    let local = entry.type === "direct" ? entry.localName : undefined;
    if (anonymous || (named && !local)) local = "$default";
    if (list) edit(start, start + list[0].length, ";");
    else if (anonymous) edit(start, start + anonymous[0].length, `;${anonymous[1]} $default`);
    else if (named) edit(start, start + named[0].length, local === "$default" ? ";var $default=" : ";");
    else edit(start, start + 6, ";");

    if (entry.type === "reexport-all") result.stars.push(entry.from);
    else if (entry.type === "reexport")
      result.reexports.set(entry.name, { from: entry.from, name: entry.importName ?? "*" });
    else result.exports.set(entry.name, local ?? entry.name);
  }
  return {
    ...result,
    body: applyEdits(code, [...edits.values()]).replace(EMPTY_LIST, (list) => list.replace(/[^\n]/g, " ")),
  };
}

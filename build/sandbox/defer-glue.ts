/**
 * Half of Emscripten's glue is a library for shared objects (WebGL, SDL, sockets and more), which every worker would
 * parse and run. This moves all that Python itself cannot reach into a string, evaluated when the first one is linked.
 */
import { type ESTree, parseAst } from "vite";

/** A statement, or an entry of the table of imports, that is needed only if `name` is. */
interface Piece {
  name: string;
  start: number;
  end: number;
  later: string;
}

const IMPORTS = "wasmImports";
const ABOUT_A_NAME = /^(?:([\w$]+)\.sig="\w+"|Module\["([\w$]+)"\]=\2);?$/;

const wordsOf = (code: string): string[] => code.match(/[\w$]+/g) ?? [];

function hasNoEffect(node: ESTree.Node | null): boolean {
  if (!node) return true;
  if (node.type === "ArrayExpression") return node.elements.every(hasNoEffect);
  if (node.type === "ObjectExpression") return node.properties.every(hasNoEffect);
  if (node.type === "Property") return hasNoEffect(node.value);
  if (node.type === "UnaryExpression") return hasNoEffect(node.argument);
  return /^(Literal|Identifier|(Arrow)?FunctionExpression)$/.test(node.type);
}

function piecesOf(statement: ESTree.Node, code: string): Piece[] {
  const { start, end } = statement;
  const later = code.slice(start, end);
  if (statement.type === "FunctionDeclaration")
    return [{ name: statement.id?.name ?? "", start, end, later }];
  if (statement.type !== "VariableDeclaration") {
    const [, signed, exported] = ABOUT_A_NAME.exec(later) ?? [];
    const name = signed ?? exported;
    return name ? [{ name, start, end, later }] : [];
  }
  const [first, second] = statement.declarations;
  if (second || first?.id.type !== "Identifier" || !hasNoEffect(first.init)) return [];
  if (first.id.name !== IMPORTS) return [{ name: first.id.name, start, end, later }];
  return (first.init as ESTree.ObjectExpression).properties.map(({ start, end }) => {
    const [key = "", name = key] = code.slice(start, end).split(":");
    return { name, start, end: code[end] === "," ? end + 1 : end, later: `${IMPORTS}.${key}??=${name};` };
  });
}

function without(code: string, pieces: Piece[]): string {
  const gaps = pieces.map(({ start }, index) => code.slice(pieces[index - 1]?.end ?? 0, start));
  return gaps.join("") + code.slice(pieces.at(-1)?.end);
}

/** `used` are the names that code outside the glue needs. The result has the rest as `DEFERRED_GLUE`, for `eval`. */
export function deferGlue(code: string, used: string[]): string {
  const [main] = parseAst(code).body as ESTree.Function[];
  const pieces = main?.body?.body.flatMap((statement) => piecesOf(statement, code)) ?? [];
  const codeOf = new Map<string, string>();
  for (const { name, later } of pieces) codeOf.set(name, `${codeOf.get(name) ?? ""} ${later}`);
  // By words rather than by scope: a property or a string of the same name only keeps too much.
  const needed = new Set([...used, ...wordsOf(without(code, pieces))]);
  for (const name of needed) for (const word of wordsOf(codeOf.get(name) ?? "")) needed.add(word);
  const deferred = pieces.filter(({ name }) => !needed.has(name));
  if (deferred.length < 3000) throw new Error("Pyodide's glue code has changed; redo deferGlue.");
  const source = `${deferred.map(({ later }) => later).join("\n")};code=>eval(code)`;
  return `const DEFERRED_GLUE=${JSON.stringify(source)};${without(code, deferred)}`;
}

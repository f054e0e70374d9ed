import type { SyntaxNode, Tree } from "@lezer/common";
import { parser } from "@lezer/python";
import type { ScriptParameter } from "../../core/script.ts";
import { childrenOf, PythonValues, Reference } from "./python-values.ts";

const SLICE_MS = 15;
const MOST_HELPER_CALLS = 200;
const BUILDS_PARSER = /pars|add_argument/i;
const SWITCHES = /^(store_(true|false|const)|append_const|count)$|BooleanOptionalAction$/;
const OUTPUT = /^(o|out|dest|destination|save|export)(_|$)|output|(^|_)out(file|dir)?(_|$)/;
const INPUT_NAME = /(^|_)(in)?(files?|filenames?|filepath|paths?|input|dir|directory|folder)$/;
const INPUT_HELP =
  /\bpaths? to\b|^(\w+[ /-]){0,4}(file|directory|folder)s?\b(?!'s| (type|format|name|ext|size|pattern|encoding))/i;

export type Argument = Omit<ScriptParameter, "depth">;

/** An `ArgumentParser`, as its source builds it. */
export class Parser {
  description = "";
  readonly arguments: Argument[] = [];
  readonly commands = new Map<string, Parser>();
  /** False if the source adds arguments that only running it would show. */
  complete = true;
}

const textOf = (value: unknown): string => (typeof value === "string" ? value.trim() : "");
const nameOf = (value: unknown): string => (value instanceof Reference ? value.name : textOf(value));
const isConstant = (value: unknown) => typeof value === "string" || typeof value === "number";

function fileRole(name: string, type: string, help: string, metavar: string): Argument["file"] {
  const isPath = /(^|\.)Path$|^open$/.test(type) || /^(FILE|PATH|DIR)/i.test(metavar);
  if (type === "writes" || (OUTPUT.test(name) && !/format|type|mode/.test(name))) return "output";
  if (/\b(string|text) or\b|\bor (a )?(path|file)/i.test(help) && !INPUT_NAME.test(name)) return undefined;
  const named = INPUT_NAME.test(name) && !/\b(text|string|url)\b(?! file)/i.test(help);
  if (!isPath && !named && !INPUT_HELP.test(help)) return undefined;
  if (/(^|_)input/.test(name)) return "input";
  return /^(the )?(output|write|save|where to)|\bto (write|create|save)\b/i.test(help) ? "output" : "input";
}

function argumentOf(names: string[], options: Record<string, unknown>): Argument | undefined {
  const { nargs, choices, default: fallback } = options;
  const action = nameOf(options.action);
  if (action === "help" || action === "version" || nameOf(options.help).endsWith("SUPPRESS"))
    return undefined;
  const flag = names.find((name) => name.startsWith("--")) ?? names.find((name) => name.startsWith("-"));
  const word = flag && !flag.startsWith("--") ? textOf(options.dest) || flag : (flag ?? names[0] ?? "");
  const name = word.replace(/^-+/, "").replace(/\W/g, "_");
  const converter = nameOf(options.type);
  const numeric = converter === "int" ? "integer" : converter === "float" ? "number" : undefined;
  const type = SWITCHES.test(action) ? "boolean" : (numeric ?? "string");
  const description = textOf(options.help)
    .replaceAll("%(default)s", isConstant(fallback) ? `${fallback}` : "none")
    .replaceAll("%%", "%")
    .replace(/\s+/g, " ");
  const known = Array.isArray(choices) && choices.length > 0 && choices.every(isConstant);
  const rest = nameOf(nargs).endsWith("REMAINDER");
  const many = nargs === "+" || nargs === "*" || typeof nargs === "number" || rest;
  const file = type === "string" && !known && fileRole(name, converter, description, textOf(options.metavar));
  return {
    name,
    ...(flag && { flag }),
    type,
    description,
    required: flag ? options.required === true : nargs !== "?" && nargs !== "*" && !rest,
    ...(many ? { list: "together" } : /^(append|extend)$/.test(action) && { list: "repeated" }),
    ...(typeof nargs === "number" && { count: nargs }),
    ...(known && { choices: type === "string" ? choices.map(String) : choices }),
    ...(isConstant(fallback) && { default: fallback }),
    ...(file && { file }),
  };
}

/** In slices, since a long script would hold up the page. */
async function parse(source: string): Promise<Tree> {
  const parsing = parser.startParse(source);
  for (let due = performance.now() + SLICE_MS; ; ) {
    const tree = parsing.advance();
    if (tree) return tree;
    if (performance.now() < due) continue;
    await new Promise((resolve) => setTimeout(resolve));
    due = performance.now() + SLICE_MS;
  }
}

/** Follows a script's statements in order, and into its own functions where it hands them a parser. */
class Reader {
  readonly roots: Parser[] = [];
  readonly #values: PythonValues;
  readonly #helpers = new Map<string, SyntaxNode>();
  #helperCalls = 0;
  readonly #entered = new Set<number>();

  constructor(source: string) {
    this.#values = new PythonValues(source, (node) => this.#call(node));
  }

  /** Returns the module's docstring. */
  read(script: SyntaxNode): string {
    const first = childrenOf(script).find(({ name }) => name !== "Comment");
    const docstring = first?.firstChild?.name === "String" ? textOf(this.#values.of(first.firstChild)) : "";
    this.#values.variables.set("__doc__", docstring);
    const functions = script.getChildren("FunctionDefinition");
    for (const node of functions) this.#helpers.set(this.#values.text(node.getChild("VariableName")), node);
    // A function runs after the constants below it are set.
    for (const node of script.getChildren("AssignStatement")) {
      if (!BUILDS_PARSER.test(this.#values.text(node))) this.#walk(node);
    }
    for (const node of childrenOf(script)) this.#walk(node);
    return docstring;
  }

  #walk(node: SyntaxNode): void {
    const values = this.#values;
    if (node.name === "AssignStatement") {
      if (node.getChild("AssignOp"))
        values.variables.set(values.text(node.firstChild), values.of(node.lastChild));
    } else if (node.name === "CallExpression") values.of(node);
    else if (node.name === "FunctionDefinition") this.#enter(node, []);
    else if (node.name === "ExpressionStatement" || BUILDS_PARSER.test(values.text(node))) {
      if (node.name === "ForStatement") values.variables.delete(values.text(node.getChild("VariableName")));
      for (const child of childrenOf(node)) this.#walk(child);
    }
  }

  #enter(definition: SyntaxNode, given: unknown[]): void {
    const body = definition.getChild("Body");
    if (!body || this.#entered.has(body.from) || !BUILDS_PARSER.test(this.#values.text(body))) return;
    const { variables } = this.#values;
    const outer = new Map(variables);
    for (const [at, name] of this.#parametersOf(definition).entries()) variables.set(name, given[at]);
    this.#entered.add(body.from);
    this.#walk(body);
    this.#entered.delete(body.from);
    for (const [name, value] of outer) variables.set(name, value);
  }

  #parametersOf(definition: SyntaxNode): string[] {
    return childrenOf(definition.getChild("ParamList"))
      .filter(({ name, prevSibling }) => name === "VariableName" && prevSibling?.name !== "AssignOp")
      .map((node) => this.#values.text(node));
  }

  #call(node: SyntaxNode): unknown {
    const values = this.#values;
    const callee = values.text(node.firstChild);
    const { positional, named, spread } = values.argumentsOf(node);
    const create = () => {
      const made = new Parser();
      made.description = textOf(named.help) || textOf(named.description);
      for (const parent of Array.isArray(named.parents) ? named.parents : []) {
        if (parent instanceof Parser) made.arguments.push(...parent.arguments);
        else made.complete = false;
      }
      return made;
    };
    if (/(^|\.)ArgumentParser$/.test(callee)) {
      const root = create();
      if (named.add_help === false) this.roots.unshift(root);
      else this.roots.push(root);
      return root;
    }
    const owner = node.firstChild?.name === "MemberExpression" && values.of(node.firstChild.firstChild);
    if (!(owner instanceof Parser)) return this.#callHelper(callee, positional);

    const method = values.text(node.firstChild?.lastChild);
    if (/^add_(subparsers|\w+_group)$/.test(method)) return owner;
    if (method === "parse_known_args") owner.complete = false;
    if (method !== "add_parser" && method !== "add_argument") return undefined;
    const names = positional.map(textOf);
    if (spread) owner.complete = false;
    if (names.length === 0 || !names.every((name) => /^[\w.:-]+$/.test(name))) {
      owner.complete = false;
    } else if (method === "add_parser") {
      const command = create();
      owner.commands.set(names[0] as string, command);
      return command;
    } else {
      const argument = argumentOf(names, named);
      if (argument && !owner.arguments.some(({ name }) => name === argument.name))
        owner.arguments.push(argument);
    }
    return undefined;
  }

  #callHelper(name: string, positional: unknown[]): undefined {
    const parsers = positional.filter((value) => value instanceof Parser);
    if (parsers.length === 0) return;
    const helper = this.#helpers.get(name);
    // Helpers that each call the next twice would take for ever.
    if (helper && this.#helperCalls++ < MOST_HELPER_CALLS) this.#enter(helper, positional);
    else for (const given of parsers) given.complete = false;
  }
}

/** What a Python script's source says of its command line. Nothing is run. */
export async function readArgparse(source: string): Promise<{ docstring: string; parser?: Parser }> {
  const reader = new Reader(source);
  const docstring = reader.read((await parse(source)).topNode);
  return { docstring, parser: reader.roots.at(-1) };
}

import type { SyntaxNode } from "@lezer/common";

/** A name such as `int` or `argparse.FileType`, whose value the source does not give. */
export class Reference {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }
}

const PUNCTUATION = new Set([..."()[]{},:", "Comment"]);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "\n": "", "\\": "\\", '"': '"', "'": "'" };
const KEEPS_ITEMS = new Set(["list", "tuple", "set", "frozenset", "sorted"]);

export function childrenOf(node: SyntaxNode | null): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function unquote(literal: string): string {
  const [, prefix = "", , text = ""] = /^(\w*)("""|'''|"|')(.*)\2$/s.exec(literal) ?? [];
  return /r/i.test(prefix) ? text : text.replace(/\\(.)/gs, (all, letter) => ESCAPES[letter] ?? all);
}

/** Reads constants off a syntax tree. What only running the code would tell is `undefined`. */
export class PythonValues {
  /** By name, as last assigned. */
  readonly variables = new Map<string, unknown>();
  readonly #source: string;
  readonly #call: (node: SyntaxNode) => unknown;

  /** `call` gives the value of a call that is not one of Python's own. */
  constructor(source: string, call: (node: SyntaxNode) => unknown) {
    this.#source = source;
    this.#call = call;
  }

  text(node: SyntaxNode | null | undefined): string {
    return node ? this.#source.slice(node.from, node.to) : "";
  }

  /** `spread` says that `*` or `**` hides some of them. */
  argumentsOf(call: SyntaxNode): { positional: unknown[]; named: Record<string, unknown>; spread: boolean } {
    const nodes = childrenOf(call.getChild("ArgList")).filter(({ name }) => !PUNCTUATION.has(name));
    const result = { positional: [] as unknown[], named: Object.create(null), spread: false };
    for (let at = 0; at < nodes.length; at++) {
      const node = nodes[at] as SyntaxNode;
      if (nodes[at + 1]?.name === "AssignOp") {
        at += 2;
        result.named[this.text(node)] = this.of(nodes[at]);
      } else if (node.name === "*" || node.name === "**") {
        result.spread = true;
        at++;
      } else result.positional.push(this.of(node));
    }
    return result;
  }

  of(node: SyntaxNode | null | undefined): unknown {
    const parts = () => childrenOf(node ?? null).filter(({ name }) => !PUNCTUATION.has(name));
    switch (node?.name) {
      case "String":
      case "FormatString":
        return unquote(this.text(node));
      case "ContinuedString":
        return parts()
          .map((part) => this.of(part))
          .join("");
      case "Number":
      case "UnaryExpression": {
        const number = Number(this.text(node).replaceAll("_", ""));
        return Number.isFinite(number) ? number : undefined;
      }
      case "Boolean":
        return this.text(node) === "True";
      case "ParenthesizedExpression":
        return this.of(parts()[0]);
      case "ArrayExpression":
      case "TupleExpression":
      case "SetExpression":
        return parts().map((part) => (part.name === "FormatString" ? undefined : this.of(part)));
      // Only its keys matter, as `choices`.
      case "DictionaryExpression":
        return parts().flatMap((part) =>
          part.nextSibling?.name === ":" ? [this.of(part)] : part.name === "**" ? [undefined] : [],
        );
      case "VariableName":
      case "MemberExpression": {
        const name = this.text(node);
        return this.variables.has(name) ? this.variables.get(name) : new Reference(name);
      }
      case "CallExpression":
        return this.#ofCall(node);
      default:
        return undefined;
    }
  }

  #ofCall(node: SyntaxNode): unknown {
    const callee = this.text(node.firstChild);
    if (KEEPS_ITEMS.has(callee)) return this.argumentsOf(node).positional[0];
    if (callee.endsWith(".keys")) return this.of(node.firstChild?.firstChild);
    if (callee.endsWith("FileType")) {
      return new Reference(/^[wax]/.test(`${this.argumentsOf(node).positional[0]}`) ? "writes" : "open");
    }
    return this.#call(node);
  }
}

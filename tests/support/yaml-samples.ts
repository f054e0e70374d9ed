/** Inputs for the two readers of YAML: front matter and workflows. */
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { parse, stringify, type ToStringOptions } from "yaml";

const chain = (length: number, first: string, next: (alias: string) => string) =>
  Array.from({ length }, (_, n) => `k${n}: &k${n} ${n ? next(`*k${n - 1}`) : first}`).join("\n");

/** Each is under 64 kB, and would take too much stack, memory or time. */
export const YAML_BOMBS = [
  `a: ${"[".repeat(30_000)}${"]".repeat(30_000)}`,
  `a:\n  ${"- ".repeat(30_000)}x`,
  "a: &a [*a]",
  "a: &a { <<: *a }",
  chain(9, "[x]", (alias) => `[${`${alias},`.repeat(9)}]`),
  // `yaml` counts an alias of an empty collection as nothing.
  chain(12, "[]", (alias) => `[${`${alias},`.repeat(9)}]`),
  chain(12, "{}", (alias) => `{ <<: [${`${alias},`.repeat(9)}] }`),
  chain(45, "[]", (alias) => `${"[".repeat(50)}${alias}${"]".repeat(50)}`),
];

export const awkwardText = fc
  .array(fc.constantFrom(..."ab1 :#-'\"\n\t\\[]{},*&!|>%é中", "{{", "}}", "---", "...", "null"), {
    size: "+1",
    maxLength: 16,
  })
  .map((pieces) => pieces.join(""));

export const yamlStyle: fc.Arbitrary<ToStringOptions> = fc.record({
  defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE", "BLOCK_LITERAL"),
  defaultKeyType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE"),
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
});

/** Skips the case if `yaml` itself would not read it back, as with some blocks that start with spaces. */
export function written(data: object, style: ToStringOptions): string {
  const text = stringify(data, style);
  try {
    fc.pre(isDeepStrictEqual(parse(text), data));
  } catch {
    fc.pre(false);
  }
  return text;
}

/** Pieces of YAML's syntax in any order, with those of one format. */
export function yamlSoup(...own: string[]): fc.Arbitrary<string> {
  const syntax =
    "---\n|\n|\n|\n  |\n  - |  |\t|: |- |? |[|]|{|}|, |'|\"|&a |*a|<<: |!|!!set |!!binary | #|>\n|__proto__";
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...syntax.split("|")), weight: 4 },
    { arbitrary: fc.constantFrom(...own), weight: 4 },
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  return fc.array(piece, { maxLength: 24, size: "max" }).map((pieces) => pieces.join(""));
}

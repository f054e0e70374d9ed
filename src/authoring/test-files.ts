import * as z from "zod/mini";
import english from "zod/v4/locales/en.js";
import { messageOf, SkilltabError } from "../core/errors.ts";

export const TEST_FILES = {
  smoke: "evals/smoke.json",
  triggers: "evals/triggers.json",
  evals: "evals/evals.json",
};

const filled = z.string().check(z.regex(/\S/, "It is empty"));
const texts = z.optional(z.array(z.string()));
/** Some collections write an assertion as `{ text }`. */
const assertions = z.optional(
  z.array(
    z.union([
      filled,
      z.pipe(
        z.object({ text: filled }),
        z.transform(({ text }) => text),
      ),
    ]),
  ),
);

const SCHEMAS = {
  // Strict, since a misspelt expectation would pass unchecked.
  smoke: z.array(
    z.strictObject({
      name: filled,
      command: filled,
      files: z.optional(z.record(z.string(), z.string())),
      exitCode: z.optional(z.int()),
      stdoutIncludes: texts,
      stderrIncludes: texts,
      writes: z.optional(z.record(z.string(), z.array(z.string()))),
    }),
  ),
  triggers: z.array(z.object({ query: filled, should_trigger: z.boolean() })),
  evals: z.array(
    z.object({
      id: z.optional(z.union([z.string(), z.number()])),
      prompt: filled,
      expected_output: z.optional(z.string()),
      files: texts,
      assertions,
      expectations: assertions,
    }),
  ),
};

export type TestKind = keyof typeof SCHEMAS;
export type Cases<Kind extends TestKind> = z.infer<(typeof SCHEMAS)[Kind]>;

export function validCases<Kind extends TestKind>(kind: Kind, cases: unknown): Cases<Kind> {
  const { data, error } = z.safeParse(SCHEMAS[kind], cases, { error: english().localeError });
  if (data) return data as Cases<Kind>;
  const [index, ...field] = error?.issues[0]?.path ?? [];
  const place =
    index === undefined ? "" : `, case ${Number(index) + 1}${field.length > 0 ? `, ${field.join(".")}` : ""}`;
  throw new SkilltabError("bad-tests", `${TEST_FILES[kind]}${place}: ${error?.issues[0]?.message}.`);
}

/** A file that is missing has no cases. */
export function parseTests<Kind extends TestKind>(kind: Kind, text = "[]"): Cases<Kind> {
  let json: { evals?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw new SkilltabError("bad-tests", `${TEST_FILES[kind]} is not JSON: ${messageOf(error)}.`);
  }
  return validCases(kind, (kind === "evals" && json?.evals) || json);
}

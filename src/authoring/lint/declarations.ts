/** Reads a skill's tests, typed scripts and workflows with the code that will run them. */
import { messageOf } from "../../core/errors.ts";
import type { Limits } from "../../core/limits.ts";
import type { Diagnostic } from "../../core/skill.ts";
import type { Items } from "../../files/archives/listing.ts";
import { addTyped, type Found } from "../../skills/typed.ts";
import { parseWorkflow } from "../../workflows/parse.ts";
import { parseTests, TEST_FILES } from "../test-files.ts";
import { lineNamedIn, type Report } from "./subject.ts";

export function checkTests(texts: ReadonlyMap<string, string>, report: Report): void {
  // Collections write evals.json in shapes of their own, for their own runners.
  for (const kind of ["smoke", "triggers"] as const) {
    try {
      parseTests(kind, texts.get(TEST_FILES[kind]));
    } catch (error) {
      report("bad-tests", 1, messageOf(error), "Mend it: none of its cases can run.", TEST_FILES[kind]);
    }
  }
}

/** Adds to `skills` those that YAML files declare. An error is a declaration that gives no skill. */
export function checkDeclarations(
  skills: Found[],
  texts: ReadonlyMap<string, string>,
  limits: Limits,
  reports: Record<Diagnostic["severity"], Report>,
): void {
  const items: Items = new Map();
  for (const [path, text] of texts)
    items.set(path, { kind: "file", bytes: new TextEncoder().encode(text), executable: false });
  const diagnostics: Diagnostic[] = [];
  addTyped({ items, wrapper: "", dangling: [] }, skills, limits, diagnostics);
  for (const { severity, code, message, path } of diagnostics)
    reports[severity](code, lineNamedIn(message), message, "Mend the script's declaration.", path);
  for (const { path, text } of skills.flatMap(({ workflows = [] }) => workflows)) {
    for (const { code, line, message } of parseWorkflow(text, limits.workflowBytes).source.diagnostics)
      reports.warning(
        `workflow-${code}`,
        line,
        message.replace(/^Line \d+: /, ""),
        "Mend the workflow.",
        path,
      );
  }
}

/** Reads a skill's tests, typed scripts and workflows with the code that will run them. */
import { messageOf } from "../../core/errors.ts";
import type { Limits } from "../../core/limits.ts";
import type { Diagnostic } from "../../core/skill.ts";
import type { Items } from "../../files/archives/listing.ts";
import { addTyped, type Found } from "../../skills/typed.ts";
import { parseWorkflow } from "../../workflows/parse.ts";
import { parseTests, TEST_FILES } from "../test-files.ts";
import type { Report } from "./subject.ts";

export function checkDeclarations(
  skill: Found,
  texts: ReadonlyMap<string, string>,
  limits: Limits,
  report: Report,
): void {
  // Collections write evals.json in shapes of their own, for their own runners.
  for (const kind of ["smoke", "triggers"] as const) {
    try {
      parseTests(kind, texts.get(TEST_FILES[kind]));
    } catch (error) {
      report("bad-tests", 1, messageOf(error), "Mend it: none of its cases can run.", TEST_FILES[kind]);
    }
  }

  const items: Items = new Map();
  for (const [path, text] of texts)
    items.set(path, { kind: "file", bytes: new TextEncoder().encode(text), executable: false });
  const diagnostics: Diagnostic[] = [];
  addTyped({ items, wrapper: "", dangling: [] }, [skill], limits, diagnostics);
  for (const { code, message, path } of diagnostics)
    report(code, 1, message, "Mend the script's declaration.", path);
  for (const { path, text } of skill.workflows ?? []) {
    for (const { code, line, message } of parseWorkflow(text, limits.workflowBytes).source.diagnostics)
      report(`workflow-${code}`, line, message, "Mend the workflow.", path);
  }
}

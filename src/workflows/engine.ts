/** From a workflow's text to its result. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import type { Limits } from "../core/limits.ts";
import { conform } from "../tools/typed.ts";
import { Actions, type Stage } from "./actions.ts";
import { checkWorkflow } from "./check.ts";
import { parseWorkflow, type Step, siteUrl, triggerOf, type Workflow } from "./parse.ts";
import { isFinished, Run } from "./run.ts";
import type { RunOptions, StepResult, WorkflowDiagnostic, WorkflowOptions, WorkflowResult } from "./types.ts";

const NEVER = new AbortController().signal;

async function prepare(
  stage: Stage,
  workflow: Workflow,
  { skill, signal = NEVER }: WorkflowOptions,
  trigger?: unknown,
) {
  if (workflow.source.hasErrors) return new Map();
  const works = workflow.steps.flatMap((step) => (step.fallback ? [step, step.fallback] : [step]));
  return checkWorkflow(workflow, await Actions.open(stage, works, skill, signal), trigger);
}

const diagnosticsOf = ({ source }: Workflow): WorkflowDiagnostic[] =>
  source.diagnostics.toSorted((a, b) => a.line - b.line);

export async function examine(
  stage: Stage,
  limits: Limits,
  text: string,
  options: WorkflowOptions,
): Promise<{ diagnostics: WorkflowDiagnostic[]; inputSchema: JSONSchema7 }> {
  const workflow = parseWorkflow(text, limits.workflowBytes);
  await prepare(stage, workflow, options);
  return { diagnostics: diagnosticsOf(workflow), inputSchema: triggerOf(workflow) };
}

/** The earlier results that still stand: up to and with the step that stopped, and before the first that was edited. */
function standing({ steps }: Workflow, earlier: WorkflowResult | undefined, limits: Limits): StepResult[] {
  if (!earlier) return [];
  const before = parseWorkflow(earlier.text, limits.workflowBytes).steps;
  const meaning = (step?: Step) =>
    JSON.stringify(step, (key, value) => (key === "path" && Array.isArray(value) ? 0 : value));
  const end = earlier.steps.findIndex(
    (_, at) =>
      meaning(before[at]) !== meaning(steps[at]) ||
      (at > 0 && !isFinished(earlier.steps[at - 1] as StepResult)),
  );
  return end < 0 ? earlier.steps : earlier.steps.slice(0, end);
}

export async function runWorkflow(
  stage: Stage,
  limits: Limits,
  text: string,
  given: unknown,
  options: RunOptions,
): Promise<WorkflowResult> {
  const workflow = parseWorkflow(text, limits.workflowBytes);
  const { source, parameters, name } = workflow;
  const trigger = source.attempt(["parameters"], () =>
    conform(
      JSON.parse(JSON.stringify(given ?? {})),
      parameters,
      "input",
      `the trigger of ${name || "the workflow"}`,
    ),
  );
  const actions = await prepare(stage, workflow, options, trigger);
  const diagnostics = diagnosticsOf(workflow);
  if (source.hasErrors) {
    const errors = diagnostics.flatMap(({ severity, message }) => (severity === "error" ? message : []));
    return { status: "failed", outputs: {}, steps: [], error: errors.join("\n"), diagnostics, text };
  }
  const { signal = NEVER, onStep, resume } = options;
  const run = new Run(workflow, {
    actions,
    values: { trigger, site_url: siteUrl() },
    mostItems: limits.workflowItems,
    earlier: standing(workflow, resume, limits),
    signal,
    onStep,
  });
  return { ...(await run.all()), diagnostics, text };
}

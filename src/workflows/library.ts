/** The workflows that the user saved, and those that came with skills. */
import { SkilltabError } from "../core/errors.ts";
import type { Limits } from "../core/limits.ts";
import type { Store } from "../storage/store.ts";
import type { SkillReader } from "../tools/toolkit.ts";
import { parseWorkflow, triggerOf } from "./parse.ts";
import { IS_NAME } from "./template.ts";
import { PREFIX, type SaveOptions, type WorkflowInfo } from "./types.ts";

export interface Holdings {
  store: Store;
  library: Pick<SkillReader, "list">;
  limits: Limits;
}

function infoOf(text: string, { limits }: Holdings, skill?: string): WorkflowInfo {
  const workflow = parseWorkflow(text, limits.workflowBytes);
  const { name, description } = workflow;
  return { name, description, text, inputSchema: triggerOf(workflow), ...(skill && { skill }) };
}

/** The saved ones first: by name, one of those is found before a skill's. */
export async function listWorkflows(holdings: Holdings): Promise<WorkflowInfo[]> {
  const [saved, skills] = await Promise.all([holdings.store.list<string>(PREFIX), holdings.library.list()]);
  const packed = skills.flatMap(({ name: skill, workflows = [], disabled }) =>
    disabled ? [] : workflows.map(({ text, path }) => ({ info: infoOf(text, holdings, skill), path })),
  );
  return [
    ...saved.map(({ value }) => infoOf(value, holdings)),
    // One that cannot be read is listed too, so that running it says why.
    ...packed.map(({ info, path }) => ({ ...info, name: info.name || path })),
  ];
}

/** Only its YAML and its name must be sound: the skills that it names may be installed later. */
export async function saveWorkflow(
  holdings: Holdings,
  text: string,
  { replaces }: SaveOptions = {},
): Promise<WorkflowInfo> {
  const { name, source } = parseWorkflow(text, holdings.limits.workflowBytes);
  const error = source.diagnostics.find(({ severity }) => severity === "error");
  if (error) throw new SkilltabError(error.code, error.message);
  if (!IS_NAME.test(name) || name.length > 64) {
    throw new SkilltabError(
      "bad-name",
      'To be saved, a workflow needs a "name" of up to 64 letters, digits, _ and -.',
    );
  }
  const { store } = holdings;
  if (replaces !== undefined && replaces !== name && (await store.get(PREFIX + name)) !== undefined) {
    throw new SkilltabError(
      "name-taken",
      `Another saved workflow is called ${name}. Give this one another name.`,
    );
  }
  await store.write({
    remove: replaces ? [PREFIX + replaces] : [],
    put: [{ key: PREFIX + name, value: text }],
  });
  return infoOf(text, holdings);
}

export async function removeWorkflow({ store }: Holdings, name: string): Promise<void> {
  if ((await store.get(PREFIX + name)) === undefined) {
    throw new SkilltabError("no-such-workflow", `No workflow called ${JSON.stringify(name)} is saved.`);
  }
  await store.write({ remove: [PREFIX + name] });
}

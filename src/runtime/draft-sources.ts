/** The files with which a draft starts. */
import { EventLog } from "../agent/event-log.ts";
import { outlineOf } from "../authoring/from-conversation.ts";
import { nameProblem } from "../authoring/lint/spec.ts";
import type { DraftSource } from "../authoring/studio-types.ts";
import { skillFrom, TEMPLATES } from "../authoring/templates.ts";
import { SkilltabError } from "../core/errors.ts";
import type { FileData } from "../core/files.ts";
import type { Skill } from "../core/skill.ts";
import { readAll } from "../files/archives/listing.ts";
import { Workspace } from "../files/workspace.ts";
import { principalOf } from "../sandbox/grants.ts";
import { normalText } from "../skills/pack.ts";
import type { Services } from "./services.ts";
import { installedSkill } from "./skills.ts";

export async function filesOf({ library }: Services, { name, files }: Skill): Promise<Map<string, Blob>> {
  const contents = new Map(files.map((path) => [path, new Blob()]));
  await readAll(files, async (path) => {
    const blob = await library.read(name, path);
    if (!blob) throw new SkilltabError("no-such-skill", `${name} was changed or removed. Try again.`);
    contents.set(path, blob);
  });
  return contents;
}

function renamed(text: string, name: string): string {
  const line = `name: ${name}`;
  const [head] = /^\s*---.*\n(?:.*\n)*?(?:---|\.\.\.)/.exec(text) ?? [];
  if (!head) return `---\n${line}\n---\n\n${text}`;
  const mended = /^name:/m.test(head)
    ? head.replace(/^name:.*(\n[ \t]+.*)*/gm, line)
    : head.replace(/---.*\n/, `$&${line}\n`);
  return mended + text.slice(head.length);
}

async function fork(services: Services, skill: Skill, name: string): Promise<Map<string, FileData>> {
  const { origin, source = skill.name } = skill;
  const principal = principalOf(skill);
  // A draft runs without asking, so the question that guards a URL's code is put now.
  if (origin === "url" && !(await services.grants.allow({ kind: "run", principal, target: source })))
    throw new SkilltabError(
      "not-approved",
      `${skill.name} came from a URL. Allow its code to run, to fork it.`,
    );
  const files = new Map<string, FileData>();
  for (const [path, blob] of await filesOf(services, skill)) {
    if (path.toLowerCase() !== "skill.md") files.set(path, blob);
    else files.set("SKILL.md", renamed(normalText(await blob.text()), name));
  }
  const { description } = skill;
  // A typed script can be a skill with no SKILL.md.
  return files.has("SKILL.md")
    ? files
    : new Map([...skillFrom(name, { description, body: description, requests: [] }), ...files]);
}

async function fromConversation(services: Services, id: string, name: string): Promise<Map<string, string>> {
  const { store, limits, sandbox } = services;
  const workspace = await Workspace.open(store, id, limits);
  const paths = new Set(workspace.list().map(({ path }) => path));
  const outline = await outlineOf(await new EventLog(store, id).read(), async (path) =>
    paths.has(path) ? workspace.read(path).text() : undefined,
  ).finally(() => workspace.tree.close());
  if (!outline)
    throw new SkilltabError("empty-conversation", "The conversation has no request to make a skill of.");
  return new Map(Array.from(skillFrom(name, outline), ([path, text]) => [path, sandbox.mask(text)]));
}

export async function startDraft(
  services: Services,
  source: DraftSource,
): Promise<[string, Map<string, FileData>]> {
  const original = "fork" in source ? await installedSkill(services.library, source.fork) : undefined;
  const name = (source.name ?? `${original?.name.replaceAll("_", "-") ?? "skill"}-copy`)
    .trim()
    .normalize("NFKC");
  const problem = nameProblem(name);
  if (problem) throw new SkilltabError("name-invalid", `The name ${problem}.`);
  if (original) return [name, await fork(services, original, name)];
  if ("conversation" in source) return [name, await fromConversation(services, source.conversation, name)];
  if ("template" in source && Object.hasOwn(TEMPLATES, source.template))
    return [name, skillFrom(name, TEMPLATES[source.template])];
  throw new SkilltabError("no-such-template", `The templates are: ${Object.keys(TEMPLATES).join(", ")}.`);
}

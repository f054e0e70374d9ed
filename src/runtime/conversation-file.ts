/** A conversation as one zip that people can read: `conversation.json`, and its files under `workspace/`. */

import * as z from "zod/mini";
import { SkilltabError } from "../core/errors.ts";
import type { AgentEvent } from "../core/events.ts";
import type { Limits } from "../core/limits.ts";
import { readOwnZip } from "../files/archives/read-own-zip.ts";
import { writeZip } from "../files/archives/write-zip.ts";
import { numbered } from "../files/paths.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { FORMAT_VERSION } from "../storage/store.ts";

const MANIFEST = "conversation.json";
const FOLDER = "workspace/";

export interface ConversationFile {
  title: string;
  events: AgentEvent[];
  files: (readonly [path: string, data: Blob])[];
}

const paths = z.optional(z.array(z.string()));
const call = { id: z.string(), name: z.string() };
/** What the chat and the model's history are built from. The trace's events are not imported. */
const EVENTS: Record<string, z.ZodMiniType> = {
  user: z.looseObject({
    text: z.string(),
    files: z.array(z.object({ path: z.string(), size: z.number() })),
    time: z.number(),
    command: z.optional(z.object({ line: z.string(), skill: z.optional(z.string()) })),
  }),
  skill: z.looseObject({ name: z.string(), instructions: z.string() }),
  text: z.looseObject({ text: z.string() }),
  hint: z.looseObject({ text: z.string() }),
  reasoning: z.looseObject({ text: z.string() }),
  "tool-call": z.looseObject(call),
  "tool-result": z.looseObject({
    ...call,
    output: z.string(),
    isError: z.boolean(),
    durationMs: z.number(),
    changed: paths,
    removed: paths,
    readFromSkill: paths,
  }),
  error: z.looseObject({ code: z.string(), message: z.string() }),
  done: z.looseObject({ reason: z.string() }),
};
const manifest = z.object({
  format: z.int(),
  title: z.string(),
  events: z.array(z.looseObject({ type: z.string() })),
});

/** JSON in which `mask` has seen every string. */
export function maskedJson(value: unknown, mask: (text: string) => string): Blob {
  const text = JSON.stringify(value, (_, item) => (typeof item === "string" ? mask(item) : item), 2);
  return new Blob([text], { type: "application/json" });
}

/** Secrets are masked in the events and in every file whose name or content holds one. */
export async function writeConversation(
  { title, events, files }: ConversationFile,
  sandbox: Pick<Sandbox, "mask" | "maskFile">,
): Promise<Blob> {
  const mask = (text: string) => sandbox.mask(text);
  const entries: [string, Blob][] = [[MANIFEST, maskedJson({ format: FORMAT_VERSION, title, events }, mask)]];
  const taken = new Set(files.map(([path]) => path));
  for (const [path, data] of files) {
    let name = mask(path);
    for (let number = 2; name !== path && taken.has(name); number++) name = numbered(mask(path), number);
    taken.add(name);
    entries.push([FOLDER + name, await sandbox.maskFile(data)]);
  }
  return writeZip(entries);
}

export async function readConversation(zip: Blob, limits: Limits): Promise<ConversationFile> {
  const entries = await readOwnZip(zip, {
    bytes: limits.workspaceBytes + limits.outputBytes,
    files: limits.workspaceFiles + 1,
  });
  try {
    const { format, title, events } = manifest.parse(JSON.parse((await entries.get(MANIFEST)?.text()) ?? ""));
    if (format > FORMAT_VERSION)
      throw new SkilltabError("storage-too-new", "This conversation was exported by a newer Skilltab.");
    return {
      title,
      // What a change replaced is not exported, so none can be undone.
      events: events.flatMap(({ changeId: _, ...event }) =>
        Object.hasOwn(EVENTS, event.type) ? (EVENTS[event.type]?.parse(event) as AgentEvent) : [],
      ),
      files: [...entries].flatMap(([path, data]) =>
        path.startsWith(FOLDER) ? [[path.slice(FOLDER.length), data] as const] : [],
      ),
    };
  } catch (cause) {
    if (cause instanceof SkilltabError) throw cause;
    throw new SkilltabError(
      "bad-conversation",
      `This is not an exported conversation: it has no readable ${MANIFEST}.`,
      { cause },
    );
  }
}

/** Files in, and results out. */
import { lookup } from "mrmime";
import type { AgentEvent, Conversation } from "../index.ts";
import type { Files } from "./element.ts";
import type { TurnResult } from "./types.ts";

export function byPath(files: Files): [path: string, file: File][] {
  if (files instanceof File) return [[files.name, files]];
  if (Symbol.iterator in files) return [...(files as Iterable<File>)].map((file) => [file.name, file]);
  return Object.entries(files).map(([path, data]) => [path, new File([data as BlobPart], path)]);
}

export function readFiles({ files }: Conversation, paths: Iterable<string>): Promise<File[]> {
  return Promise.all(
    [...paths].map(async (path) => new File([await files.read(path)], path, { type: lookup(path) })),
  );
}

/** Sums up the events of one turn. */
export class Outcome {
  readonly #changed = new Set<string>();
  #text = "";
  #error: TurnResult["error"];

  add(event: AgentEvent): void {
    if (event.type === "text") this.#text += event.text;
    if (event.type === "error") this.#error = { code: event.code, message: event.message };
    if (event.type !== "tool-result") return;
    this.#text = "";
    for (const path of event.changed ?? []) this.#changed.add(path);
  }

  async result(conversation: Conversation, reason: TurnResult["reason"]): Promise<TurnResult> {
    const paths = (await conversation.files.list())
      .map(({ path }) => path)
      .filter((path) => this.#changed.has(path));
    return { text: this.#text, files: await readFiles(conversation, paths), reason, error: this.#error };
  }
}

import type { AgentEvent } from "../core/events.ts";
import type { ExecOptions, ExecResult } from "../core/exec.ts";
import type { FileData } from "../core/files.ts";
import type { TestOptions } from "./studio-types.ts";

/** An empty conversation that is never listed, and is deleted after its test. */
export interface Scratch {
  files: { write(path: string, data: FileData): Promise<void>; read(path: string): Promise<Uint8Array> };
  exec(commandLine: string, options: ExecOptions): Promise<ExecResult>;
  send(
    text: string,
    options: { files?: Record<string, FileData>; signal?: AbortSignal },
  ): AsyncIterable<AgentEvent>;
}

interface ScratchOptions {
  /** A skill that the model is not told of. */
  without?: string;
  /** The host's and servers' tools are offered, but refuse to run. */
  dryRun?: boolean;
}

export type InScratch = <T>(job: (scratch: Scratch) => Promise<T>, options?: ScratchOptions) => Promise<T>;

/** One case after another. A case that was stopped half way gives no result. */
export async function runCases<Case, Result>(
  cases: readonly Case[],
  run: (item: Case, index: number) => Promise<Result>,
  { signal, onResult }: TestOptions<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, item] of cases.entries()) {
    signal?.throwIfAborted();
    const result = await run(item, index);
    signal?.throwIfAborted();
    results.push(result);
    onResult?.(result, index, cases.length);
  }
  return results;
}

export function shareOf(part: number, whole: number): number | undefined {
  return whole > 0 ? part / whole : undefined;
}

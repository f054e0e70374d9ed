/** Runs our own Python in a worker that no skill code has touched, so that every principal can trust the result. */
import { SkilltabError } from "../../../core/errors.ts";
import type { Limits } from "../../../core/limits.ts";
import { toBytes } from "../../../files/contents.ts";
import type { SandboxWorker } from "../../pool.ts";
import type { FileChange, Job, PythonPackage } from "../../protocol.ts";
import { runJob } from "../../run.ts";
import { buildVolume } from "../../volume.ts";

const TIME_LIMIT_MS = 300_000;

export interface Workers {
  take(signal: AbortSignal): Promise<SandboxWorker>;
  /** Aborts when the agent is disposed. */
  lifetime: AbortSignal;
  limits: Limits;
}

interface Task {
  /** In `_skilltab.packages`. */
  module: "resolver" | "compiler";
  input?: unknown;
  packages: PythonPackage[];
  signal: AbortSignal;
  answer?(question: never): Promise<unknown>;
}

export async function runCleanPython(
  { take, limits }: Workers,
  { module, input = null, packages, signal, answer }: Task,
): Promise<{ stdout: string; changes: Map<string, FileChange> }> {
  const empty = buildVolume(new Map(), new Map());
  const job: Job = {
    command: ["python", "-I", "-m", `_skilltab.packages.${module}`],
    env: {},
    stdin: await toBytes(JSON.stringify(input)),
    volumes: { conversation: empty, principal: empty, library: empty },
    asSkill: false,
    hidden: [],
    room: { bytes: limits.unpackedBytes, files: limits.archiveEntries },
    limits,
    answers: new Map([['"given"', { packages }]]),
  };
  const { ending, stdout, stderr } = await runJob(await take(signal), job, {
    timeoutMs: TIME_LIMIT_MS,
    signal,
    async serve(request, run) {
      if (request.kind !== "python-packages" || !answer) throw new Error("This worker has no such right.");
      return { value: await run.untimed(answer(JSON.parse(request.question) as never)) };
    },
  });
  signal.throwIfAborted();
  if (ending.type === "exit" && ending.code === 0) return { stdout, changes: ending.changes };
  const reason = ending.type === "killed" ? ending.reason : stderr.trim().split("\n").at(-1);
  throw new SkilltabError("package-installer", `The package ${module} failed: ${reason}`);
}

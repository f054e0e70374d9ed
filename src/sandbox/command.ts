/** One planned command, from its job to its saved files. */
import { abortable } from "../core/abort.ts";
import { messageOf } from "../core/errors.ts";
import type { ExecOptions, ExecResult } from "../core/exec.ts";
import type { Limits } from "../core/limits.ts";
import type { MountSource, Mounts } from "../core/skill.ts";
import { toBytes } from "../files/contents.ts";
import type { FileTree } from "../files/file-tree.ts";
import type { Workspace } from "../files/workspace.ts";
import { sortChanges } from "./changes.ts";
import { HOME } from "./layout.ts";
import type { Plan } from "./plan.ts";
import type { SandboxWorker } from "./pool.ts";
import type { Exit, Job, PythonAnswer } from "./protocol.ts";
import type { CommandRequests } from "./requests.ts";
import { EXIT, runJob } from "./run.ts";
import { buildVolume, type Volume } from "./volume.ts";

export interface Command extends Pick<ExecOptions, "stdin" | "timeoutMs"> {
  plan: Plan;
  library: MountSource;
  workspace: Workspace;
  /** The principal's files. */
  own: FileTree;
  secrets?: Record<string, string>;
  requests: CommandRequests;
  limits: Limits;
  signal: AbortSignal;
  hiddenFolders(mounts: Mounts): Promise<string[]>;
  takeWorker(signal: AbortSignal): Promise<SandboxWorker>;
}

type Output = Pick<ExecResult, "stdout" | "stderr">;

const BASE_ENV = {
  PATH: `/usr/bin:/bin:${HOME}/.local/bin`,
  USER: "user",
  LOGNAME: "user",
  LANG: "C.UTF-8",
  SHELL: "/bin/bash",
};

/** For packages, in a browser where Python cannot wait for them. */
const MOST_RESTARTS = 50;
const REBUILD_DELAY_MS = 100;

const volumes = new WeakMap<object, Volume>();

function currentVolume(source: FileTree | Mounts): Volume {
  const revision = "revision" in source ? source.revision : source;
  const volume = volumes.get(revision) ?? buildVolume(source.entries, source.blobs);
  volumes.set(revision, volume);
  return volume;
}

function withNote(stderr: string, note: string): string {
  return `${stderr}${stderr === "" || stderr.endsWith("\n") ? "" : "\n"}skilltab: ${note}\n`;
}

export function failure(exitCode: number, reason: string, output?: Output): ExecResult {
  const { stdout = "", stderr = "" } = output ?? {};
  return { stdout, stderr: withNote(stderr, reason), exitCode, changed: [], removed: [], readFromSkill: [] };
}

async function jobOf(command: Command, mounts: Mounts): Promise<Job> {
  const { plan, workspace, own, secrets, stdin, limits } = command;
  return {
    command: plan.command,
    entry: plan.entry,
    env: { ...BASE_ENV, ...secrets, ...Object.fromEntries(plan.variables) },
    stdin: await toBytes(plan.hereDocument ?? stdin ?? ""),
    hidden: await command.hiddenFolders(mounts),
    volumes: {
      conversation: currentVolume(workspace.tree),
      principal: currentVolume(own),
      library: currentVolume(mounts),
    },
    skillDir: plan.active?.realDir,
    asSkill: plan.asSkill,
    room: workspace.tree.room,
    limits,
  };
}

async function keep(exit: Exit, output: Output, { workspace, own, limits }: Command): Promise<ExecResult> {
  try {
    const stored = { conversation: workspace.tree.entries, principal: own.entries };
    const { conversation, principal, droppedLinks, ...paths } = sortChanges(exit, stored, limits);
    let changeId: string | undefined;
    if (exit.changes.size > 0) {
      changeId = await workspace.commit(await workspace.tree.stage(conversation), await own.stage(principal));
      // Ahead of the next command, which then does not wait for it.
      setTimeout(() => [workspace.tree, own].map(currentVolume), REBUILD_DELAY_MS);
    }
    const stderr = droppedLinks
      .map((path) => `The link ${path} was not kept, since it leads out of the workspace.`)
      .reduce(withNote, output.stderr);
    return { stdout: output.stdout, stderr, exitCode: exit.code, ...paths, ...(changeId && { changeId }) };
  } catch (error) {
    return failure(EXIT.killed, `${messageOf(error)} No file was changed.`, output);
  }
}

/** A killed command changed nothing, so one that lacks a file or a package starts over once that is here. */
export async function runCommand(command: Command): Promise<ExecResult> {
  const { plan, library, requests, signal, timeoutMs = command.limits.commandMs } = command;
  const active = plan.active?.skill;
  const answers = new Map<string, PythonAnswer>();
  const fetched = new Set<string>();
  for (let restarts = 0; ; ) {
    const mounts = await library.mounts();
    if (active && mounts.skills.get(active.name)?.skill.digest !== active.digest) {
      const reason = `The skill ${active.name} changed as the command started. Run it again.`;
      return failure(EXIT.notAllowed, reason);
    }
    const job = { ...(await jobOf(command, mounts)), answers };
    const { ending, ...output } = await runJob(await command.takeWorker(signal), job, {
      timeoutMs,
      signal,
      serve: (request, run) => requests.serve(request, run),
    });
    const giveUp = (reason: string) => failure(EXIT.killed, reason, output);

    if (ending.type === "killed")
      return failure(ending.code, `${ending.reason} No file was changed.`, output);
    if (ending.type === "exit") {
      const result = await keep(ending, output, command);
      return plan.asSkill ? { ...result, principal: active?.name } : result;
    }
    if (ending.type === "unanswered") {
      const answering = requests.answerPython(ending.question, { signal, untimed: (wait) => wait });
      answers.set(ending.question, await abortable(answering, signal));
      if (requests.hadEffects || ++restarts > MOST_RESTARTS)
        return giveUp("A package had to be loaded first. Run the command again.");
      continue;
    }
    // Each start has the whole time limit, so only a file that really is missing earns one.
    const { path } = ending;
    const entry = mounts.entries.get(path);
    if (fetched.has(path) || entry?.kind !== "file" || mounts.blobs.has(entry.blob))
      return giveUp(`${path.slice(0, 200)} could not be downloaded.`);
    fetched.add(path);
    await library.download(path, signal);
    if (requests.hadEffects) return giveUp(`${path} had to be downloaded first. Run the command again.`);
  }
}

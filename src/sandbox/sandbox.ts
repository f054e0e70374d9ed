import { abortable } from "../core/abort.ts";
import { messageOf, SkilltabError } from "../core/errors.ts";
import type { ApprovalRequest, Approve, ExecOptions, ExecResult, Principal } from "../core/exec.ts";
import type { Limits } from "../core/limits.ts";
import type { MountedSkill, MountSource, Mounts } from "../core/skill.ts";
import type { CallableTools } from "../core/tool.ts";
import { toBytes } from "../files/contents.ts";
import { FileTree } from "../files/file-tree.ts";
import type { Workspace } from "../files/workspace.ts";
import type { Store } from "../storage/store.ts";
import { sortChanges } from "./changes.ts";
import type { FrameMode } from "./frame.ts";
import { Grants, principalPrefix } from "./grants.ts";
import { HOME } from "./layout.ts";
import type { NpmSources } from "./packages/npm.ts";
import type { PythonSources } from "./packages/python/catalogue.ts";
import type { PythonPackages } from "./packages/python/index.ts";
import { type Plan, planCommand } from "./plan.ts";
import { type SandboxWorker, WorkerPool } from "./pool.ts";
import type { Exit, Job, ProgramName, PythonAnswer } from "./protocol.ts";
import { CommandRequests } from "./requests.ts";
import { EXIT, runJob } from "./run.ts";
import { fetchAsset } from "./runtime-files.ts";
import { buildVolume, type Volume } from "./volume.ts";

export interface SandboxSettings extends PythonSources, NpmSources {
  /** How the frame loads. By default `srcdoc`, which works offline, and `src` where the page's CSP forbids that. */
  frame?: FrameMode;
  /** For sites without CORS: a URL of your own, with `{url}` where the encoded address goes. */
  relay?: string;
}

export interface SandboxOptions extends SandboxSettings {
  library: MountSource | Promise<MountSource>;
  store: Store | Promise<Store>;
  limits: Limits;
  approve?: Approve;
  secrets?: Record<string, Record<string, string>>;
}

export interface CommandContext {
  workspace: Workspace;
  /** Names of the conversation's loaded skills, oldest first. */
  loaded: readonly string[];
  tools: CallableTools;
}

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

function principalOf({ skill: { id, digest, name } }: MountedSkill): Principal {
  return { kind: "skill", id, digest, name };
}

function failure(exitCode: number, reason: string, stdout = "", stderr = ""): ExecResult {
  return { stdout, stderr: withNote(stderr, reason), exitCode, changed: [], removed: [], readFromSkill: [] };
}

function withNote(stderr: string, note: string): string {
  return `${stderr}${stderr === "" || stderr.endsWith("\n") ? "" : "\n"}skilltab: ${note}\n`;
}

/** Runs commands, each in a fresh worker inside the opaque-origin frame. */
export class Sandbox {
  #options: SandboxOptions;
  readonly #disposed = new AbortController();
  readonly #volumes = new WeakMap<object, { revision: number; volume: Volume }>();
  #unapproved = new WeakMap<Mounts, MountedSkill[]>();
  /** Digests of packs from URLs that the user has let run. */
  readonly #approved = new Set<string>();
  readonly #ownFiles = new Map<string, Promise<FileTree>>();
  readonly #programs = new Map<ProgramName, Promise<Blob>>();
  #pythonPackages: PythonPackages | undefined;
  #pool: Promise<WorkerPool> | undefined;

  constructor(options: SandboxOptions) {
    this.#options = options;
  }

  /** Starts booting ahead of the first command. Never throws: it gives what failed, and that command tries again. */
  async warm(): Promise<SkilltabError | undefined> {
    if (typeof document === "undefined") return undefined;
    return this.#openPool().then(
      () => undefined,
      (error) => error,
    );
  }

  /** Resolves with an exit code whatever the command does. Rejects only if the sandbox cannot start. */
  async exec(commandLine: string, context: CommandContext, options: ExecOptions = {}): Promise<ExecResult> {
    const signal = AbortSignal.any([this.#disposed.signal, ...(options.signal ? [options.signal] : [])]);
    try {
      const result = await this.#exec(commandLine, context, options, signal);
      return { ...result, stdout: this.mask(result.stdout), stderr: this.mask(result.stderr) };
    } catch (error) {
      if (signal.aborted) return failure(EXIT.aborted, "The command was stopped.");
      if (error instanceof SkilltabError && error.code !== "sandbox-unavailable")
        return failure(EXIT.notAllowed, error.message);
      throw error;
    }
  }

  /** Later commands use these. */
  configure(settings: Pick<SandboxOptions, "secrets" | keyof SandboxSettings>): void {
    this.#options = { ...this.#options, ...settings };
  }

  /** After a grant is revoked. */
  forgetApprovals(): void {
    this.#approved.clear();
    this.#unapproved = new WeakMap();
  }

  /** Hides every secret's value in `text`. */
  mask(text: string): string {
    const values = Object.values(this.#options.secrets ?? {}).flatMap((secrets) => Object.values(secrets));
    return values
      .filter(Boolean)
      .sort((a, b) => b.length - a.length)
      .reduce((masked, value) => masked.replaceAll(value, "***"), text);
  }

  dispose(): void {
    this.#disposed.abort();
    void Promise.allSettled([this.#pool?.then((pool) => pool.close("The agent was disposed."))]);
  }

  async #exec(
    commandLine: string,
    context: CommandContext,
    options: ExecOptions,
    signal: AbortSignal,
  ): Promise<ExecResult> {
    signal.throwIfAborted();
    const { limits, secrets } = this.#options;
    const { workspace, loaded } = context;
    const library = await this.#options.library;
    const store = await this.#options.store;
    const grants = new Grants(store, this.#options.approve);
    let mounts = await library.mounts();
    const named = options.skill === undefined ? undefined : mounts.skills.get(options.skill);
    if (options.skill !== undefined && !named)
      return failure(EXIT.missing, `No skill named ${options.skill} is installed.`);

    await workspace.tree.refresh();
    const plan = planCommand(commandLine, { mounts, named, loaded, files: workspace.tree.entries });
    const { active } = plan;
    const hidden = await abortable(this.#hiddenFolders(mounts, plan, grants), signal);
    if (active) await library.download(active.realDir, signal);
    const principal: Principal =
      plan.asSkill && active ? principalOf(active) : { kind: "conversation", id: workspace.conversationId };
    const own = await this.filesOf(principal);
    const ownSecrets =
      principal.kind === "skill" && secrets && Object.hasOwn(secrets, principal.name)
        ? secrets[principal.name]
        : {};

    const { relay } = this.#options;
    const requests = new CommandRequests(
      {
        store,
        limits,
        grants,
        tools: context.tools,
        relay,
        onProgress: options.onProgress,
        loadProgram: (name) => this.#loadProgram(name),
        installNpm: async (request, access) => {
          const { installNpm } = await import("./packages/npm.ts");
          const { npmRegistry } = this.#options;
          return installNpm(
            request,
            { store, conversationId: workspace.conversationId, npmRegistry },
            access,
          );
        },
        answerPython: async (question, access) =>
          (await this.#openPythonPackages(store)).answer(
            question,
            workspace.conversationId,
            this.#options,
            access,
          ),
      },
      principal,
    );

    const answers = new Map<string, PythonAnswer>();
    for (const fetched = new Set<string>(); ; ) {
      mounts = await library.mounts();
      if (active && mounts.skills.get(active.skill.name)?.skill.digest !== active.skill.digest) {
        return failure(
          EXIT.notAllowed,
          `The skill ${active.skill.name} changed as the command started. Run it again.`,
        );
      }
      const job: Job = {
        command: plan.command,
        entry: plan.entry,
        env: { ...BASE_ENV, ...ownSecrets, ...Object.fromEntries(plan.variables) },
        stdin: await toBytes(plan.hereDocument ?? options.stdin ?? ""),
        volumes: {
          conversation: this.#volumeOf(workspace.tree),
          principal: this.#volumeOf(own),
          library: this.#volumeOf(mounts),
        },
        skillDir: active?.realDir,
        asSkill: plan.asSkill,
        hidden,
        room: workspace.tree.room,
        limits,
        answers,
      };
      const worker = await this.#takeWorker(signal);
      const timeoutMs = options.timeoutMs ?? limits.commandMs;
      const { ending, stdout, stderr } = await runJob(worker, job, {
        timeoutMs,
        signal,
        serve: (request, run) => requests.serve(request, run),
      });
      if (ending.type === "killed")
        return failure(ending.code, `${ending.reason} No file was changed.`, stdout, stderr);
      if (ending.type === "exit") {
        const result = await this.#keep(ending, workspace, own, { stdout, stderr });
        // Ahead of the next command, which then does not wait for it.
        if (ending.changes.size > 0)
          setTimeout(() => [workspace.tree, own].map((tree) => this.#volumeOf(tree)), REBUILD_DELAY_MS);
        return principal.kind === "skill" ? { ...result, principal: principal.name } : result;
      }
      // A killed command changed nothing, so it can start over once what it lacked is here.
      if (ending.type === "unanswered") {
        const answering = requests.answerPython(ending.question, { signal, untimed: (wait) => wait });
        answers.set(ending.question, await abortable(answering, signal));
        if (!requests.hadEffects && answers.size <= MOST_RESTARTS) continue;
        return failure(
          EXIT.killed,
          "A package had to be loaded first. Run the command again.",
          stdout,
          stderr,
        );
      }
      if (fetched.has(ending.path) || !mounts.entries.has(ending.path)) {
        return failure(EXIT.killed, `${ending.path.slice(0, 200)} could not be downloaded.`, stdout, stderr);
      }
      fetched.add(ending.path);
      await library.download(ending.path, signal);
      if (requests.hadEffects) {
        return failure(
          EXIT.killed,
          `${ending.path} had to be downloaded first. Run the command again.`,
          stdout,
          stderr,
        );
      }
    }
  }

  async #keep(
    exit: Exit,
    workspace: Workspace,
    own: FileTree,
    { stdout, stderr }: Pick<ExecResult, "stdout" | "stderr">,
  ): Promise<ExecResult> {
    try {
      const stored = { conversation: workspace.tree.entries, principal: own.entries };
      const changes = sortChanges(exit.changes, stored, this.#options.limits.pathLength);
      const changeId =
        exit.changes.size === 0
          ? undefined
          : await workspace.commit(
              await workspace.tree.stage(changes.conversation),
              await own.stage(changes.principal),
            );
      const notes = changes.droppedLinks.map(
        (path) => `The link ${path} was not kept, since it leads out of the workspace.`,
      );
      const { changed, removed } = changes;
      return {
        stdout,
        stderr: notes.reduce(withNote, stderr),
        exitCode: exit.code,
        changed,
        removed,
        readFromSkill: exit.readFromSkill,
        ...(changeId && { changeId }),
      };
    } catch (error) {
      return failure(EXIT.killed, `${messageOf(error)} No file was changed.`, stdout, stderr);
    }
  }

  /** Asks about the active skill if it came from a URL, and names the folders of those not yet approved. */
  async #hiddenFolders(mounts: Mounts, { active }: Plan, grants: Grants): Promise<string[]> {
    const request = (skill: MountedSkill): ApprovalRequest => ({
      kind: "run",
      principal: principalOf(skill),
      target: skill.skill.source ?? skill.skill.name,
    });
    let waiting = this.#unapproved.get(mounts);
    if (!waiting) {
      waiting = [...mounts.skills.values()].filter(({ skill }) => skill.origin === "url");
      await Promise.all(
        waiting.map(
          async (skill) => (await grants.has(request(skill))) && this.#approved.add(skill.skill.digest),
        ),
      );
      this.#unapproved.set(mounts, waiting);
    }
    if (active?.skill.origin === "url" && !this.#approved.has(active.skill.digest)) {
      if (!(await grants.allow(request(active)))) {
        throw new SkilltabError(
          "not-approved",
          `The skill ${active.skill.name} came from a URL, and running its code was not allowed.`,
        );
      }
      this.#approved.add(active.skill.digest);
    }
    const folders = waiting
      .filter(({ skill }) => !this.#approved.has(skill.digest))
      .flatMap(({ skill, realDir, packDir }) => (realDir === skill.dir ? [realDir] : [skill.dir, packDir]));
    return [...new Set(folders)];
  }

  /** Its `$HOME`, and what it wrote into skills' folders. */
  async filesOf(principal: Principal): Promise<FileTree> {
    const prefix = `${principalPrefix(principal)}files`;
    let tree = this.#ownFiles.get(prefix);
    if (!tree) {
      tree = Promise.resolve(this.#options.store).then((store) =>
        FileTree.open(store, prefix, this.#options.limits),
      );
      tree.catch(() => this.#ownFiles.delete(prefix));
      this.#ownFiles.set(prefix, tree);
    }
    await (await tree).refresh();
    return tree;
  }

  #volumeOf(source: FileTree | Mounts): Volume {
    const revision = "revision" in source ? source.revision : 0;
    let built = this.#volumes.get(source);
    if (built?.revision !== revision) {
      built = { revision, volume: buildVolume(source.entries, source.blobs) };
      this.#volumes.set(source, built);
    }
    return built.volume;
  }

  /** A spare that died while it waited is no fault of this command, which gets another. */
  async #takeLiveWorker(): Promise<SandboxWorker> {
    const worker = await (await this.#openPool()).take();
    if (!worker.failure) return worker;
    worker.kill();
    return (await this.#openPool()).take();
  }

  #takeWorker(signal: AbortSignal): Promise<SandboxWorker> {
    const taking = this.#takeLiveWorker();
    return abortable(taking, signal).catch((error) => {
      void Promise.allSettled([taking.then((unused) => unused.kill())]);
      throw error;
    });
  }

  async #openPythonPackages(store: Store): Promise<PythonPackages> {
    const { PythonPackages } = await import("./packages/python/index.ts");
    this.#pythonPackages ??= new PythonPackages(store, {
      take: (signal) => this.#takeWorker(signal),
      lifetime: this.#disposed.signal,
      limits: this.#options.limits,
    });
    return this.#pythonPackages;
  }

  /** A frame that crashed or never started is replaced. */
  #openPool(): Promise<WorkerPool> {
    const open = () => {
      this.#disposed.signal.throwIfAborted();
      return WorkerPool.open(this.#options.frame, (name) => this.#loadProgram(name));
    };
    this.#pool = this.#pool?.then((pool) => (pool.dead ? open() : pool), open) ?? open();
    return this.#pool;
  }

  #loadProgram(name: ProgramName): Promise<Blob> {
    const load = () => fetchAsset(name, (response) => response.blob());
    const program = this.#programs.get(name)?.catch(load) ?? load();
    this.#programs.set(name, program);
    return program;
  }
}

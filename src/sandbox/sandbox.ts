import { abortable } from "../core/abort.ts";
import { SkilltabError } from "../core/errors.ts";
import type { ExecOptions, ExecResult, Principal } from "../core/exec.ts";
import type { Limits } from "../core/limits.ts";
import type { MountSource } from "../core/skill.ts";
import type { CallableTools } from "../core/tool.ts";
import { FileTree } from "../files/file-tree.ts";
import type { Workspace } from "../files/workspace.ts";
import type { Store } from "../storage/store.ts";
import { failure, runCommand } from "./command.ts";
import type { FrameMode } from "./frame.ts";
import { type Grants, principalOf, principalPrefix } from "./grants.ts";
import type { NpmSources } from "./packages/npm.ts";
import type { PythonSources } from "./packages/python/catalogue.ts";
import type { PythonPackages } from "./packages/python/index.ts";
import { planCommand } from "./plan.ts";
import { RemotePacks } from "./remote-packs.ts";
import { CommandRequests, type Services } from "./requests.ts";
import { EXIT } from "./run.ts";
import { Secrets, type SecretValues } from "./secrets.ts";
import { WorkerSupply } from "./supply.ts";

export interface SandboxSettings extends PythonSources, NpmSources {
  /** How the frame loads. By default `srcdoc`, which works offline, and `src` where the page's CSP forbids that. */
  frame?: FrameMode;
  /** For sites without CORS: a URL of your own, with `{url}` where the encoded address goes. */
  relay?: string;
}

interface SandboxOptions {
  /** Python boots while these open. */
  opening: Promise<{ store: Store; library: MountSource; grants: Grants }>;
  limits: Limits;
  settings?: SandboxSettings;
  secrets?: SecretValues;
}

interface CommandContext {
  workspace: Workspace;
  /** Names of the conversation's loaded skills, oldest first. */
  loaded: readonly string[];
  tools: CallableTools;
}

/** Decides with whose rights each command runs, and runs it in a fresh worker inside the opaque-origin frame. */
export class Sandbox {
  readonly #opening: SandboxOptions["opening"];
  readonly #limits: Limits;
  readonly #secrets: Secrets;
  readonly #life = new AbortController();
  readonly #workers = new WorkerSupply(() => this.#settings.frame, this.#life.signal);
  readonly #ownFiles = new Map<string, Promise<FileTree>>();
  #settings: SandboxSettings;
  #remotePacks = new RemotePacks();
  #pythonPackages: PythonPackages | undefined;

  constructor({ opening, limits, settings, secrets }: SandboxOptions) {
    this.#opening = opening;
    this.#limits = limits;
    this.#settings = { ...settings };
    this.#secrets = new Secrets(secrets);
  }

  /** Starts booting ahead of the first command. Never throws: it gives what failed, and that command tries again. */
  async warm(): Promise<SkilltabError | undefined> {
    if (typeof document === "undefined") return undefined;
    return this.#workers.open().then(
      () => undefined,
      (error) => error,
    );
  }

  /** Resolves with an exit code whatever the command does. Rejects only if the sandbox cannot start. */
  async exec(commandLine: string, context: CommandContext, options: ExecOptions = {}): Promise<ExecResult> {
    const signal = AbortSignal.any([this.#life.signal, ...(options.signal ? [options.signal] : [])]);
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
  configure(options: { sandbox?: SandboxSettings; secrets?: SecretValues }): void {
    this.#settings = { ...this.#settings, ...options.sandbox };
    if ("secrets" in options) this.#secrets.replace(options.secrets);
  }

  /** After a grant is revoked. */
  forgetApprovals(): void {
    this.#remotePacks = new RemotePacks();
  }

  /** Hides every secret's value in `text`. */
  mask(text: string): string {
    return this.#secrets.mask(text);
  }

  maskFile(file: Blob): Promise<Blob> {
    return this.#secrets.maskFile(file);
  }

  /** Its `$HOME`, and what it wrote into skills' folders. */
  async filesOf(principal: Principal): Promise<FileTree> {
    const prefix = `${principalPrefix(principal)}files`;
    let tree = this.#ownFiles.get(prefix);
    if (!tree) {
      tree = this.#opening.then(({ store }) => FileTree.open(store, prefix, this.#limits));
      tree.catch(() => this.#ownFiles.delete(prefix));
      this.#ownFiles.set(prefix, tree);
    }
    await (await tree).refresh();
    return tree;
  }

  dispose(): void {
    this.#life.abort();
  }

  async #exec(
    commandLine: string,
    { workspace, loaded, tools }: CommandContext,
    { skill: name, stdin, timeoutMs, onProgress }: ExecOptions,
    signal: AbortSignal,
  ): Promise<ExecResult> {
    signal.throwIfAborted();
    const { store, library, grants } = await this.#opening;
    const mounts = await library.mounts();
    const named = name === undefined ? undefined : mounts.skills.get(name);
    if (name !== undefined && !named) return failure(EXIT.missing, `No skill named ${name} is installed.`);

    await workspace.tree.refresh();
    const plan = planCommand(commandLine, { mounts, named, loaded, files: workspace.tree.entries });
    if (plan.active) {
      await abortable(this.#remotePacks.admit(plan.active, mounts, grants), signal);
      await library.download(plan.active.realDir, signal);
    }
    const acting = plan.asSkill ? plan.active : undefined;
    const id = workspace.conversationId;
    const principal: Principal = acting ? principalOf(acting.skill) : { kind: "conversation", id };
    const limits = this.#limits;
    const { relay } = this.#settings;
    const services = { store, limits, grants, tools, relay, onProgress, ...this.#installers(store, id) };
    return runCommand({
      plan,
      library,
      workspace,
      own: await this.filesOf(principal),
      secrets: acting && this.#secrets.of(acting),
      requests: new CommandRequests(services, principal),
      limits,
      stdin,
      timeoutMs,
      signal,
      hiddenFolders: (current) => this.#remotePacks.hiddenFolders(current, grants),
      takeWorker: this.#workers.take,
    });
  }

  /** Their code loads when a command first needs it. */
  #installers(
    store: Store,
    conversationId: string,
  ): Pick<Services, "loadProgram" | "installNpm" | "answerPython"> {
    const { take, loadProgram } = this.#workers;
    return {
      loadProgram,
      installNpm: async (request, access) => {
        const { installNpm } = await import("./packages/npm.ts");
        return installNpm(
          request,
          { store, conversationId, npmRegistry: this.#settings.npmRegistry },
          access,
        );
      },
      answerPython: async (question, access) => {
        const { PythonPackages } = await import("./packages/python/index.ts");
        const workers = { take, lifetime: this.#life.signal, limits: this.#limits };
        this.#pythonPackages ??= new PythonPackages(store, workers);
        return this.#pythonPackages.answer(question, conversationId, this.#settings, access);
      },
    };
  }
}

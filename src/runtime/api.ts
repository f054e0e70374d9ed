import type { SkillNeeds } from "../authoring/needs.ts";
import type { Studio } from "../authoring/studio-types.ts";
import type { SkilltabError } from "../core/errors.ts";
import type { AgentEvent, Ranked, UserEvent } from "../core/events.ts";
import type { ApprovalRequest, Approve, ExecOptions, ExecResult, Principal } from "../core/exec.ts";
import type { FileData, FileInfo } from "../core/files.ts";
import type { Limits } from "../core/limits.ts";
import type { EmbeddingsConfig, PrepareOptions } from "../core/model.ts";
import type { Script } from "../core/script.ts";
import type { Diagnostic, Skill } from "../core/skill.ts";
import type { HostTool } from "../core/tool.ts";
import type { Mcp, McpServerConfig } from "../mcp/types.ts";
import type { ModelCheck, ModelConfig } from "../models/index.ts";
import type { SandboxSettings } from "../sandbox/sandbox.ts";
import type { InstallResult, InstallOptions as LibraryInstallOptions } from "../skills/library.ts";
import type { SkillSource } from "../skills/sources.ts";
import type { ConversationInfo } from "../storage/conversations.ts";
import type {
  RunOptions,
  SaveOptions,
  WorkflowDiagnostic,
  WorkflowInfo,
  WorkflowOptions,
  WorkflowResult,
} from "../workflows/types.ts";

export interface AgentOptions {
  model?: ModelConfig;
  /** Installed for this agent's life only. What went wrong is in `agent.diagnostics`. */
  skills?: SkillSource[];
  /** Rank skills by meaning too. The model loads in the background, from the first ranking on. */
  embeddings?: EmbeddingsConfig;
  tools?: HostTool[];
  /** For this agent's life only; `agent.mcp.add` stores one. See docs/mcp.md. */
  mcp?: McpServerConfig[];
  /** Added to the system prompt. */
  instructions?: string;
  /** The name of a persistent store. Without it, everything is kept in memory. */
  storage?: string;
  /** Without it, everything that needs approval is denied. */
  approve?: Approve;
  /** Environment variables, by skill name. */
  secrets?: Record<string, Record<string, string>>;
  limits?: Partial<Limits>;
  sandbox?: SandboxSettings;
}

export type InstallOptions = Omit<LibraryInstallOptions, "persist" | "publisher">;

export interface Skills {
  /** Bad content is reported in `diagnostics`, not thrown. */
  install(source: SkillSource, options?: InstallOptions): Promise<InstallResult>;
  list(): Promise<Skill[]>;
  /** The skills that match, best first: the ranking that the loop itself uses. */
  rank(query: string): Promise<Ranked[]>;
  /** Like the `embeddings` option, but at once, with progress and errors. Resolves when every skill is embedded. */
  setEmbeddings(config: EmbeddingsConfig | undefined, options?: PrepareOptions): Promise<void>;
  /** The ways to run its scripts, each with a schema of its arguments. They are read from the source; nothing runs. */
  scripts(name: string): Promise<Script[]>;
  /** One of `Skill.files`. */
  read(name: string, path: string): Promise<Uint8Array<ArrayBuffer>>;
  remove(name: string): Promise<void>;
  /** Whether it runs here, and what it needs, judged from its scripts' text. */
  needs(name: string): Promise<SkillNeeds>;
  /** Caches the packages that its scripts import, for offline use. It asks as a run would; none of its code runs. */
  fetchPackages(name: string, options?: Pick<ExecOptions, "signal" | "onProgress">): Promise<void>;
  /** A disabled skill stays listed and its files stay mounted, but it is never offered or loaded. */
  setEnabled(name: string, enabled: boolean): Promise<void>;
  /** Returns a function that removes the listener. */
  onChange(listener: () => void): () => void;
}

/** Paths are relative to /workspace. */
export interface Files {
  write(path: string, data: FileData): Promise<void>;
  read(path: string): Promise<Uint8Array<ArrayBuffer>>;
  list(): Promise<FileInfo[]>;
  /** Removes a file, or a folder with all in it. */
  remove(path: string): Promise<void>;
  /** All files, as one zip. */
  zip(): Promise<Blob>;
}

export interface SendOptions {
  /** Attachments. One whose name is taken by a different file gets a numbered name. */
  files?: Iterable<File> | Record<string, FileData>;
  /** Answers the message by running this command, with no model. */
  command?: UserEvent["command"];
  /** Stop. Leaving the `for await` early does the same. */
  signal?: AbortSignal;
}

export interface Conversation {
  readonly id: string;
  /** The start of the first message, until it is renamed. Empty before that. */
  readonly title: string;
  readonly files: Files;
  exec(commandLine: string, options?: ExecOptions): Promise<ExecResult>;
  /** Runs one turn, once it is iterated. Failures are `error` events; the last event is always `done`. */
  send(text: string, options?: SendOptions): AsyncIterable<AgentEvent>;
  /** Runs a turn with no new message: to try again after an error, or to go on after Stop. */
  resume(options?: { signal?: AbortSignal }): AsyncIterable<AgentEvent>;
  /** The log so far, with text deltas merged. It never waits for a running turn. */
  events(): Promise<AgentEvent[]>;
  rename(title: string): Promise<void>;
  /** Takes back a command's changes to the workspace, unless a later one is in the way. Gives an id that redoes them. */
  undo(changeId: string): Promise<string>;
  /** Deletes the user's message number `index`, from 0, and all after it, to edit or retry it. Files stay. */
  rewind(index: number): Promise<UserEvent>;
  /** The log as JSON, with secrets masked. */
  trace(): Promise<Blob>;
  /** A zip of the log and the files, with secrets masked. */
  export(): Promise<Blob>;
}

export interface Conversations {
  /** At the start, the one that was last created or opened in this store, or else a new one. */
  readonly current: Conversation;
  /** The new conversation becomes the current one. */
  create(): Promise<Conversation>;
  /** The conversation becomes the current one. Turns of others go on. */
  open(id: string): Promise<Conversation>;
  /** The most recently used first. */
  list(): Promise<ConversationInfo[]>;
  /** Those whose title or messages hold the text, in any letter case. */
  search(query: string): Promise<(ConversationInfo & { snippet: string })[]>;
  /** Adds an exported conversation, with no grants. It becomes the current one. */
  import(file: Blob): Promise<Conversation>;
  /** Calls `listener` when another tab or a restore has changed any conversation. Returns a function that stops it. */
  onChangeElsewhere(listener: () => void): () => void;
  /** Stops and deletes it, files too. If it was current, the most recent other one, or a new one, takes over. */
  remove(id: string): Promise<void>;
}

/** See docs/workflows.md. */
export interface Workflows {
  /** `workflow` is YAML, or a name from `list`. A failure, of its check or of a step, is a result and no rejection. */
  run(
    workflow: string,
    trigger?: Record<string, unknown>,
    options?: RunOptions & { conversation?: Conversation },
  ): Promise<WorkflowResult>;
  /** What `run` would refuse, and the trigger's schema. Nothing runs. */
  check(
    text: string,
    options?: WorkflowOptions,
  ): Promise<Pick<WorkflowInfo, "inputSchema"> & { diagnostics: WorkflowDiagnostic[] }>;
  list(): Promise<WorkflowInfo[]>;
  save(text: string, options?: SaveOptions): Promise<WorkflowInfo>;
  remove(name: string): Promise<void>;
  /** YAML that repeats the conversation's successful calls. */
  record(conversation?: Conversation): Promise<string>;
}

export interface Permissions {
  /** What the user has answered "always" to. */
  list(): Promise<ApprovalRequest[]>;
  revoke(grant: ApprovalRequest): Promise<void>;
  /** The principal's `$HOME`, and what it wrote into or deleted from skills' folders, by absolute path. */
  files(principal: Principal): Promise<FileInfo[]>;
  readFile(principal: Principal, path: string): Promise<Uint8Array<ArrayBuffer>>;
  resetFiles(principal: Principal): Promise<void>;
}

export interface AgentStorage {
  /** The browser's figures for the whole site. */
  usage(): Promise<{ usedBytes: number; quotaBytes: number; persisted: boolean }>;
  /** Asks the browser not to evict the site's data. */
  persist(): Promise<boolean>;
  /** Everything stored, as one zip. Keys, secrets and model weights are never in the store. */
  backup(): Promise<Blob>;
  /** Adds the records that are missing, and keeps those that are here. A backup holds grants: restore only your own. */
  restore(backup: Blob): Promise<{ added: number; kept: number }>;
}

/** `files`, `exec` and `send` are those of the current conversation. */
export interface Agent extends Pick<Conversation, "files" | "exec" | "send"> {
  readonly skills: Skills;
  readonly conversations: Conversations;
  readonly mcp: Mcp;
  readonly workflows: Workflows;
  readonly permissions: Permissions;
  readonly storage: AgentStorage;
  /** Writing, checking and testing skills. Its code loads with the first call. */
  studio(): Promise<Studio>;
  /** Later commands use these. `secrets` replaces all of them; of `sandbox`, only the settings given change. */
  configure(options: Pick<AgentOptions, "secrets" | "sandbox">): void;
  /** From installing the `skills` option. */
  readonly diagnostics: readonly Diagnostic[];
  /** Resolves when Python's files have arrived, the time for a page's other downloads; or with why the sandbox cannot start. */
  readonly ready: Promise<SkilltabError | undefined>;
  /** Later turns use this model; running ones finish with theirs. Nothing is downloaded yet. */
  setModel(model: ModelConfig | undefined): void;
  /** Downloads and loads a local model ahead of the first turn, which otherwise does so. */
  prepareModel(options?: PrepareOptions): Promise<void>;
  /** Prepares the model, then times a short reply and a tool call. No conversation sees them. */
  checkModel(options?: PrepareOptions): Promise<ModelCheck>;
  /** Stops all work and frees workers, the model and the store. */
  dispose(): Promise<void>;
}

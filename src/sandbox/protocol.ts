/**
 * What the page, the frame and a worker say to one another. A worker belongs to the skill code in it,
 * so the page takes nothing from one that `parseWorkerMessage` has not checked.
 */
import * as z from "zod/mini";
import type { Limits } from "../core/limits.ts";
import type { CallableSpec } from "../core/tool.ts";
import type { Volume } from "./volume.ts";

/** Large files go as Blobs: an ArrayBuffer is copied several times on its way to the frame's process. */
export type ToFrame =
  | { type: "runtime"; worker: Blob; wasm: Blob; stdlib: Blob }
  | { type: "snapshot"; snapshot: Blob }
  /** Comes with the port that links the new worker to the page. */
  | { type: "spawn"; id: number; role: Boot["role"] }
  | { type: "kill"; id: number }
  | { type: "ping" };

export type FromFrame =
  { type: "hello"; origin: string } | { type: "failed"; id?: number; message: string } | { type: "pong" };

/** From the frame to a new worker. */
export interface Boot {
  role: "command" | "snapshot";
  module: WebAssembly.Module;
  stdlib: SharedBytes;
  snapshot?: SharedBytes;
}

/** See workers/sandbox/shared-bytes.ts. */
export interface SharedBytes {
  module: WebAssembly.Module;
  size: number;
}

/** A package's files, for `FileSystem.mount`. */
export interface UnpackedPackage extends Volume {
  /** The names in its top folder. */
  top: string[];
}

export interface PythonPackage {
  name: string;
  version: string;
  /** Shared libraries that other packages link to. */
  isLibrary?: boolean;
  files: UnpackedPackage;
  bytecode?: UnpackedPackage;
}

/** To a Python's question about packages. */
export interface PythonAnswer {
  /** To be mounted. */
  packages?: PythonPackage[];
  value?: unknown;
  warnings?: string[];
  error?: string;
}

export interface NpmPackage {
  name: string;
  version: string;
  hasNativeParts?: boolean;
  /** The name that it imports, and that package's place in the same list. */
  dependencies: [name: string, index: number][];
  files: UnpackedPackage;
}

export interface Job {
  /** One program with its arguments, or a line for the shell. */
  command: string[] | string;
  /** The script that the page took the command to run, as it was typed and where it lies. */
  entry?: { typed: string; path: string };
  env: Record<string, string>;
  stdin: Uint8Array;
  volumes: { conversation: Volume; principal: Volume; library: Volume };
  /** The real folder of the active skill. */
  skillDir?: string;
  /** True when the command has a skill's rights, so no code may come from the workspace unasked. */
  asSkill: boolean;
  /** Library folders that await approval. */
  hidden: string[];
  /** What is left of the file quota. */
  room: { bytes: number; files: number };
  limits: Limits;
  /** By question, for a Python that cannot wait for the page. */
  answers?: Map<string, PythonAnswer>;
}

export type ToWorker =
  | { type: "job"; job: Job }
  /** To a spare: programs worth loading while it waits. */
  | { type: "expect"; programs: ProgramName[] }
  /** To a spare, which answers `ready` again. */
  | { type: "ping" }
  | { type: "reply"; id: number; value?: unknown; error?: { code: string; message: string } };

const bytes = z.custom<Uint8Array<ArrayBuffer>>(
  (value) => value instanceof Uint8Array && value.buffer instanceof ArrayBuffer && !value.buffer.resizable,
);

/** A few bytes can send a list of four billion holes, and the page would check each one. */
const list = <T extends z.ZodMiniType>(item: T) =>
  z.pipe(
    z.custom((value) => Array.isArray(value) && Object.keys(value).length === value.length),
    z.array(item) as z.ZodMiniType<z.infer<T>[]>,
  );

const fileChange = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("file"), data: bytes, mtime: z.number(), executable: z.boolean() }),
  z.object({ kind: z.literal("dir") }),
  z.object({ kind: z.literal("link"), target: z.string() }),
  z.object({ kind: z.literal("removed") }),
]);
export type FileChange = z.infer<typeof fileChange>;

/** The sandbox's own lazily loaded programs. */
const programName = z.enum(["shell", "node", "jq", "rg"]);
export type ProgramName = z.infer<typeof programName>;

const httpRequest = z.object({
  kind: z.literal("http"),
  url: z.string(),
  method: z.string(),
  headers: list(z.tuple([z.string(), z.string()])),
  body: z.optional(bytes),
  /** Counts from the grant, not while the user is asked. */
  timeoutMs: z.optional(z.number().check(z.minimum(0))),
});
export type HttpRequest = z.infer<typeof httpRequest>;

/** After redirects within the origin, and decoded, so without the headers that describe the transfer. */
export interface HttpResponse {
  url: string;
  status: number;
  statusText: string;
  headers: [string, string][];
  body: Uint8Array;
}

/** An empty range means the version that was installed last, else the newest. */
const npmRequest = z.object({ kind: z.literal("npm"), name: z.string(), range: z.string() });
export type NpmRequest = z.infer<typeof npmRequest>;

/** `input` is JSON. */
const toolRequest = z.object({ kind: z.literal("tool"), name: z.string(), input: z.string() });
export type ToolRequest = z.infer<typeof toolRequest>;

export interface ToolReply {
  text: string;
  /** JSON. */
  value: string;
  isError: boolean;
  files: { name: string; data: Uint8Array }[];
}

const request = z.discriminatedUnion("kind", [
  toolRequest,
  z.object({ kind: z.literal("tools") }),
  npmRequest,
  z.object({ kind: z.literal("program"), name: programName }),
  httpRequest,
  /** JSON, which packages/python/installer.ts checks. */
  z.object({ kind: z.literal("python-packages"), question: z.string() }),
]);
export type Request = z.infer<typeof request>;

export interface Replies {
  program: Blob;
  http: HttpResponse;
  tool: ToolReply;
  tools: CallableSpec[];
  npm: NpmPackage[];
  "python-packages": PythonAnswer;
}

const workerMessage = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("snapshot"), snapshot: z.instanceof(ArrayBuffer) }),
  z.object({ type: z.literal("output"), stream: z.enum(["stdout", "stderr"]), data: bytes }),
  z.object({ type: z.literal("request"), id: z.number(), request }),
  /** The command opened a file that is not downloaded yet. */
  z.object({ type: z.literal("missing"), path: z.string() }),
  /** A Python that cannot wait needs an answer that the job lacks. */
  z.object({ type: z.literal("unanswered"), question: z.string() }),
  /** The command cannot go on; nothing that it wrote is kept. */
  z.object({ type: z.literal("killed"), reason: z.string() }),
  z.object({
    type: z.literal("exit"),
    code: z.int().check(z.minimum(0), z.maximum(255)),
    changes: z.map(z.string(), fileChange),
    readFromSkill: list(z.string()),
  }),
]);
export type WorkerMessage = z.infer<typeof workerMessage>;
export type Exit = Extract<WorkerMessage, { type: "exit" }>;

export function parseWorkerMessage(data: unknown): WorkerMessage {
  const parsed = workerMessage.safeParse(data);
  return parsed.success ? parsed.data : { type: "killed", reason: "The sandbox sent a malformed message." };
}

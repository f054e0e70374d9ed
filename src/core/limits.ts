const MB = 1024 * 1024;

/** Every limit of the product. `createAgent({ limits })` overrides any of them. */
export const DEFAULT_LIMITS = {
  /** An archive as it is dropped. */
  archiveBytes: 500 * MB,
  /** Everything in one archive or folder, unpacked. */
  unpackedBytes: 1024 * MB,
  archiveEntries: 100_000,
  /** Skills in one index that is installed from a URL. */
  indexEntries: 500,
  /** Unpacked over packed size, for archives that unpack to more than `compressionRatioFloorBytes`. */
  compressionRatio: 200,
  compressionRatioFloorBytes: 32 * MB,
  skillMdBytes: 2 * MB,
  frontMatterBytes: 64 * 1024,
  pathLength: 1024,

  commandMs: 120_000,
  /** The heap of one Python process. */
  memoryBytes: 1024 * MB,
  /** stdout and stderr of one command, together. */
  outputBytes: 16 * MB,
  /** What one program prints for another, through a pipe or `subprocess`. */
  pipeBytes: 128 * MB,
  /** Programs that wait for one another, such as a script that runs a script. */
  processDepth: 8,
  /** Calls such as `execSync` in one Node process. Each starts the script over, with its earlier results. */
  nodeSyncCalls: 500,
  /** What a Node process may read before such a call, since all of it is kept for starting over. */
  nodeReplayBytes: 128 * MB,
  /** Shell functions, `source`, `eval` and `$(…)` inside one another. */
  shellDepth: 500,
  /** A conversation's /workspace and /tmp together; a principal's own files have the same quota again. */
  workspaceBytes: 1024 * MB,
  workspaceFiles: 50_000,
  /** Everything in a backup that is restored, unpacked. */
  backupBytes: 16 * 1024 * MB,
  requestsPerCommand: 1000,
  /** Different origins, packages and tools that one command may ask for. */
  approvalsPerCommand: 50,
  /** The body of one reply to a script's request, or from an MCP server. */
  responseBytes: 100 * MB,
  /** One wheel or npm package, as it is downloaded. */
  packageBytes: 200 * MB,

  /** One workflow's YAML. */
  workflowBytes: 256 * 1024,
  /** The list of one `for_each`. */
  workflowItems: 10_000,

  /** Connecting to an MCP server and listing its tools. */
  mcpConnectMs: 15_000,
  /** An MCP tool's silence. Each report of progress starts it anew. */
  mcpSilenceMs: 60_000,

  /** Model calls in one turn. */
  steps: 25,
  /** Identical tool calls with identical results, in a row, before the turn is stopped. */
  repeatedCalls: 3,
  /** What the model sees of one tool result, at most. */
  toolOutputChars: 30_000,
  modelRetries: 3,
  /** Silence from a remote model before its stream counts as cut. */
  modelSilenceMs: 180_000,
};

export type Limits = typeof DEFAULT_LIMITS;

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  const [unit, size] = bytes < MB ? ["kB", 1024] : bytes < 1024 * MB ? ["MB", MB] : ["GB", 1024 * MB];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}

/** A longer delay, such as Infinity, would fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

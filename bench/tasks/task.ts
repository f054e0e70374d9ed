import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { AgentEvent } from "../../src/core/events.ts";
import frozen from "./tasks.json" with { type: "json" };

export interface Task {
  id: string;
  keptAside: boolean;
  skill: string;
  request: string;
  /** An attachment's text, or the file of the skill that it is a copy of. */
  files: Record<string, string | { sample: string }>;
  /** A command that does the task, with its exit code and patterns that its output matches. */
  reference: string;
  exitCode: number;
  expect: string[];
  /** Other scripts that do it too. */
  alsoScripts?: string[];
}

export const TASKS = frozen.tasks as unknown as Task[];

/** Each skill's folder, by name. `corpus` holds the repositories, checked out as `<owner>+<name>`. */
export function skillFolders(corpus: string): Map<string, string> {
  const folders = frozen.repositories.flatMap(({ repo, commit, skills }) => {
    const root = join(corpus, repo.replace("/", "+"));
    const head = execFileSync("git", ["-C", root, "rev-parse", "HEAD"], { encoding: "utf8" }).trim();
    if (head !== commit) throw new Error(`Check ${repo} out at ${commit} in ${root}.`);
    return skills.map((path) => join(root, path));
  });
  const starters = frozen.starters.map((name) => join("public/skills", name));
  return new Map([...folders, ...starters].map((folder) => [basename(folder), folder]));
}

/** All the skills as one source, in base64. */
export function filesOf(folders: Map<string, string>): Record<string, string> {
  const files = [...folders].flatMap(([name, folder]) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [`${name}/${relative(folder, path)}`, readFileSync(path, "base64")]),
  );
  return Object.fromEntries(files);
}

export function attachmentsOf({ files, skill }: Task, folders: Map<string, string>): [string, string][] {
  return Object.entries(files).map(([name, file]) => [
    name,
    typeof file === "string" ? file : readFileSync(join(folders.get(skill) as string, file.sample), "utf8"),
  ]);
}

export interface Run {
  command: string;
  exitCode: number;
  stdout: string;
}

/** The task's script ran, on the user's files, and gave the right result. */
export function isFinished(task: Task, runs: readonly Run[]): boolean {
  const scripts = [basename(task.reference.split(" ")[0] as string), ...(task.alsoScripts ?? [])];
  return runs.some(
    ({ command, exitCode, stdout }) =>
      scripts.some((script) => command.includes(script)) &&
      Object.keys(task.files).every((name) => command.includes(name)) &&
      exitCode === task.exitCode &&
      task.expect.every((pattern) => new RegExp(pattern, "i").test(stdout)),
  );
}

export interface Result {
  client: string;
  model: string;
  id: string;
  finished: boolean;
  calls: number;
  /** Each call's whole prompt, summed: what an engine with no cache would prefill. */
  promptTokens: number;
  /** What an engine prefills that starts the task with an empty cache. */
  coldTokens: number;
  /** The same, if the system prompt is still cached from an earlier conversation. */
  warmTokens: number;
  seconds: number;
  events: AgentEvent[];
}

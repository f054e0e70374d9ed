import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

const inside = z.string().refine((path) => !/^\/|(^|\/)\.\.(\/|$)/.test(path), "must be a path without ..");

const invocation = z.object({
  repo: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  commit: z.string(),
  skill_path: inside,
  argv: z.array(z.string()).min(1),
  /** Text files for the working folder. */
  files: z.record(inside, z.string()).default({}),
  stdin: z.string().nullish(),
  /** Files, and folders, that are compared afterwards. */
  writes: z.array(inside).default([]),
  /** Paths of the collection, outside the skill's folder, that the script needs. */
  shared: z.array(inside).default([]),
  /** Regular expressions for text that rightly differs between runs, such as a time. */
  mask: z.array(z.string().transform((source) => new RegExp(source, "gm"))).default([]),
});

export type Invocation = z.infer<typeof invocation> & { line: number };

export interface Outcome {
  exitCode: number;
  stdout: string;
  stderr: string;
  files: Map<string, Buffer>;
  /** The paths of the working folder and the skill's, which differ by design. */
  folders: string[];
}

export function readManifest(path: string): Invocation[] {
  return readFileSync(path, "utf8")
    .replace(/^\uFEFF/, "")
    .split("\n")
    .flatMap((text, index) => {
      try {
        return text.trim() ? [{ ...invocation.parse(JSON.parse(text)), line: index + 1 }] : [];
      } catch (error) {
        const reason = error instanceof z.ZodError ? z.prettifyError(error) : error;
        throw new Error(`${path}, line ${index + 1}: ${reason}`);
      }
    });
}

export function isWritten({ writes }: Invocation, path: string): boolean {
  return writes.some((written) => `${path}/`.startsWith(written.replace(/\/?$/, "/")));
}

/** Copies the skill and what it shares into `target`, each at its place in the collection. */
export function copySkill({ repo, commit, skill_path, shared }: Invocation, corpus: string, target: string) {
  const checkout = join(corpus, repo.replace("/", "+"));
  if (!existsSync(checkout)) throw new Error(`Check out ${repo} at ${commit} as ${checkout}.`);
  if (existsSync(join(checkout, ".git"))) {
    const head = execFileSync("git", ["rev-parse", "HEAD"], { cwd: checkout, encoding: "utf8" });
    if (!head.startsWith(commit)) throw new Error(`${checkout} is at ${head.trim()}, not at ${commit}.`);
  }
  for (const path of [skill_path, ...shared]) {
    cpSync(join(checkout, path), join(target, path), {
      recursive: true,
      verbatimSymlinks: true,
      filter: (source) => !/\/(\.git|__pycache__)$/.test(source),
    });
  }
}

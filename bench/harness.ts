import { execFileSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BrowserContext, chromium, type Page } from "@playwright/test";
import { chromiumLaunch } from "../tests/support/browsers.ts";
import type { Served } from "../tests/support/site.ts";

export interface Bench {
  /** The built site. */
  site: Served;
  /** The `pyodide` package, unchanged. */
  stock: Served;
  report(row: Row): void;
}

export interface Row {
  name: string;
  ours: number;
  theirs: number;
  /** What `theirs` is a figure of. */
  against: string;
  unit?: string;
  /** A bound on ours / theirs, or on theirs / ours. */
  target?: { atMost: number } | { timesFaster: number };
}

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;
}

/** Runs the sides in turn, round after round, so that a busy moment hits all of them. Gives each side's median. */
export async function alternate<const T extends (() => number | Promise<number>)[]>(
  rounds: number,
  ...sides: T
): Promise<{ [K in keyof T]: number }> {
  const samples = sides.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, side] of sides.entries()) samples[index]?.push(await side());
  }
  return samples.map(median) as { [K in keyof T]: number };
}

export function timeProgram(program: string, args: string[], cwd?: string): number {
  const start = performance.now();
  execFileSync(program, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  return performance.now() - start;
}

/** The interpreter itself, so that no version manager's shim is timed with it. */
export function nativePython(): string {
  const python = process.env.PYTHON ?? "python3";
  return execFileSync(python, ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim();
}

export async function withFolder<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = await mkdtemp(join(tmpdir(), "skilltab-bench-"));
  try {
    return await use(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** A new browser profile on disk: a private window would deny stock Pyodide its HTTP and code caches. */
export function withProfile<T>(use: (profile: BrowserContext) => Promise<T>): Promise<T> {
  return withFolder(async (dir) => {
    const profile = await chromium.launchPersistentContext(dir, chromiumLaunch);
    try {
      await sleep(1000);
      return await use(profile);
    } finally {
      await profile.close();
    }
  });
}

/** Runs the body of an async function in the page. As text, since tsx rewrites functions. */
export function inPage<T = number>(page: Page, body: string): Promise<T> {
  return page.evaluate(`(async () => { ${body} })()`);
}

/** Code for `inPage` that leaves `agent` and `timed(commandLine, options)` on the window. */
export function startAgent(site: Served, options = "{}"): string {
  return `
    const { createAgent } = await import("${site.url}skilltab.js");
    window.agent = await createAgent(${options});
    window.timed = async (commandLine, options) => {
      const start = performance.now();
      const result = await agent.exec(commandLine, options);
      if (result.exitCode !== 0) throw new Error(result.stderr);
      return performance.now() - start;
    };`;
}

/** Code for `inPage` that runs `body`, which has `pyodide`, on stock Pyodide in a new worker. */
export function runStock(stock: Served, body: string): string {
  const source = `
    import { loadPyodide } from "${stock.url}pyodide.mjs";
    try {
      const pyodide = await loadPyodide({ stdout() {} });
      ${body};
      postMessage(null);
    } catch (error) { postMessage(String(error)); }`;
  return `await new Promise((resolve, reject) => {
    const url = URL.createObjectURL(new Blob([${JSON.stringify(source)}], { type: "text/javascript" }));
    const worker = new Worker(url, { type: "module" });
    worker.onerror = reject;
    worker.onmessage = ({ data }) => { worker.terminate(); data ? reject(new Error(data)) : resolve(); };
  });`;
}

export async function openBlank(profile: BrowserContext, site: Served): Promise<Page> {
  const page = await profile.newPage();
  await page.goto(`${site.url}blank.html`);
  return page;
}

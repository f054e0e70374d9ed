import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as base } from "./app-driver.ts";
import { madePackage, serveRegistry } from "./support/npm-registry.ts";
import { servePackages, wheel } from "./support/package-index.ts";

export const BIN = resolve(process.env.SKILLTAB_DIST ?? "dist", "cli/skilltab.mjs");

async function serveNpm() {
  const shout = 'module.exports = (text) => text.toUpperCase() + require("@marks/bang");';
  return serveRegistry([
    await madePackage(
      { name: "shout", version: "1.0.0", dependencies: { "@marks/bang": "^1" } },
      { "index.js": shout },
    ),
    await madePackage({ name: "@marks/bang", version: "1.0.0" }, { "index.js": 'module.exports = "!";' }),
  ]);
}

function serveWheels() {
  return servePackages([
    wheel("greeter", "1.0", {
      requires: ["salutes>=2"],
      content: { "greeter.py": "from salutes import VERSION" },
    }),
    wheel("salutes", "2.5"),
    wheel("salutes", "3.0", { tag: "cp314-cp314-win_amd64" }),
    wheel("native", "1.0", { tag: "cp314-cp314-win_amd64" }),
    wheel("stranger", "1.0"),
    wheel("tabulate", "0.9"),
  ]);
}

/** Runs the built CLI in a folder of its own, with every index on loopback. */
export class Cli {
  readonly dir: string;
  readonly wheels: Awaited<ReturnType<typeof serveWheels>>;
  readonly children: ChildProcess[] = [];
  readonly #env: NodeJS.ProcessEnv;

  constructor(dir: string, wheels: Cli["wheels"], registry: string) {
    this.dir = dir;
    this.wheels = wheels;
    this.#env = {
      ...process.env,
      PIP_INDEX_URL: wheels.settings.pypiIndex,
      npm_config_registry: new URL(registry).href,
      HF_ENDPOINT: wheels.url,
      XDG_CACHE_HOME: this.path("cache"),
    };
  }

  path(name: string): string {
    return resolve(this.dir, name);
  }

  async write(files: Record<string, string | Uint8Array>): Promise<void> {
    for (const [name, data] of Object.entries(files)) {
      await mkdir(dirname(this.path(name)), { recursive: true });
      await writeFile(this.path(name), data);
    }
  }

  run(...args: string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
    return new Promise((done) => {
      execFile(process.execPath, [BIN, ...args], { cwd: this.dir, env: this.#env }, (error, stdout, stderr) =>
        done({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  }

  /** Packs into `site`, and gives the report with the exit code. */
  async pack(...args: string[]) {
    const { code, stdout } = await this.run(
      "pack",
      "--out",
      "site",
      "--json",
      "--pyodide-url",
      this.wheels.settings.pyodidePackages,
      ...args,
    );
    return { code, ...JSON.parse(stdout) };
  }

  /** Starts a server and waits for its address. `stop` gives its exit code. */
  async start(script: string, ...args: string[]): Promise<{ url: string; stop(): Promise<number> }> {
    const child = spawn(process.execPath, [script, ...args], {
      cwd: this.dir,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.children.push(child);
    const stop = async () => {
      child.kill("SIGINT");
      return (await once(child, "exit"))[0];
    };
    for await (const line of createInterface(child.stdout)) {
      const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(line)?.[0];
      if (url) return { url, stop };
    }
    throw new Error("The server ended without listening.");
  }
}

export const test = base.extend<{ cli: Cli }>({
  serviceWorkers: "allow",
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  cli: async ({}, use, info) => {
    const [wheels, registry] = await Promise.all([serveWheels(), serveNpm()]);
    const cli = new Cli(info.outputPath(), wheels, registry.origin);
    await use(cli);
    for (const child of cli.children) child.kill();
    await Promise.all([wheels.close(), registry.close()]);
  },
});

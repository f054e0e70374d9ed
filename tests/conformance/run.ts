/** Compares scripts in the built library with native runs. docs/compatibility.md describes the manifest. */
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chromium, firefox, type Page } from "@playwright/test";
import { messageOf } from "../../src/core/errors.ts";
import { quoteCommand } from "../../src/core/exec.ts";
import { DEFAULT_LIMITS } from "../../src/core/limits.ts";
import { chromiumLaunch, firefoxLaunch } from "../support/browsers.ts";
import { openLibrary } from "../support/fixtures.ts";
import { realPackages, realPackagesFolder, serveRegistry } from "../support/npm-registry.ts";
import { servePackages } from "../support/package-index.ts";
import { serveSite } from "../support/site.ts";
import { differences } from "./compare.ts";
import { copySkill, type Invocation, readManifest } from "./manifest.ts";
import { findPython, runNative } from "./native.ts";
import { runSandboxed } from "./sandboxed.ts";

const USAGE = `Usage: npm run conformance -- <manifest> <corpus folder> [--python <path>] [--firefox] [--lines 1,5] [--wheels <folder>] [--npm docx,marked]
The scripts also run natively, with your rights: read them first.`;

type Verdict = "equal" | "different" | "nondeterministic" | "not run";

async function check(
  invocation: Invocation,
  corpus: string,
  python: string,
  page: Page,
  sandbox: object,
  nodeModules: string | undefined,
): Promise<[Verdict, string[]]> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "skilltab-conformance-")));
  const setting = {
    scratch,
    collection: join(scratch, "collection"),
    python,
    page,
    sandbox,
    timeoutMs: DEFAULT_LIMITS.commandMs,
  };
  try {
    if (nodeModules) symlinkSync(nodeModules, join(scratch, "node_modules"));
    copySkill(invocation, corpus, setting.collection);
    // One native run before and one after, so that output which follows the clock shows as such.
    const native = runNative(invocation, setting);
    const sandboxed = await runSandboxed(invocation, setting);
    const unstable = differences(native, runNative(invocation, setting), invocation.mask, scratch);
    if (unstable.length > 0) return ["nondeterministic", unstable];
    const found = differences(native, sandboxed, invocation.mask, scratch);
    if (found.length === 0)
      return ["equal", native.exitCode === 0 ? [] : [`both exit with ${native.exitCode}`]];
    const errors = Object.entries({ native, sandboxed }).flatMap(([name, { stderr }]) =>
      stderr ? [`${name} stderr:\n${stderr.slice(-1500).trimEnd()}`] : [],
    );
    return ["different", [...found, ...errors]];
  } catch (error) {
    return ["not run", [messageOf(error)]];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      python: { type: "string" },
      firefox: { type: "boolean" },
      lines: { type: "string" },
      wheels: { type: "string" },
      npm: { type: "string" },
    },
  });
  const [manifest, corpus] = positionals;
  if (!manifest || !corpus) throw new Error(USAGE);
  const chosen = values.lines?.split(",").map(Number);
  const invocations = readManifest(manifest).filter(({ line }) => chosen?.includes(line) ?? true);
  if (invocations.length === 0) throw new Error(`${manifest} has no such lines.`);
  const python = findPython(values.python);
  const dist = process.env.SKILLTAB_DIST ?? "dist";
  if (!existsSync(join(dist, "skilltab.js")))
    throw new Error(`${dist}/ holds no build. Run "npm run build".`);

  const browser = await (values.firefox ? firefox.launch(firefoxLaunch) : chromium.launch(chromiumLaunch));
  const site = await serveSite(dist);
  const { wheels } = values;
  const names = wheels ? readdirSync(wheels).filter((name) => name.endsWith(".whl")) : [];
  const index = await servePackages(names.map((name) => [name, readFileSync(join(wheels ?? "", name))]));
  const specs = values.npm?.split(",");
  const registry = await serveRegistry(specs ? realPackages(...specs) : []);
  const cwd = specs && realPackagesFolder(specs);
  if (cwd) execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--silent"], { cwd });
  const settings = { ...index.settings, npmRegistry: registry.origin };
  const tally: Record<Verdict, number> = { equal: 0, different: 0, nondeterministic: 0, "not run": 0 };
  try {
    const page = await browser.newPage();
    await openLibrary(page, site);
    for (const invocation of invocations) {
      const [verdict, details] = await check(
        invocation,
        corpus,
        python,
        page,
        settings,
        cwd && join(cwd, "node_modules"),
      );
      tally[verdict]++;
      const { line, skill_path, argv } = invocation;
      console.log(
        `${line} ${verdict}: ${skill_path}: ${quoteCommand(argv).replaceAll("\n", " ").slice(0, 120)}`,
      );
      for (const detail of details) console.log(detail.replace(/^/gm, "    "));
    }
  } finally {
    await Promise.all([browser.close(), site.close(), index.close(), registry.close()]);
  }
  const counts = Object.entries(tally).map(([verdict, count]) => `${count} ${verdict}`);
  console.log(`\nOf ${invocations.length}: ${counts.join(", ")}.`);
  return tally.equal === invocations.length ? 0 : 1;
}

process.exitCode = await main().catch((error) => {
  console.error(messageOf(error));
  return 2;
});

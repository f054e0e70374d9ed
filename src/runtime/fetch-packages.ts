import type { Need } from "../authoring/needs.ts";
import { SkilltabError } from "../core/errors.ts";
import { quoteCommand } from "../core/exec.ts";
import type { Skills } from "./api.ts";
import { scratchOf } from "./scratch.ts";
import type { Services } from "./services.ts";

const PYTHON = "import sys; from _skilltab.packages.prefetch import main; main(*sys.argv[1:])";

/** Resolving installs a package. That it has no main file, an error with no reason added, is no failure. */
const NODE = `const [script, ...names] = process.argv.slice(1);
for (const name of names) {
  try {
    require("node:module").createRequire(script).resolve(name);
  } catch ({ code, message }) {
    if (code !== "MODULE_NOT_FOUND" || message.endsWith(script)) continue;
    console.error(message.split(script + ". ").at(-1));
    process.exitCode = 1;
  }
}`;

function commandFor(script: string, needs: Need[]): string {
  return quoteCommand(
    needs[0]?.kind === "python-package"
      ? ["python", "-c", PYTHON, script, ...needs.map(({ line }) => String(line))]
      : ["node", "-e", NODE, script, ...needs.map(({ name }) => name)],
  );
}

/** The packages go to the agent's cache, by way of a conversation that is then thrown away. */
export async function fetchPackages(
  services: Services,
  needs: Need[],
  ...[skill, { signal, onProgress } = {}]: Parameters<Skills["fetchPackages"]>
): Promise<void> {
  const packages = needs.filter(({ kind }) => kind === "python-package" || kind === "npm-package");
  const reasons = new Set<string>();
  await scratchOf(services)(async (scratch) => {
    for (const [path, own] of Map.groupBy(packages, ({ path }) => path)) {
      const line = commandFor(`/skills/${skill}/${path}`, own);
      const { exitCode, stderr } = await scratch.exec(line, { skill, signal, onProgress });
      signal?.throwIfAborted();
      if (exitCode !== 0) reasons.add(stderr.trimEnd().split("\n").at(-1) ?? "");
    }
  });
  if (reasons.size > 0) throw new SkilltabError("packages-missing", `${skill}: ${[...reasons].join(" ")}`);
}

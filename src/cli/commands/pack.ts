import { mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { SkilltabError } from "../../core/errors.ts";
import { formatBytes } from "../../core/limits.ts";
import { APP_DIR, defineCommand, EXIT, usageError } from "../command.ts";
import type { PackedPackage, Packing } from "../packages/packing.ts";
import { DEFAULT_PORT } from "../server/http.ts";
import { writeDiscovery } from "../site/discovery.ts";
import fileNotice from "../site/file-notice.html?raw";
import { Draft } from "../site/folder.ts";
import { modelSourceOf, packModel } from "../site/model.ts";
import { filesIn, PAGE, seal, TOOLING } from "../site/seal.ts";
import { hostedFiles, readSkills } from "../site/skills.ts";

async function writeApp({ draft, skills, diagnostics }: Packing): Promise<void> {
  for (const path of await filesIn(APP_DIR))
    if (!TOOLING.test(path) && !path.startsWith("skills/")) await draft.copy(path, join(APP_DIR, path));
  const html = await readFile(join(APP_DIR, PAGE), "utf8");
  await draft.write(
    PAGE,
    html.replace("</body>", `${fileNotice.replaceAll("PORT", String(DEFAULT_PORT))}</body>`),
  );
  await draft.copy("serve.mjs", join(APP_DIR, "cli/serve.mjs"));
  // Without it, GitHub Pages drops .well-known and every __init__.py.
  await draft.write(".nojekyll", "");
  for (const [path, data] of hostedFiles(skills)) await draft.write(path, data);
  diagnostics.push(...(await writeDiscovery(skills, draft)));
}

function folderUrl(address: string, setting: string): string {
  if (/^https?:/.test(address) && URL.canParse(address)) return address.replace(/\/?$/, "/");
  throw usageError(`${setting} must be an http or https URL.`);
}

const listOf = (packages: PackedPackage[]) =>
  packages.map(({ name, version }) => `${name} ${version}`).join(", ");

export default defineCommand({
  help: `Usage: skilltab pack <skills...> --out <dir> [--model <id or file>]

Writes a static site that holds the app, the skills and their packages, and asks no other origin for anything.

  skills           Folders or archives (zip, .skill, tar.gz) of one skill or many
  -o, --out        A new or empty folder, or one that pack wrote before
  -m, --model      A .gguf file, its URL, hf:<owner>/<repository>/<file>.gguf, or a WebLLM id
  --pip            One more Python requirement; may be repeated
  --npm            One more npm package, such as docx@9; may be repeated
  --index-url      The Python index; by default PIP_INDEX_URL, else PyPI
  --pyodide-url    The folder of Pyodide's packages; by default its CDN
  --registry       The npm registry; by default npm_config_registry, else npm's own
  --json           Print the report as JSON

Exits with 3 if the site was written, but a skill, or a package that one needs, is not in it.`,
  options: {
    out: { type: "string", short: "o" },
    model: { type: "string", short: "m" },
    pip: { type: "string", multiple: true },
    npm: { type: "string", multiple: true },
    "index-url": { type: "string" },
    "pyodide-url": { type: "string" },
    registry: { type: "string" },
  },
  async run({ args, options, output, signal }) {
    if (args.length === 0 || !options.out)
      throw usageError("Name the skills and the output folder: skilltab pack ./skills --out ./site");
    const { PIP_INDEX_URL, npm_config_registry } = process.env;
    const pip = {
      index: folderUrl(
        options["index-url"] || PIP_INDEX_URL || "https://pypi.org/simple",
        "The Python index",
      ),
      pyodide: options["pyodide-url"] && folderUrl(options["pyodide-url"], "--pyodide-url"),
      extra: options.pip ?? [],
    };
    const npm = {
      registry: folderUrl(
        options.registry || npm_config_registry || "https://registry.npmjs.org",
        "The npm registry",
      ),
      extra: options.npm ?? [],
    };
    const modelSource = options.model === undefined ? undefined : await modelSourceOf(options.model);
    output.progress("Reading the skills");
    const skills = await readSkills(args);
    const diagnostics = [...skills.diagnostics];
    if (skills.index.skills.length === 0) {
      const causes = diagnostics.map(({ path, message }) => `\n${path ? `${path}: ` : ""}${message}`);
      throw new SkilltabError(
        "no-skills",
        `No usable SKILL.md was found in ${args.join(", ")}.${causes.join("")}`,
      );
    }

    const out = resolve(options.out);
    const draft = await Draft.open(out);
    const scratch = await mkdtemp(join(tmpdir(), "skilltab-"));
    try {
      const packing = { skills, draft, scratch, diagnostics, output, signal };
      output.progress("Writing the app");
      await writeApp(packing);
      const wheels = await (await import("../packages/python.ts")).packWheels(pip, packing);
      const npmPackages = await (await import("../packages/npm.ts")).packNpm(npm, packing);
      const model = modelSource && (await packModel(modelSource, draft, packing));
      const { version } = await seal(draft.dir, { packed: { models: model ? [model] : [] } });
      const sizes = await Promise.all((await filesIn(draft.dir)).map((path) => stat(join(draft.dir, path))));
      const bytes = sizes.reduce((sum, { size }) => sum + size, 0);
      signal.throwIfAborted();
      await draft.publish();

      const names = skills.index.skills.map(({ name }) => name);
      const errors = diagnostics.filter(({ severity }) => severity === "error").length;
      const lines = [
        `Wrote ${out} (${formatBytes(bytes)})${errors > 0 ? `, but not all of it: see the ${errors > 1 ? `${errors} errors` : "error"} above` : ""}.`,
        `  Skills  ${names.join(", ")}`,
        `  Wheels  ${listOf(wheels) || "none"}`,
        `  npm     ${listOf(npmPackages) || "none"}`,
        `  Model   ${model?.label ?? "none; visitors connect their own. Use --model for a site that needs no network."}`,
        `Put the folder on any static host, or run: node ${join(options.out, "serve.mjs")}`,
      ];
      output.diagnostics(diagnostics);
      const report = {
        out,
        version,
        bytes,
        skills: names,
        wheels,
        npm: npmPackages,
        model: model?.label ?? null,
      };
      output.result({ ok: errors === 0, ...report, diagnostics }, lines.join("\n"));
      return errors > 0 ? EXIT.incomplete : EXIT.ok;
    } finally {
      await Promise.all([draft.discard(), rm(scratch, { recursive: true, force: true })]);
    }
  },
});

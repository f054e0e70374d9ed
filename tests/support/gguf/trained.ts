import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "skilltab", "models");
const STEP_TIMEOUT_MS = 180_000;

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const run = (program: string, ...args: string[]) =>
  promisify(execFile)(program, args, { timeout: STEP_TIMEOUT_MS });

/**
 * Downloads a model from Hugging Face and converts it, once for all clones. A failed conversion throws;
 * `missing` says why the model or the converter's libraries cannot be had here.
 */
export async function trainedModel(repository: string): Promise<{ path: string } | { missing: string }> {
  const recipe = ["convert.py", "checkpoint.py", "chat-template.jinja"]
    .map((name) => readFileSync(beside(name), "utf8"))
    .join();
  const version = createHash("sha256").update(recipe).digest("hex").slice(0, 8);
  const path = join(CACHE, `${repository.split("/").at(-1)}-${version}.gguf`);
  if (existsSync(path)) return { path };

  mkdirSync(CACHE, { recursive: true });
  const scratch = mkdtempSync(join(CACHE, "converting-"));
  const tool = (name: string) => join(scratch, "tools", "bin", name);
  try {
    try {
      await run("python3", "-m", "venv", join(scratch, "tools"));
      await run(
        tool("pip"),
        "install",
        "--quiet",
        "--no-compile",
        "--retries=1",
        "-r",
        beside("requirements.txt"),
      );
      const files = ["config.json", "tokenizer.json", "model.safetensors"];
      await run(tool("hf"), "download", repository, ...files, "--local-dir", scratch);
    } catch (error) {
      return { missing: String(error) };
    }
    await run(tool("python"), beside("convert.py"), scratch, join(scratch, "model.gguf"));
    renameSync(join(scratch, "model.gguf"), path);
    return { path };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const SCRIPT = /\.([cm]?[jt]s|[jt]sx)$/i;
/** Searched for keys, but not linted. */
const OTHER = /\.(vue|svelte|astro|html?|json|ya?ml|toml|pem|key)$|(^|[\\/])\.(env(\.[\w.]+)?|npmrc)$/i;
const NOT_SOURCE = /^(node_modules|dist|build|coverage|vendor|\.(git|next|nuxt|output|svelte-kit|cache))$/;
const GENERATED = /\.min\.js$|^(package-lock\.json|pnpm-lock\.yaml)$/;
const MOST_BYTES = 1024 * 1024;

/** @param {string} path */
export const isScript = (path) => SCRIPT.test(path);

/**
 * @param {string} root A folder or a file.
 * @returns {{ files: string[], skipped: { file: string, reason: string }[] }}
 */
export function collectFiles(root) {
  const files = [];
  const skipped = [];
  const skip = (file, reason) => skipped.push({ file, reason });
  const consider = (path) => {
    if (!SCRIPT.test(path) && !OTHER.test(path)) return;
    if (statSync(path).size > MOST_BYTES) skip(path, "larger than 1 MB");
    else files.push(path);
  };
  const walk = (dir) => {
    for (const entry of readdirSync(dir, { withFileTypes: true }).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    )) {
      const path = join(dir, entry.name);
      if (entry.isSymbolicLink()) skip(path, "a link");
      else if ((entry.isDirectory() ? NOT_SOURCE : GENERATED).test(entry.name))
        skip(path, "generated or third-party");
      else if (entry.isDirectory()) walk(path);
      else consider(path);
    }
  };
  if (statSync(root).isDirectory()) walk(root);
  else consider(root);
  return { files, skipped };
}

/** @param {string} path */
export function readText(path) {
  const bytes = readFileSync(path);
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
}

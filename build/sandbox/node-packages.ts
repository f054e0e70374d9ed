/** Ships the npm packages that the starter skills' package.json files name, from node_modules, in `packages/npm/`. */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { satisfies } from "semver";
import { idOf, type Release } from "../../src/sandbox/packages/npm-resolve.ts";
import { cachedFile, digest, ROOT } from "./cache.ts";

const FOLDER = "packages/npm";
/** What no running program reads: source maps, docs and TypeScript's translated messages. */
const UNREAD = /(^|\/)node_modules\/|\.map$|^(?!licen[cs]e).*\.md$|diagnosticMessages\.generated\.json$/i;

interface Manifest extends Pick<Release, "name" | "version"> {
  dependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

const manifestOf = (dir: string): Manifest => JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));

function locate(name: string, from: string): string {
  const dir = join(from, "node_modules", name);
  if (existsSync(dir)) return dir;
  if (dirname(from) === from) throw new Error(`${name} is not in node_modules. Run npm install.`);
  return locate(name, dirname(from));
}

async function pack(dir: string): Promise<Uint8Array> {
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) =>
      join(entry.parentPath, entry.name)
        .slice(dir.length + 1)
        .replaceAll("\\", "/"),
    )
    .filter((path) => !UNREAD.test(path));
  const entries = paths.sort().map((path) => {
    const body = readFileSync(join(dir, path));
    return { header: { name: `package/${path}`, size: body.length, mtime: new Date(0) }, body };
  });
  return gzipSync(await packTar(entries));
}

export async function shippedNpmFiles(skillsDir: string): Promise<Map<string, string | Buffer>> {
  const files = new Map<string, string | Buffer>();
  const releases = new Map<string, Release>();
  const add = async (dir: string): Promise<string> => {
    const { name, version, dependencies, peerDependencies = {}, peerDependenciesMeta = {} } = manifestOf(dir);
    const id = idOf({ name, version });
    if (releases.has(id)) return id;
    const tarball = `${name.replace("@", "").replace("/", "-")}-${version}.tgz`;
    const bytes = await readFile(await cachedFile(digest(id, UNREAD.source), tarball, () => pack(dir)));
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    const release: Release = { name, version, tarball, integrity, dependencies: {} };
    releases.set(id, release);
    files.set(`${FOLDER}/${tarball}`, bytes);
    const peers = Object.keys(peerDependencies).filter((peer) => !peerDependenciesMeta[peer]?.optional);
    for (const dependency of [...Object.keys(dependencies ?? {}), ...peers])
      if (!dependency.startsWith("@types/"))
        release.dependencies[dependency] = await add(locate(dependency, dir));
    return id;
  };
  const roots = new Set<string>();
  for (const skill of existsSync(skillsDir) ? readdirSync(skillsDir) : []) {
    if (!existsSync(join(skillsDir, skill, "package.json"))) continue;
    for (const [name, range] of Object.entries(manifestOf(join(skillsDir, skill)).dependencies ?? {})) {
      const dir = locate(name, ROOT);
      const { version } = manifestOf(dir);
      if (!satisfies(version, range))
        throw new Error(`${skill} needs ${name} ${range}, but node_modules has ${version}.`);
      roots.add(await add(dir));
    }
  }
  return files.set(
    `${FOLDER}/index.json`,
    JSON.stringify({ roots: [...roots], releases: [...releases.values()] }),
  );
}

/** Writes the site's `packages/npm/`, with the packages that the skills need and no others. */
import { createHash } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { messageOf, SkilltabError } from "../../core/errors.ts";
import { DEFAULT_LIMITS as limits } from "../../core/limits.ts";
import { readAll } from "../../files/archives/listing.ts";
import { idOf, type Packument, type Release, resolveReleases } from "../../sandbox/packages/npm-resolve.ts";
import { warning } from "../../skills/pack.ts";
import { download, request } from "../download.ts";
import { filesIn } from "../site/seal.ts";
import { type NpmNeed, npmNeeds, parseSpec } from "./npm-needs.ts";
import { distinct, leftOut, type PackedPackage, type Packing } from "./packing.ts";

const FOLDER = "packages/npm";
const INDEX = "index.json";
const ABBREVIATED = "application/vnd.npm.install-v1+json, application/json";

export interface NpmOptions {
  /** Ends with a slash. */
  registry: string;
  extra: string[];
}

/** The release first, then all that it needs. */
function closureOf(root: Release, releases: Release[]): Release[] {
  const needed = new Set([root]);
  for (const { dependencies } of needed)
    for (const release of releases)
      if (Object.values(dependencies).includes(idOf(release))) needed.add(release);
  return [...needed];
}

/** Gives the release as the site lists it. */
async function store(release: Release, login: string, packing: Packing): Promise<Release> {
  const { draft } = packing;
  const tarball = `${release.name.replace("@", "_").replace("/", "__")}-${release.version}.tgz`;
  const path = `${FOLDER}/${tarball}`;
  const hash = Buffer.from(release.integrity.slice("sha512-".length), "base64").toString("hex");
  const previous = draft.previous(path);
  if (
    previous &&
    createHash("sha512")
      .update(await readFile(previous))
      .digest("hex") === hash
  )
    await draft.copy(path, previous);
  else {
    const file = { label: `${release.name} ${release.version}`, url: release.tarball, hash, login };
    await download(
      { ...file, algorithm: "sha512", maxBytes: limits.packageBytes },
      await draft.place(path),
      packing,
    );
  }
  return { ...release, tarball };
}

export async function packNpm({ registry, extra }: NpmOptions, packing: Packing): Promise<PackedPackage[]> {
  const { draft, diagnostics, signal } = packing;
  const folder = join(draft.dir, FOLDER);
  const shipped: Release[] = JSON.parse(await readFile(join(folder, INDEX), "utf8")).releases;
  const stored = new Map(shipped.map((release) => [idOf(release), release]));
  const roots = new Set<Release>();

  const readPackument = async (name: string): Promise<Packument> => {
    const address = new URL(name.replace("/", "%2f"), registry);
    const page = await request(address, { signal, accept: ABBREVIATED }).catch((error) => {
      throw error.code === "not-found" ? new SkilltabError("package-not-found", error.message) : error;
    });
    return { ...(await page.json()), url: page.url };
  };
  const add = async ({ name, range }: NpmNeed): Promise<Release> => {
    const atHand = [...roots, ...shipped].find(
      (each) => each.name === name && (!range || satisfies(each.version, range)),
    );
    if (atHand) return atHand;
    const releases = await resolveReleases(name, range, readPackument);
    // Every download is awaited, so that none still writes when the folder is tidied.
    const failures: unknown[] = [];
    const fresh = releases.filter((release) => !stored.has(idOf(release)));
    const added: Release[] = [];
    await readAll(fresh, (release) =>
      store(release, registry, packing).then(
        (each) => void added.push(each),
        (error) => void failures.push(error),
      ),
    );
    if (failures.length > 0) throw failures[0];
    for (const release of added) stored.set(idOf(release), release);
    return stored.get(idOf(releases[0] as Release)) as Release;
  };

  const needs: NpmNeed[] = [
    ...extra.map((spec) => ({ ...parseSpec(spec), optional: false })),
    ...npmNeeds(packing),
  ];
  // A need with no range takes the version that another has chosen.
  const ordered = distinct(needs, ({ name, range }) => `${name}@${range}`).sort(
    (a, b) => Number(!a.range) - Number(!b.range),
  );
  for (const need of ordered) {
    try {
      const root = await add(need);
      if (root.hasNativeParts && !roots.has(root))
        diagnostics.push(
          warning(
            "package-native",
            `${root.name} has native parts, which do not run in a browser.`,
            need.path,
          ),
        );
      roots.add(root);
    } catch (error) {
      signal.throwIfAborted();
      diagnostics.push(leftOut(need, `The npm package ${need.name}`, messageOf(error)));
    }
  }

  const releases = [...new Set([...roots].flatMap((root) => closureOf(root, [...stored.values()])))];
  releases.sort((a, b) => (idOf(a) < idOf(b) ? -1 : 1));
  await draft.write(`${FOLDER}/${INDEX}`, JSON.stringify({ roots: Array.from(roots, idOf), releases }));
  const used = new Set([INDEX, ...releases.map(({ tarball }) => tarball)]);
  for (const name of await filesIn(folder)) if (!used.has(name)) await rm(join(folder, name));
  return Array.from(roots, ({ name, version }) => ({ name, version }));
}

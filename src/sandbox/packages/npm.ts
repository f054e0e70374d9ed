/** npm packages: those that ship with the site load at once, and any other after the user has allowed its name. */
import { shippedFile } from "virtual:shipped-packages";
import satisfies from "semver/functions/satisfies.js";
import { SkilltabError } from "../../core/errors.ts";
import { listTar } from "../../files/archives/tar.ts";
import { toHex } from "../../files/contents.ts";
import { conversationPrefix } from "../../files/workspace.ts";
import type { Store } from "../../storage/store.ts";
import { principalPrefix } from "../grants.ts";
import type { NpmPackage, NpmRequest } from "../protocol.ts";
import type { PackageAccess } from "./access.ts";
import { idOf, type Packument, type Release, readSpec, resolveReleases } from "./npm-resolve.ts";

export interface NpmSources {
  /** An npm registry that allows CORS. By default npm's own; `false` for none. */
  npmRegistry?: string | false;
}

/** packages/npm/index.json. Only `roots` can be imported by name; the rest are their dependencies. */
interface ShippedNpm {
  roots: string[];
  releases: Release[];
}

const DEFAULT_REGISTRY = "https://registry.npmjs.org/";
const ABBREVIATED = "application/vnd.npm.install-v1+json, application/json";

const fits = ({ version }: Release, range: string): boolean => range === "" || satisfies(version, range);

async function readJson<T>(
  label: string,
  url: string,
  { cache, signal }: PackageAccess,
  freshMs?: number,
): Promise<T & { url: string }> {
  const page = await cache.page(label, url, ABBREVIATED, signal, freshMs);
  try {
    return { ...JSON.parse(page.text), url: page.url };
  } catch {
    throw new SkilltabError(
      "package-download-failed",
      `${new URL(url).host} did not answer as an npm registry when asked for ${label}.`,
    );
  }
}

async function fromSite(name: string, range: string, access: PackageAccess): Promise<Release[] | undefined> {
  const address = shippedFile("index.json", "npm/");
  const { roots, releases } = await readJson<ShippedNpm>(
    "The site's list of npm packages",
    address,
    access,
    0,
  );
  const byId = new Map(releases.map((release) => [idOf(release), release]));
  const root = roots
    .flatMap((id) => byId.get(id) ?? [])
    .find((release) => release.name === name && fits(release, range));
  if (!root) return undefined;
  const needed = new Set([root]);
  for (const { dependencies } of needed)
    for (const id of Object.values(dependencies)) needed.add(byId.get(id) as Release);
  return [...needed].map((release) => ({ ...release, tarball: shippedFile(release.tarball, "npm/") }));
}

async function fromRegistry(
  name: string,
  range: string,
  { npmRegistry = DEFAULT_REGISTRY }: NpmSources,
  access: PackageAccess,
): Promise<Release[]> {
  if (npmRegistry === false)
    throw new SkilltabError("package-not-found", `The npm package ${name} is not part of this site.`);
  await access.approve(`npm:${name}`);
  const registry = new URL(npmRegistry.replace(/\/?$/, "/"), location.href);
  return resolveReleases(name, range, (wanted) =>
    readJson<Packument>(wanted, new URL(wanted.replace("/", "%2f"), registry).href, access),
  );
}

function load(
  { name, version, tarball, integrity }: Release,
  access: PackageAccess,
): Promise<NpmPackage["files"]> {
  const hash = toHex(Uint8Array.from(atob(integrity.slice("sha512-".length)), (byte) => byte.charCodeAt(0)));
  const unpack = async (archive: Uint8Array<ArrayBuffer>) =>
    [...(await listTar(new Blob([archive]), true, access.limits))].flatMap(([path, item]) =>
      // All of a package lies in one folder, whatever its name.
      item.kind === "file" ? [[path.slice(path.indexOf("/") + 1), item.bytes] as const] : [],
    );
  return access.cache.load(
    { label: `${name} ${version}`, url: tarball, algorithm: "SHA-512", hash },
    unpack,
    access,
  );
}

/** The package first, then what it needs. What a principal has installed stays as it is for the conversation. */
export async function installNpm(
  request: NpmRequest,
  { store, conversationId, ...sources }: NpmSources & { store: Store; conversationId: string },
  access: PackageAccess,
): Promise<NpmPackage[]> {
  const { name, range } = readSpec(request.name, request.range);
  const key = `${conversationPrefix(conversationId)}npm/${principalPrefix(access.principal)}${request.name}`;
  const kept = await store.get<[Release, ...Release[]]>(key);
  const isKept = kept && fits(kept[0], range) && (range === "" || kept[0].name === name);
  const releases = isKept
    ? kept
    : ((await fromSite(name, range, access)) ?? (await fromRegistry(name, range, sources, access)));
  const ids = releases.map(idOf);
  const packages = await Promise.all(
    releases.map(async (release) => ({
      name: release.name,
      version: release.version,
      hasNativeParts: release.hasNativeParts,
      dependencies: Object.entries(release.dependencies).map(([alias, id]): [string, number] => [
        alias,
        ids.indexOf(id),
      ]),
      files: await load(release, access),
    })),
  );
  if (!isKept) await store.write({ put: [{ key, value: releases }] });
  return packages;
}

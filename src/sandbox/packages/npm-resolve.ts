/** Chooses versions for an npm package and all that it needs. Each package keeps its own, so none can conflict. */
import maxSatisfying from "semver/ranges/max-satisfying.js";
import validRange from "semver/ranges/valid.js";
import { SkilltabError } from "../../core/errors.ts";

export interface Release {
  name: string;
  version: string;
  tarball: string;
  /** `sha512-` and base64. */
  integrity: string;
  /** From the name that it imports to `name@version`. */
  dependencies: Record<string, string>;
  /** It has an install script or a part for each platform, neither of which is installed. */
  hasNativeParts?: boolean;
}

interface Manifest {
  dist: { tarball: string; integrity?: string };
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
  bundleDependencies?: string[];
  hasInstallScript?: boolean;
  os?: string[];
  cpu?: string[];
}

/** A registry's page of one package, with the address that it came from. */
export interface Packument {
  url: string;
  "dist-tags"?: Record<string, string>;
  versions?: Record<string, Manifest>;
}

const NAME = /^(@[\w~-][\w.~-]*\/)?[a-z\d][\w.~-]*$/i;
const MOST_RELEASES = 1000;

export const idOf = ({ name, version }: Pick<Release, "name" | "version">): string => `${name}@${version}`;

/** The package that a dependency really means: `npm:other@1` is an alias. Throws unless it is a registry's. */
export function readSpec(alias: string, spec: string): { name: string; range: string } {
  const [, name = alias, range = ""] = /^npm:(.[^@]*)@?(.*)$/.exec(spec) ?? [undefined, alias, spec];
  if (NAME.test(name) && name.length <= 214 && (validRange(range) !== null || /^[a-z][\w.-]*$/i.test(range)))
    return { name, range };
  const typed = `${alias}${spec && `@${spec}`}`.slice(0, 200);
  throw new SkilltabError(
    "package-unsupported",
    `${typed} is not a package name with a version range. Packages from git, URLs and folders cannot be installed here.`,
  );
}

/** As npm does, prefers the version tagged latest to a higher one. */
function pick(name: string, range: string, { versions = {}, "dist-tags": tags = {} }: Packument): string {
  const version =
    tags[range || "latest"] ??
    maxSatisfying([tags.latest ?? ""], range) ??
    maxSatisfying(Object.keys(versions), range);
  if (version && validRange(version) && Object.hasOwn(versions, version)) return version;
  throw new SkilltabError("package-not-found", `No version of ${name} matches ${range || "latest"}.`);
}

/** The package first. */
export async function resolveReleases(
  name: string,
  range: string,
  readPackument: (name: string) => Promise<Packument>,
): Promise<Release[]> {
  const packuments = new Map<string, Promise<Packument>>();
  const releases = new Map<string, Release>();

  async function add(alias: string, spec: string): Promise<string> {
    const { name, range } = readSpec(alias, spec);
    packuments.set(name, packuments.get(name) ?? readPackument(name));
    const packument = await (packuments.get(name) as Promise<Packument>);
    // Sharing a version that is there already keeps peers, such as react, single.
    const chosen = [...releases.values()].filter((release) => release.name === name);
    const version =
      maxSatisfying(
        chosen.map((release) => release.version),
        range,
      ) ?? pick(name, range, packument);
    const id = idOf({ name, version });
    if (releases.has(id)) return id;
    const manifest = packument.versions?.[version] as Manifest;
    const { dist, optionalDependencies = {}, peerDependenciesMeta = {} } = manifest;
    if (manifest.cpu || manifest.os?.every((os) => !/^(linux$|!(?!linux))/.test(os))) {
      throw new SkilltabError(
        "package-no-browser-build",
        `${name} ${version} is built for one kind of machine, and cannot run in a browser.`,
      );
    }
    const integrity = dist.integrity?.split(/\s+/).find((hash) => hash.startsWith("sha512-"));
    if (!integrity)
      throw new SkilltabError(
        "package-hash",
        `${name} ${version} was not installed: the registry lists no SHA-512 hash for it.`,
      );
    if (releases.size >= MOST_RELEASES)
      throw new SkilltabError(
        "package-too-large",
        `It needs more than the limit of ${MOST_RELEASES} packages.`,
      );
    const tarball = new URL(dist.tarball, packument.url).href;
    const release: Release = {
      name,
      version,
      tarball,
      integrity,
      dependencies: {},
      hasNativeParts: manifest.hasInstallScript,
    };
    releases.set(id, release);

    const peers = Object.entries(manifest.peerDependencies ?? {}).filter(
      ([peer]) => !peerDependenciesMeta[peer]?.optional,
    );
    const wanted = { ...Object.fromEntries(peers), ...manifest.dependencies, ...optionalDependencies };
    await Promise.all(
      Object.entries(wanted).map(async ([dependency, spec]) => {
        if (dependency.startsWith("@types/") || manifest.bundleDependencies?.includes?.(dependency)) return;
        try {
          release.dependencies[dependency] = await add(dependency, spec);
        } catch (error) {
          const isUnusable = /^package-(no-browser-build|not-found|unsupported)$/.test(
            (error as SkilltabError).code,
          );
          if (!isUnusable || !Object.hasOwn(optionalDependencies, dependency)) throw error;
          release.hasNativeParts = true;
        }
      }),
    );
    return id;
  }

  await add(name, range);
  return [...releases.values()];
}

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { digest, ROOT } from "../../build/sandbox/cache.ts";
import { serveCanary } from "./canary.ts";

export interface Published {
  manifest: { name: string; version: string } & Record<string, unknown>;
  tarball: Buffer;
  /** How the registry spoils the download. */
  fault?: "cut" | "swapped" | "error";
}

/** The folder with their tarballs and lock file. */
export const realPackagesFolder = (specs: string[]): string =>
  join(ROOT, ".cache/npm-registry", digest(...specs).slice(0, 16));

/** Real packages and their dependencies. npm fetches them once, into .cache/, and runs none of their scripts. */
export function realPackages(...specs: string[]): Published[] {
  const dir = realPackagesFolder(specs);
  const listed = (folder: string) =>
    Object.entries<Published["manifest"]>(
      JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8")).packages,
    )
      .filter(([path]) => path !== "")
      .map(([path, entry]) => ({ ...entry, name: entry.name ?? path.split("node_modules/").at(-1) }));
  if (!existsSync(dir)) {
    mkdirSync(join(dir, ".."), { recursive: true });
    const cwd = mkdtempSync(`${dir}-`);
    const npm = (...args: string[]) =>
      execFileSync("npm", [...args, "--ignore-scripts", "--silent"], { cwd });
    writeFileSync(join(cwd, "package.json"), "{}");
    npm("install", "--package-lock-only", "--no-audit", ...specs);
    npm("pack", ...listed(cwd).map(({ name, version }) => `${name}@${version}`));
    if (!existsSync(dir)) renameSync(cwd, dir);
  }
  return listed(dir).map((manifest) => ({
    manifest,
    tarball: readFileSync(
      join(dir, `${manifest.name.replace("@", "").replace("/", "-")}-${manifest.version}.tgz`),
    ),
  }));
}

export async function madePackage(
  manifest: Published["manifest"],
  files: Record<string, string>,
): Promise<Published> {
  const entries = Object.entries({ "package.json": JSON.stringify(manifest), ...files }).map(
    ([path, body]) => ({
      header: { name: `package/${path}`, size: Buffer.byteLength(body) },
      body,
    }),
  );
  return { manifest, tarball: gzipSync(await packTar(entries)) };
}

/** A registry on loopback that records what it is asked. The last version of a name is its latest. */
export function serveRegistry(packages: Published[]) {
  return serveCanary((request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    const path = decodeURIComponent(request.url ?? "").slice(1);
    const file = packages[Number(/^-\/(\d+)\.tgz$/.exec(path)?.[1])];
    if (file?.fault === "error") return void response.writeHead(503).end();
    if (file?.fault === "cut") {
      response.writeHead(200, { "content-length": file.tarball.length });
      return void response.write(file.tarball.subarray(0, 20), () => response.destroy());
    }
    if (file) return void response.end(file.fault === "swapped" ? gzipSync("something else") : file.tarball);
    const versions = packages.flatMap(({ manifest, tarball }, index) => {
      const integrity =
        manifest.integrity ?? `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
      return manifest.name === path
        ? [[manifest.version, { ...manifest, dist: { tarball: `/-/${index}.tgz`, integrity } }]]
        : [];
    });
    if (versions.length === 0) return void response.writeHead(404).end();
    response.end(
      JSON.stringify({
        "dist-tags": { latest: versions.at(-1)?.[0] },
        versions: Object.fromEntries(versions),
      }),
    );
  });
}

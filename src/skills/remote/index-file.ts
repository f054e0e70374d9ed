/** A site's list of skills: `/.well-known/agent-skills/index.json`, or `{"skills": [{"name", "path"}]}`. */
import * as z from "zod/mini";
import { Listing, readAll } from "../../files/archives/listing.ts";
import { Refusal, toDiagnostic } from "../../files/archives/refusal.ts";
import { sha256 } from "../../files/contents.ts";
import { isPlainPath } from "../../files/paths.ts";
import { displayUrl } from "../download.ts";
import { warning } from "../pack.ts";
import { encodePath, fetchPublic, type Job, type Listed } from "./listed.ts";

const KNOWN_SCHEMA = /\/0\.2\.\d+\/schema\.json$/;
const MOST_NAMED_FILES = 200;
/** A relative path with a folder and an ending, or the target of a Markdown link. */
const NAMED_FILE = /(?<![\w/:.$}>~-])(?:\.\/)?((?:[\w-]+\/)+[\w.-]+\.\w+)|\]\((?:\.\/)?([\w.-]+\.\w+)\)/g;

const text = z.optional(z.string());
const index = z.object({ $schema: text, skills: z.array(z.unknown()) });
const entry = z.object({
  name: z.string(),
  type: text,
  url: text,
  path: text,
  digest: text,
  files: z.optional(z.array(z.union([z.string(), z.object({ path: z.string(), digest: text })]))),
});

async function fetchChecked(url: URL, digest: string | undefined, job: Job): Promise<Blob> {
  if (!/^https?:$/.test(url.protocol))
    throw new Refusal("bad-source", `A skill cannot be fetched from ${displayUrl(url)}.`);
  const blob = await fetchPublic(url, job);
  if (digest !== undefined && digest.toLowerCase() !== `sha256:${await sha256(blob)}`) {
    throw new Refusal(
      "digest-mismatch",
      `${displayUrl(url)} does not match the digest in its index, so it was not installed.`,
    );
  }
  return blob;
}

/** A static host lists no folders, so the files that SKILL.md names are all that can be found. */
async function fetchNamed(skillMd: Blob, folder: URL, name: string, job: Job): Promise<Record<string, Blob>> {
  const paths = Array.from(
    (await skillMd.text()).matchAll(NAMED_FILE),
    ([, path = "", link]) => link ?? path,
  );
  const own = paths.map((path) => (path.startsWith(`${name}/`) ? path.slice(name.length + 1) : path));
  const files: Record<string, Blob> = {};
  await readAll([...new Set(own)].filter(isPlainPath).slice(0, MOST_NAMED_FILES), async (path) => {
    try {
      files[path] = await fetchPublic(new URL(encodePath(path), folder), job);
    } catch (error) {
      // Most such names are examples, or files that the skill writes.
      if (!(error instanceof Refusal && /answered 40[34]/.test(error.message))) throw error;
    }
  });
  return { ...files, "SKILL.md": skillMd };
}

async function readEntry(given: unknown, base: URL, job: Job): Promise<Listed> {
  const parsed = entry.safeParse(given);
  if (!parsed.success)
    throw new Refusal("bad-index", "An entry of the index has no name, or a field of the wrong type.");
  const { name, type, url: address, path = encodeURIComponent(name), digest, files } = parsed.data;
  const url = new URL(address ?? path, base);
  if (type !== undefined && type !== "skill-md" && type !== "archive") {
    return {
      url,
      diagnostics: [warning("unknown-type", `${name} has the unknown type ${type}, and was skipped.`)],
    };
  }
  if (address !== undefined || /\.(zip|skill|tgz|tar(\.gz)?)$/i.test(url.pathname)) {
    return { url, name, content: await fetchChecked(url, digest, job), diagnostics: [] };
  }
  const isFile = /\.md$/i.test(url.pathname);
  const folder = new URL(isFile ? "." : url.pathname.replace(/\/?$/, "/"), url);
  if (!files) {
    const content = await fetchNamed(
      await fetchChecked(isFile ? url : new URL("SKILL.md", folder), digest, job),
      folder,
      name,
      job,
    );
    return {
      url,
      name,
      content,
      diagnostics: [
        warning(
          "files-unlisted",
          `The list names no files for ${name}, so only those that its SKILL.md mentions were fetched.`,
        ),
      ],
    };
  }
  const listing = new Listing(job.limits);
  const content: Record<string, Blob> = {};
  await readAll(files, async (file) => {
    const { path, digest } = typeof file === "string" ? { path: file, digest: undefined } : file;
    const safe = listing.admit(path, 0);
    if (safe) content[safe] = await fetchChecked(new URL(encodePath(safe), folder), digest, job);
  });
  return { url, name, content, diagnostics: [] };
}

/** One bad entry never blocks the others. */
export async function readIndex(file: Blob, base: URL, job: Job): Promise<Listed[]> {
  let content: z.infer<typeof index>;
  try {
    content = index.parse(JSON.parse(await file.text()));
  } catch {
    throw new Refusal(
      "bad-index",
      `${displayUrl(base)} is not a list of skills: it needs {"skills": [...]}.`,
    );
  }
  if (content.$schema && !KNOWN_SCHEMA.test(content.$schema)) {
    throw new Refusal("bad-index", `The index has a format that Skilltab does not know: ${content.$schema}.`);
  }
  if (content.skills.length > job.limits.indexEntries) {
    throw new Refusal(
      "too-many-files",
      `The index lists more than the limit of ${job.limits.indexEntries} skills.`,
    );
  }
  const listed: Listed[] = [];
  let bytes = 0;
  const read = async ([at, given]: [number, unknown]) => {
    const one: Listed = await readEntry(given, base, job).catch((error) => {
      job.signal.throwIfAborted();
      const refusal =
        error instanceof TypeError
          ? new Refusal("bad-index", "An entry of the index has an invalid URL.")
          : error;
      return { url: base, diagnostics: [toDiagnostic(refusal)] };
    });
    listed[at] = one;
    for (const blob of one.content instanceof Blob ? [one.content] : Object.values(one.content ?? {}))
      bytes += blob.size;
    new Listing(job.limits).checkSize(bytes);
  };
  await readAll([...content.skills.entries()], read, job.onProgress);
  return listed;
}

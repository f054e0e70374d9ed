import type { FileData } from "../core/files.ts";
import { archiveFormat } from "../files/archives/format.ts";
import { listFiles, sizeOf } from "../files/archives/listing.ts";
import { Refusal, toDiagnostic, tooLarge } from "../files/archives/refusal.ts";
import { nameOf } from "../files/paths.ts";
import { displayUrl, toUrl } from "./download.ts";
import type { PackReading, Provenance } from "./pack.ts";
import type { Job, Listed } from "./remote/listed.ts";
import type { Packed } from "./unpack.ts";

/** A static folder with the `index.json` that the build writes. Its skills are trusted and load on demand. */
export interface HostedSkills {
  hosted: URL;
}

/** An archive or a lone SKILL.md, as a Blob or by URL; files by path; or a hosted folder. */
export type SkillSource = Blob | URL | string | Record<string, FileData> | HostedSkills;

export interface SourceReading extends PackReading {
  /** The URL, file or folder, for people to read. */
  source?: string;
  fromUrl?: boolean;
}

/** Up to here, reading files on the page is quicker than starting a worker, and too short to notice. */
const SMALL = { files: 64, bytes: 1024 * 1024 };
const NAMELESS: Provenance = { kind: "nameless", key: "" };

export function isHosted(source: SkillSource): source is HostedSkills {
  return (source as Partial<HostedSkills> | undefined)?.hosted instanceof URL;
}

/** From the host alone, a URL that ends with a slash is short for a hosted folder. */
export function fromHost(source: SkillSource): SkillSource {
  const isUrl = typeof source === "string" || source instanceof URL;
  return isUrl && String(source).endsWith("/") ? { hosted: toUrl(source) } : source;
}

function isFileData(data: unknown): data is FileData {
  return (
    typeof data === "string" ||
    data instanceof Uint8Array ||
    data instanceof ArrayBuffer ||
    data instanceof Blob
  );
}

function stemOf(fileName: string): string | undefined {
  const stem = fileName.replace(/( ?\(\d+\))?(\.tar)?\.\w+$/, "");
  return /^skill$/i.test(stem) ? undefined : stem;
}

async function readPacked(packed: Packed, provenance: Provenance, job: Job): Promise<PackReading> {
  const { limits, signal, onProgress } = job;
  if (packed.format === "files") {
    const contents = Object.values(packed.files);
    if (
      contents.length <= SMALL.files &&
      contents.reduce((sum, data) => sum + sizeOf(data), 0) <= SMALL.bytes
    ) {
      const { readPack } = await import("./read-pack.ts");
      return readPack(listFiles(packed.files, limits, onProgress), provenance, limits);
    }
  }
  const { unpackInWorker } = await import("./import-worker.ts");
  return unpackInWorker(packed, provenance, limits, signal, onProgress);
}

async function recognise(blob: Blob, fileName: string): Promise<Packed> {
  const format = await archiveFormat(blob).catch(() => {
    throw new Refusal(
      "unreadable",
      `${fileName || "The file"} could not be read. If it was moved, add it again.`,
    );
  });
  if (format) return { format, blob };
  const start = (await blob.slice(0, 1024).text()).trimStart();
  if (/^<(!doctype|html)/i.test(start)) {
    throw new Refusal(
      "unsupported-format",
      "This is a web page. Use the address of the raw SKILL.md or of an archive.",
    );
  }
  if (start.startsWith("---") || /\.(md|markdown)$/i.test(fileName))
    return { format: "files", files: { "SKILL.md": blob } };
  const what =
    blob.size === 0 ? "is empty" : "is not a zip, a .skill file, a tar.gz or a SKILL.md with front matter";
  throw new Refusal("unsupported-format", `${fileName || "This"} ${what}.`);
}

async function readBlob(blob: Blob, job: Job): Promise<SourceReading> {
  const name = blob instanceof File ? blob.name : "";
  if (blob.size > job.limits.archiveBytes) throw tooLarge(name || "The archive", job.limits.archiveBytes);
  const stem = stemOf(name);
  // Every lone skill is called SKILL.md, so that name says nothing about which one it is.
  const provenance: Provenance = stem ? { kind: "file", key: name, stem } : NAMELESS;
  return { ...(await readPacked(await recognise(blob, name), provenance, job)), source: name };
}

async function readListed({ url, name, content, diagnostics }: Listed, job: Job): Promise<PackReading> {
  if (!content) return { diagnostics };
  const isWeb = url.protocol.startsWith("http");
  const fileName = isWeb ? nameOf(url.pathname) : "";
  const stem = name ?? stemOf(fileName) ?? url.pathname.split("/").at(-2);
  const provenance: Provenance = isWeb ? { kind: "url", key: url.href, stem } : NAMELESS;
  try {
    const packed: Packed =
      content instanceof Blob ? await recognise(content, fileName) : { format: "files", files: content };
    const reading = await readPacked(packed, provenance, job);
    return { ...reading, diagnostics: [...diagnostics, ...reading.diagnostics] };
  } catch (error) {
    return { diagnostics: [toDiagnostic(error)] };
  }
}

async function readUrl(url: URL, job: Job): Promise<SourceReading[]> {
  url.hash = "";
  const { fetchUrl } = await import("./remote/fetch-url.ts");
  const readings: SourceReading[] = [];
  for (const listed of await fetchUrl(url, job)) {
    readings.push({ ...(await readListed(listed, job)), source: displayUrl(url), fromUrl: true });
  }
  return readings;
}

async function readRecord(files: Record<string, FileData>, job: Job): Promise<SourceReading> {
  const entries = Object.entries(files);
  const odd = entries.find(([, data]) => !isFileData(data))?.[0];
  if (odd !== undefined) {
    throw new Refusal(
      "bad-source",
      `The content of ${odd} must be a string, a Uint8Array, an ArrayBuffer or a Blob.`,
      odd,
    );
  }
  // Files that all lie in one folder were dropped or picked as that folder, which names them.
  const folder = entries[0]?.[0].split("/", 1)[0] ?? "";
  const isFolder = entries.every(([path, data]) => data instanceof File && path.startsWith(`${folder}/`));
  const provenance: Provenance = isFolder ? { kind: "file", key: folder } : NAMELESS;
  return {
    ...(await readPacked({ format: "files", files }, provenance, job)),
    source: isFolder ? folder : "",
  };
}

/** An MCP server, and its name for one of its skills. */
export interface Publisher {
  url: string;
  uri: string;
}

export async function readPublished(
  files: Record<string, FileData>,
  { url, uri }: Publisher,
  job: Job,
): Promise<SourceReading[]> {
  const provenance: Provenance = { kind: "url", key: `${url}#${uri}` };
  return [{ ...(await readPacked({ format: "files", files }, provenance, job)), source: url }];
}

/** One reading for each pack. Throws a `Refusal` when the source as a whole is of no use. */
export async function readSource(
  source: Exclude<SkillSource, HostedSkills>,
  job: Job,
): Promise<SourceReading[]> {
  if (source instanceof Blob) return [await readBlob(source, job)];
  if (typeof source === "string" || source instanceof URL) return readUrl(toUrl(source), job);
  if (Object.prototype.toString.call(source) === "[object Object]") return [await readRecord(source, job)];
  throw new Refusal("bad-source", "A skill source is a Blob, a URL, or an object of files by path.");
}

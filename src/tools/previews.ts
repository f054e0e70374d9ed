import type { FileInfo } from "../core/files.ts";
import type { Room } from "../core/tool.ts";
import { headWithin } from "../routing/tokens.ts";
import { someNames, type Workbench } from "./toolkit.ts";

const MOST_FILES = 5;
/** A header and three rows. */
const LINES = 4;
const LINE_CHARS = 200;
const HEAD_BYTES = 256 * 1024;

function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value).slice(0, LINE_CHARS);
  return `an object with the keys ${someNames(Object.keys(value))}`;
}

function jsonLines(text: string): string[] | undefined {
  try {
    const value = JSON.parse(text);
    return [
      `JSON: ${shapeOf(value)}${Array.isArray(value) && value.length > 0 ? `; the first is ${shapeOf(value[0])}` : ""}`,
    ];
  } catch {
    return undefined;
  }
}

async function linesOf(path: string, blob: Blob, mask: Workbench["mask"]): Promise<string[]> {
  if (/\.(xls[xm]|docx)$/i.test(path)) {
    const { officeLines } = await import("./office-preview.ts");
    return officeLines(blob, LINES).then(
      (lines) => lines.map(mask),
      () => ["[It is damaged, encrypted or of another format.]"],
    );
  }
  const text = mask(await blob.slice(0, HEAD_BYTES).text());
  if (text.includes("\0") || text.startsWith("%PDF")) return [];
  const lines = text.split(/[\r\n]+/, LINES * 5).filter((line) => /[^\s,;]/.test(line));
  return (/\.json$/i.test(path) && jsonLines(text)) || lines.slice(0, LINES);
}

/** How the attachments start, so that the model can name a sheet or a column without a call to look. */
export async function previewsOf(
  bench: Workbench,
  files: readonly FileInfo[],
  room: Room,
  signal: AbortSignal,
): Promise<string> {
  const shown = files.slice(0, MOST_FILES);
  const blobs = await bench.withFiles(
    async (workspace) => shown.map(({ path }) => workspace.find(path)),
    signal,
  );
  const previews = shown.map(async ({ path }, index) => {
    const blob = blobs[index];
    const lines = blob ? await linesOf(path, blob, bench.mask) : [];
    const cut = lines.map((line) =>
      line.length > LINE_CHARS ? `${headWithin(line, { tokens: LINE_CHARS, chars: LINE_CHARS })}…` : line,
    );
    const text = headWithin(cut.join("\n"), { ...room, tokens: room.tokens / shown.length }).trimEnd();
    return text && `<file_start path=${JSON.stringify(path)}>\n${text}\n</file_start>`;
  });
  return (await Promise.all(previews)).filter(Boolean).join("\n");
}

import { gzipSync, type Zippable, zipSync } from "fflate";
import { packTar } from "modern-tar";

/** Text, bytes, a symbolic link or an executable script. */
type Content = string | Uint8Array | { link: string } | { script: string };
export type Files = Record<string, Content>;

const UNIX = 3;

export function skillMd(name: string, description = `Does the work of ${name}.`, body = "Do it."): string {
  return `---\nname: ${name}\ndescription: ${description}\n---\n\n${body}\n`;
}

function bytesAndMode(content: Content): [Uint8Array, number] {
  if (content instanceof Uint8Array) return [content, 0o100644];
  if (typeof content === "string") return [new TextEncoder().encode(content), 0o100644];
  if ("link" in content) return [new TextEncoder().encode(content.link), 0o120777];
  return [new TextEncoder().encode(content.script), 0o100755];
}

/** Written by another library than the one that reads it. Names go in unchecked. */
export function zipOf(files: Files): Uint8Array<ArrayBuffer> {
  const entries: Zippable = {};
  for (const [name, content] of Object.entries(files)) {
    const [bytes, mode] = bytesAndMode(content);
    entries[name] = [bytes, { os: UNIX, attrs: mode * 0x10000 }];
  }
  return new Uint8Array(zipSync(entries));
}

export async function tarGzOf(files: Files): Promise<Uint8Array<ArrayBuffer>> {
  const entries = Object.entries(files).map(([name, content]) => {
    if (typeof content === "object" && "link" in content) {
      return { header: { name, size: 0, type: "symlink" as const, linkname: content.link } };
    }
    const [body, mode] = bytesAndMode(content);
    return { header: { name, size: body.length, mode: mode & 0o777 }, body };
  });
  return new Uint8Array(gzipSync(await packTar(entries)));
}

/** Edits each entry's local and central header. Both views start at the flags, so the size is at 16. */
export function patchHeaders(
  zip: Uint8Array<ArrayBuffer>,
  edit: (header: DataView) => void,
): Uint8Array<ArrayBuffer> {
  const copy = zip.slice();
  const view = new DataView(copy.buffer);
  for (let at = 0; at + 4 <= copy.length; at++) {
    const flagsAt = { 1347093252: 6, 1347092738: 8 }[view.getUint32(at)];
    if (flagsAt) edit(new DataView(copy.buffer, at + flagsAt));
  }
  return copy;
}

/** Swaps an ASCII stand-in for as many raw bytes, to make a name in a legacy code page. */
export function withRawName(zip: Uint8Array, standIn: string, raw: number[]): Uint8Array<ArrayBuffer> {
  const text = Array.from(zip, (byte) => String.fromCharCode(byte)).join("");
  return Uint8Array.from(text.replaceAll(standIn, String.fromCharCode(...raw)), (char) => char.charCodeAt(0));
}

import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { packTar } from "modern-tar";
import { describe, expect, test } from "vitest";
import { type Files, tarGzOf, zipOf } from "../../../tests/support/archives.ts";
import { seeded } from "../../../tests/support/seeded.ts";
import { DEFAULT_LIMITS } from "../../core/limits.ts";
import { isPlainPath } from "../paths.ts";
import { archiveFormat } from "./format.ts";
import type { Items } from "./listing.ts";
import { Refusal } from "./refusal.ts";
import { listTar } from "./tar.ts";
import { realPath, toTree } from "./tree.ts";
import { writeZip } from "./write-zip.ts";
import { listZip } from "./zip.ts";

const LIMITS = { ...DEFAULT_LIMITS, unpackedBytes: 100_000 };
const SAMPLE = { "a/one.txt": "one\n".repeat(50), "a/two": "", "b/three.md": "3" };

/** The items, or the code of the refusal. Any other exception fails the test. */
async function open(bytes: Uint8Array, limits = LIMITS): Promise<Items | string> {
  const blob = new Blob([bytes.slice()]);
  const format = (await archiveFormat(blob)) ?? "zip";
  try {
    const listed = await (format === "zip"
      ? listZip(blob, limits)
      : listTar(blob, format === "gzip", limits));
    const { items } = toTree(listed, limits);
    for (const path of items.keys()) {
      expect(isPlainPath(path)).toBe(true);
      expect(realPath(items, path)).toHaveProperty("path");
    }
    const sizes = Array.from(items.values(), (item) => (item.kind === "file" ? item.bytes.length : 0));
    expect(sizes.reduce((sum, size) => sum + size, 0)).toBeLessThanOrEqual(limits.unpackedBytes);
    return items;
  } catch (error) {
    if (error instanceof Refusal) return error.code;
    throw error;
  }
}

const contentsOf = (items: Items | string) =>
  typeof items === "string"
    ? items
    : Object.fromEntries(Array.from(items, ([path, item]) => [path, "bytes" in item ? item.bytes : item]));

const offsetsOf = (mark: string, bytes: Uint8Array) =>
  Array.from(Buffer.from(bytes).toString("latin1").matchAll(new RegExp(mark, "g")), ({ index }) => index);

async function ownZipOf(files: Files): Promise<Uint8Array> {
  const zip = await writeZip(Object.entries(files).map(([path, data]) => [path, new Blob([data as string])]));
  return new Uint8Array(await zip.arrayBuffer());
}

describe.each([
  ["zip", async (files: Files) => zipOf(files)],
  ["streamed zip", ownZipOf],
  ["tar.gz", tarGzOf],
])("%s", (_, pack) => {
  test("any tree of files comes out byte for byte", async () => {
    // Past 100 bytes, a tar needs its extension for long names.
    const name = fc.string({
      unit: fc.constantFrom(..."aB -é中😀%#'"),
      minLength: 1,
      maxLength: 40,
      size: "max",
    });
    const path = fc.array(name, { minLength: 1, maxLength: 4 }).map((parts) => `${parts.join("/")}.x`);
    const content = fc.oneof(
      fc.uint8Array(),
      fc.constantFrom(511, 512, 513, 9000).map((size) => new Uint8Array(size).fill(7)),
      // An archive in an archive must not be taken for its end.
      fc.constant(zipOf(SAMPLE)),
    );
    await fc.assert(
      fc.asyncProperty(fc.dictionary(path, content, { maxKeys: 5 }), async (some) => {
        const files = { ...some, top: Uint8Array.of(1) };
        expect(contentsOf(await open(await pack(files)))).toEqual(files);
      }),
      seeded(40),
    );
  });

  test("a cut or damaged archive is refused, or gives every file as it was", async () => {
    const bytes = await pack(SAMPLE);
    const sound = contentsOf(await open(bytes));
    const modes = offsetsOf("PK\x01\x02", bytes).map((start) => start + 41);
    const at = fc.nat(bytes.length - 1).map((back) => bytes.length - 1 - back);
    const damage = fc.oneof(
      at.map((end) => bytes.slice(0, end)),
      fc
        .tuple(at, fc.integer({ min: 1, max: 255 }))
        .map(([at, bits]) => bytes.with(at, Number(bytes[at]) ^ bits)),
      fc
        .tuple(at, fc.constantFrom(0, 255), fc.nat(8))
        .map(([at, byte, more]) => bytes.slice().fill(byte, at, at + more)),
      fc
        .tuple(at, fc.nat(60))
        .map(([at, lost]) => Uint8Array.of(...bytes.slice(0, at), ...bytes.slice(at + lost))),
    );
    await fc.assert(
      fc.asyncProperty(damage, async (damaged) => {
        const found = contentsOf(await open(damaged));
        if (typeof found === "string") return;
        // Nothing covers a zip's attributes, nor the names of what is never unpacked: an empty file may become a folder.
        if (Object.values(found).some((item) => "kind" in item)) return;
        if (modes.some((at) => damaged[at] !== bytes[at])) return;
        expect(found).toEqual(sound);
      }),
      seeded(300),
    );
  });
});

test("a tar whose headers are well formed and say anything stays within its bounds", async () => {
  const name = fc
    .array(fc.constantFrom("a", "a", "b", ".", "..", "", "C:", "__proto__", ".git"), {
      minLength: 1,
      maxLength: 3,
    })
    .chain((parts) => fc.constantFrom(parts.join("/"), parts.join("\\")));
  const size = fc.constantFrom(
    "0",
    "1",
    "1000",
    "-1",
    "77777777777",
    "1e9",
    "",
    "\x80\0\0\0\0\0\x01\0\0\0\0\0",
  );
  const entry = fc.record({
    name,
    linkname: name,
    flag: fc.constantFrom(..."0011122255367xgLKS\0"),
    body: fc.oneof(name, fc.constantFrom("", "13 path=../x\n", "21 size=999999999999\n", "11 size=-1\n")),
    size: fc.option(size, { freq: 2, nil: undefined }),
  });
  const plain = await packTar([{ header: { name: "x", size: 0 } }]);
  await fc.assert(
    fc.asyncProperty(fc.array(entry, { minLength: 1, maxLength: 4 }), async (entries) => {
      const blocks = entries.flatMap(({ name, linkname, flag, body, size }) => {
        const content = "1235".includes(flag) ? "" : body;
        const header = Buffer.from(plain.slice(0, 512));
        header.fill(0, 0, 100).write(name, 0);
        header.fill(0, 124, 136).write(size ?? content.length.toString(8), 124, "latin1");
        header.write(flag + linkname, 156);
        const checksum = header.fill(32, 148, 156).reduce((sum, byte) => sum + byte);
        header.write(`${checksum.toString(8).padStart(6, "0")}\0`, 148);
        return [header, Buffer.from(content.padEnd(content ? 512 : 0, "\0"))];
      });
      await open(gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)])));
    }),
    seeded(300),
  );
});

test("a zip whose two headers agree on a lie gives no bytes that were not in it", async () => {
  const zip = zipOf(SAMPLE);
  const [local, central] = [offsetsOf("PK\x03\x04", zip), offsetsOf("PK\x01\x02", zip)];
  // From the version: flags, method, checksum, packed size, size, and the lengths of the name and extras.
  const lie = fc.tuple(
    fc.nat(2),
    fc.constantFrom(2, 4, 10, 14, 16, 18, 20, 22, 24),
    fc.constantFrom(0, 1, 8, 99, 0xffff),
  );
  const known = Object.values(SAMPLE);
  await fc.assert(
    fc.asyncProperty(fc.array(lie, { minLength: 1, maxLength: 3 }), async (lies) => {
      const view = new DataView(zip.slice().buffer);
      for (const [entry, field, value] of lies) {
        view.setUint16(Number(local[entry]) + 4 + field, value, true);
        view.setUint16(Number(central[entry]) + 6 + field, value, true);
      }
      const items = await open(new Uint8Array(view.buffer));
      for (const item of typeof items === "string" ? [] : items.values())
        if (item.kind === "file") expect(known).toContain(new TextDecoder().decode(item.bytes));
    }),
    seeded(200),
  );
});

test("a plain tar that ends between two files is refused", async () => {
  expect(await open(gunzipSync(await tarGzOf(SAMPLE)).subarray(0, 1024))).toBe("archive-damaged");
});

test("folders that only paths imply count as entries", async () => {
  const zip = zipOf({ "a/b/c/d/e": "", "f/g/h/i/j": "" });
  expect(await open(zip, { ...LIMITS, archiveEntries: 5 })).toBe("too-many-files");
  expect(await open(zip, { ...LIMITS, archiveEntries: 10 })).toHaveProperty("size", 2);
});

test("entries that share their packed bytes are refused before any is inflated", async () => {
  const noise = crypto.getRandomValues(new Uint8Array(2000));
  const zip = Buffer.from(zipOf({ a: noise }));
  const [start, end] = [zip.lastIndexOf("PK\x01\x02"), zip.lastIndexOf("PK\x05\x06")];
  const twin = Buffer.from(zip.subarray(start, end)).fill("b", 46, 47);
  const tail = Buffer.from(zip.subarray(end));
  for (const count of [8, 10]) tail.writeUInt16LE(2, count);
  tail.writeUInt32LE(2 * twin.length, 12);
  expect(await open(Buffer.concat([zip.subarray(0, end), twin, tail]))).toBe("archive-damaged");
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import type { Entry } from "../core/files.ts";
import { buildVolume, VolumeReader } from "./volume.ts";

test("a volume holds the bytes of its files, and none of a deleted one", async () => {
  const saved = fc.record({ size: fc.nat(4), names: fc.nat(2), blob: fc.constantFrom("a", "b") });
  const property = fc.asyncProperty(fc.array(saved), async (files) => {
    const texts = { a: "", b: "" };
    const entries = new Map<string, Entry>();
    const wanted = new Map<string, string>();
    for (const [n, { size, names, blob }] of files.entries()) {
      const text = (names > 0 ? String.fromCharCode(65 + n) : "~").repeat(size);
      for (let copy = 0; copy < names; copy++) {
        entries.set(`/w/${n}-${copy}`, { kind: "file", hash: "", size, blob, offset: texts[blob].length });
        wanted.set(`${n}-${copy}`, text);
      }
      texts[blob] += text;
    }
    const blobs = new Map(Object.entries(texts).map(([id, text]) => [id, new Blob([text])]));
    const { blob, pages } = buildVolume(entries, blobs);
    const whole = await blob.text();
    const reader = new VolumeReader(pages, (start, end) => new TextEncoder().encode(whole.slice(start, end)));
    expect(whole).not.toContain("~");
    for (const [name, text] of wanted) {
      const { at, size } = reader.get("/w", name) as { at: number; size: number };
      expect(whole.slice(at, at + size)).toBe(text);
    }
  });
  await fc.assert(property, seeded());
});

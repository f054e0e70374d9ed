import fc from "fast-check";
import { packTar } from "modern-tar";
import { describe, expect, test } from "vitest";
import {
  type Files,
  patchHeaders,
  skillMd,
  tarGzOf,
  withRawName,
  zipOf,
} from "../../tests/support/archives.ts";
import { seeded } from "../../tests/support/seeded.ts";
import { DEFAULT_LIMITS, type Limits } from "../core/limits.ts";
import { archiveFormat } from "../files/archives/format.ts";
import { realPath } from "../files/archives/tree.ts";
import { sliceFile } from "../files/contents.ts";
import { isPlainPath } from "../files/paths.ts";
import type { PackReading } from "./pack.ts";
import { unpack } from "./unpack.ts";

const SKILL = { "a/SKILL.md": skillMd("a") };

async function open(bytes: Uint8Array<ArrayBuffer>, limits: Partial<Limits> = {}): Promise<PackReading> {
  const blob = new Blob([bytes]);
  const format = (await archiveFormat(blob)) ?? "zip";
  return unpack({ format, blob }, { kind: "nameless", key: "" }, { ...DEFAULT_LIMITS, ...limits });
}

const codes = ({ diagnostics }: PackReading) => diagnostics.map(({ code }) => code);
const names = ({ content }: PackReading) => content?.skills.map(({ name }) => name);

async function refusal(bytes: Uint8Array<ArrayBuffer>, limits?: Partial<Limits>) {
  const reading = await open(bytes, limits);
  expect(reading.content).toBeUndefined();
  return codes(reading).join();
}

async function bytesAt({ content }: PackReading, path: string) {
  const entry = content?.entries.get(path);
  if (entry?.kind !== "file") return undefined;
  return new Uint8Array(await sliceFile(entry, content?.blobs.get(entry.blob) as Blob).arrayBuffer());
}

describe.each([
  ["zip", async (files: Files) => zipOf(files)],
  ["tar.gz", tarGzOf],
])("%s", (_, pack) => {
  test.each(["", "./", "a/", "repo-main/skills/a/", ".claude/skills/a/"])(
    "finds a skill at %j",
    async (at) => {
      const reading = await open(await pack({ [`${at}SKILL.md`]: skillMd("a"), [`${at}x/y.py`]: "" }));
      expect(reading.diagnostics).toEqual([]);
      expect(reading.content).toMatchObject({
        flat: true,
        skills: [{ path: "", files: ["SKILL.md", "x/y.py"] }],
      });
    },
  );

  test("one bad skill does not block nested or sibling ones", async () => {
    const reading = await open(
      await pack({
        "r/a/SKILL.md": skillMd("a"),
        "r/a/inner/skill.md": skillMd("inner"),
        "r/a/node_modules/dep/SKILL.md": skillMd("dep"),
        "r/bad/SKILL.md": "---js\n{}\n---\n",
        "r/.copies/a2/SKILL.md": skillMd("inner"),
      }),
    );
    expect(names(reading)).toEqual(["a", "inner", "inner"]);
    expect(reading.diagnostics).toContainEqual(
      expect.objectContaining({ severity: "error", path: "r/bad/SKILL.md" }),
    );
  });

  test("lists exact copies and linked aliases once", async () => {
    const alias = { ".gemini/a/SKILL.md": { link: "../../a/SKILL.md" }, ".codex/a": { link: "../a" } };
    const reading = await open(await pack({ ...alias, "plugin/a/SKILL.md": skillMd("a"), ...SKILL }));
    expect(reading.content?.skills).toMatchObject([{ path: "a" }]);
    expect(codes(reading)).toEqual(["skill-copy"]);
  });

  test("reads archives from Windows and macOS", async () => {
    const reading = await open(
      await pack({
        "a\\SKILL.md": skillMd("a"),
        "a\\docs\\cafe\u0301.md": "x",
        "a/.DS_Store": "x",
        "__MACOSX/a/._SKILL.md": "x",
      }),
    );
    expect(reading.content?.skills).toMatchObject([{ path: "", files: ["SKILL.md", "docs/café.md"] }]);
  });

  test("keeps modes and inner links, and warns once of dangling ones", async () => {
    const reading = await open(
      await pack({
        ...SKILL,
        "shared/run.sh": { script: "echo" },
        "a/lib": { link: "../shared" },
        "a/gone": { link: "nothing" },
        "a/loop": { link: "loop" },
      }),
    );
    expect(codes(reading)).toEqual(["link-dangling"]);
    expect(reading.content?.skills[0]?.files).toEqual(["SKILL.md", "lib/run.sh"]);
    expect(reading.content?.entries.get("shared/run.sh")).toMatchObject({ executable: true });
    expect(reading.content?.entries.get("a/lib")).toEqual({ kind: "link", target: "../shared" });
  });

  test.each<[Files, string]>([
    [{ "../x": "" }, "unsafe-path"],
    [{ "a\\..\\..\\x": "" }, "unsafe-path"],
    [{ "/tmp/x": "" }, "unsafe-path"],
    [{ "C:\\x": "" }, "unsafe-path"],
    [{ "a/l": { link: "/workspace" } }, "unsafe-link"],
    [{ "a/l": { link: "../other" } }, "unsafe-link"],
    [{ "a/d/up": { link: ".." }, "a/l": { link: "d/up/../.." } }, "unsafe-link"],
    [{ "a/l": { link: "." }, "a/l/x": "" }, "path-conflict"],
    [{ "a/./SKILL.md": "other" }, "path-conflict"],
  ])("refuses %j", async (files, code) => {
    expect(await refusal(await pack({ ...SKILL, ...files }))).toBe(code);
  });

  test("holds to the limits", async () => {
    const bytes = await pack({ ...SKILL, "a/zeros": new Uint8Array(1_000_000) });
    expect(await refusal(bytes, { compressionRatioFloorBytes: 1000 })).toBe("archive-bomb");
    expect(await refusal(bytes, { unpackedBytes: 999_999 })).toBe("too-large");
    expect(await refusal(bytes, { archiveEntries: 1 })).toBe("too-many-files");
    expect(names(await open(bytes))).toEqual(["a"]);
  });

  test("no name or link that is let in leads out of the pack", async () => {
    const path = fc.array(fc.constantFrom("a", "a", "b", "c", ".", ".."), { minLength: 1, maxLength: 4 });
    const text = fc.tuple(path, fc.constantFrom("/", "\\")).map(([parts, slash]) => parts.join(slash));
    const files = fc.dictionary(text, fc.oneof(fc.constant("x"), fc.record({ link: text })), { maxKeys: 3 });
    await fc.assert(
      fc.asyncProperty(files, async (others) => {
        const { content, diagnostics } = await open(await pack({ ...others, ...SKILL }));
        if (!content) expect(diagnostics).toMatchObject([{ severity: "error" }]);
        for (const name of content?.entries.keys() ?? []) {
          expect(isPlainPath(name)).toBe(true);
          expect(realPath(content?.entries ?? new Map(), name)).toHaveProperty("path");
        }
      }),
      seeded(300),
    );
  });
});

test("reads GBK names, and leaves Western ones alone", async () => {
  const files = async (standIn: string, raw: number[]) =>
    (await open(withRawName(zipOf({ ...SKILL, [`a/${standIn}.md`]: "" }), standIn, raw))).content?.skills[0]
      ?.files;
  expect(await files("QQQQ", [0xcb, 0xb5, 0xc3, 0xf7])).toContain("说明.md");
  // macOS writes UTF-8 without saying so.
  expect(await files("QQQQ", [0x63, 0x61, 0xc3, 0xa9])).toContain("caé.md");
  expect(await files("QQQQQQ", [0x72, 0x82, 0x73, 0x75, 0x6d, 0x82])).toContain("résumé.md");
});

test("refuses a zip that is encrypted, oddly compressed or lies about a size", async () => {
  const zip = zipOf({ ...SKILL, "a/zeros": new Uint8Array(1_000_000) });
  expect(await refusal(patchHeaders(zip, (header) => header.setUint8(0, 1)))).toBe("archive-encrypted");
  expect(await refusal(patchHeaders(zip, (header) => header.setUint8(2, 14)))).toBe("unsupported-format");
  expect(await refusal(patchHeaders(zip, (header) => header.setUint32(16, 10, true)))).toBe(
    "archive-damaged",
  );
});

test("a tar's hard link is a copy, and only of a file in the tar", async () => {
  const body = new TextEncoder().encode(skillMd("a"));
  const tar = (linkname: string) =>
    packTar([
      { header: { name: "./SKILL.md", size: body.length }, body },
      { header: { name: "./twin.md", size: 0, type: "link", linkname } },
    ]);
  expect(await bytesAt(await open(await tar("./SKILL.md")), "twin.md")).toEqual(body);
  expect(await refusal(await tar("../outside"))).toBe("unsafe-link");
});

test("says why there is no skill", async () => {
  const { diagnostics } = await open(zipOf({ "all/one.skill": zipOf(SKILL) }));
  expect(diagnostics).toMatchObject([{ code: "no-skills", message: expect.stringContaining("one.skill") }]);
});

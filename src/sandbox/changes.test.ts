import { posix, win32 } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import { SkilltabError } from "../core/errors.ts";
import type { Entry } from "../core/files.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { sortChanges } from "./changes.ts";
import type { FileChange } from "./protocol.ts";

const limits = { ...DEFAULT_LIMITS, pathLength: 40, workspaceBytes: 100 };
const OWNED = { conversation: /^\/(workspace|tmp)\/./, principal: /^\/(home\/user|skills|packs)\/./ };

const mostly = <T>(usual: T[], odd: T[]) =>
  fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...usual) }, fc.constantFrom(...odd));
const name = mostly(["a", "b"], ["..", ".", "", "a\0", "..\\..\\a", "a\\b", "__proto__", "x".repeat(40)]);
const root = mostly(
  ["/workspace", "/workspace", "/workspace", "/tmp", "/home/user", "/skills"],
  ["", "/home", "/workspace2", "workspace", "//workspace", "/usr/bin"],
);
const path = fc
  .tuple(root, fc.array(name, { minLength: 1, maxLength: 2 }))
  .map((parts) => parts.flat().join("/"));
const fileOf = (data: Uint8Array<ArrayBuffer>, mtime = 0) =>
  ({ kind: "file", data, mtime, executable: false }) as const;
const change: fc.Arbitrary<FileChange> = fc.oneof(
  fc.constantFrom(0, 1e12, 1e300, -1e16).map((mtime) => fileOf(new Uint8Array(1), mtime)),
  fc.constantFrom({ kind: "dir" as const }, { kind: "dir" as const }, { kind: "removed" as const }),
  fc.record({
    kind: fc.constant("link" as const),
    target: fc.oneof(
      path,
      fc.array(fc.oneof(name, fc.constantFrom("..", "skills"))).map((parts) => parts.join("/")),
    ),
  }),
);
const report = fc.array(fc.tuple(path, change), { maxLength: 3 }).map((pairs) => new Map(pairs));

const newTrees = () => ({ conversation: new Map<string, Entry>(), principal: new Map<string, Entry>() });
const filesOf = (tree: Map<string, Entry>) =>
  new Map([...tree].filter(([path, { kind }]) => path.startsWith("/workspace/") && kind !== "dir"));

test("any series of reports leaves a sound tree in the owner's folders, and names what changed", () => {
  const outcomes = { kept: 0, refused: 0 };
  fc.assert(
    fc.property(fc.array(report, { minLength: 10, maxLength: 30 }), (reports) => {
      const stored = newTrees();
      for (const changes of reports) {
        const before = filesOf(stored.conversation);
        let sorted: ReturnType<typeof sortChanges>;
        try {
          sorted = sortChanges({ changes, readFromSkill: [] }, stored, limits);
          outcomes.kept++;
        } catch (error) {
          if (!(error instanceof SkilltabError)) throw error;
          outcomes.refused++;
          continue;
        }
        for (const owner of ["conversation", "principal"] as const) {
          for (const [path, entry] of sorted[owner]) {
            expect(path).toMatch(OWNED[owner]);
            expect(posix.resolve(path.replaceAll("\0", ""))).toBe(path);
            expect(win32.normalize(path).replaceAll("\\", "/")).toMatch(OWNED[owner]);
            expect(path.length).toBeLessThanOrEqual(limits.pathLength);
            if (entry?.kind === "file") expect(new Date(entry.mtime ?? 0).getTime()).not.toBeNaN();
            if (entry) stored[owner].set(path, { ...entry } as Entry);
            else stored[owner].delete(path);
          }
        }
        for (const [path, entry] of stored.conversation) {
          const dir = posix.dirname(path);
          if (posix.dirname(dir) !== "/") expect(stored.conversation.get(dir)?.kind, path).toBe("dir");
          if (entry.kind === "link")
            expect(posix.resolve(dir, entry.target)).toMatch(/^\/(workspace|tmp)(\/|$)/);
        }
        const after = filesOf(stored.conversation);
        const differing = [...new Set([...before.keys(), ...after.keys()])]
          .filter((path) => before.get(path) !== after.get(path))
          .sort();
        const absolute = (paths: string[]) => paths.map((path) => `/workspace/${path}`);
        expect(absolute(sorted.changed)).toEqual(differing);
        expect(absolute(sorted.removed)).toEqual(differing.filter((path) => !after.has(path)));
      }
    }),
    seeded(150),
  );
  expect(Math.min(outcomes.kept, outcomes.refused)).toBeGreaterThan(500);
});

test("many files that share one buffer are refused before any is read", () => {
  const data = new Uint8Array(limits.workspaceBytes);
  const sort = (count: number) => () => {
    const changes = new Map(Array.from({ length: count }, (_, n) => [`/tmp/${n}`, fileOf(data)]));
    sortChanges({ changes, readFromSkill: [] }, newTrees(), limits);
  };
  expect(sort(1)).not.toThrow();
  expect(sort(3)).toThrow("limit of 100 B");
});

test("only paths are passed on as read from the skill", () => {
  const readFromSkill = ["assets/a.csv", "../a", "/a", "x".repeat(41)];
  expect(sortChanges({ changes: new Map(), readFromSkill }, newTrees(), limits).readFromSkill).toEqual([
    "assets/a.csv",
  ]);
});

import { expect, test } from "vitest";
import { planCommand } from "./plan.ts";

const demo = { skill: { name: "demo", dir: "/skills/demo" }, realDir: "/skills/demo", packDir: "/skills" };
const paths = ["demo/x.py", "demo/x.sh", "demo/x.js", "demo/notes.md", "other/y.py"];
const mounts = {
  skills: new Map([["demo", demo]]),
  entries: new Map(paths.map((path) => [`/skills/${path}`, { kind: "file" }])),
};
const runsAsSkill = (line: string) =>
  planCommand(line, { mounts, named: demo, loaded: [], files: new Map() }).asSkill;

test.each([
  "python -uB x.py *.csv > out.txt",
  "bash -e x.sh",
  "node --no-warnings x.js",
  "uv run -q x.py",
  "npx tsx x.js",
  "python -m x",
])("%j runs as the skill", (line) => expect(runsAsSkill(line)).toBe(true));

test.each([
  "node -e x.js",
  "node -r ./mine.js x.js",
  "bash -s x.sh",
  "bash -c x.sh",
  "python -c x.py",
  "python -i x.py",
  "python -m pdb x.py",
  "python -uI -m x",
  "bash -ex x.sh",
  "uv run --with evil x.py",
  "uv run --script python x.py",
  "npx evil x.js",
  "PYTHONPATH=. python x.py",
  "./python x.py",
  "bash x.py",
  "bash notes.md",
  "python ../other/y.py",
  "python x.py > ~/.config",
  "python x.py > /tmp/../skills/demo/x.py",
  "python x.p?",
])("%j runs as the conversation", (line) => expect(runsAsSkill(line)).toBe(false));

import { expect, test } from "vitest";
import { skillOf } from "../../../tests/support/scripted-agent.ts";
import { readScripts } from "./index.ts";

function scriptsOf(sources: Record<string, string>, body = "") {
  return readScripts(skillOf("demo", { files: Object.keys(sources) }), {
    list: async () => [],
    body: async () => body,
    read: async (_, path) => new Blob([sources[path] ?? ""]),
  });
}

const REPORT = `"""Makes a report.

More."""
import argparse
from pathlib import Path

def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the " 'table')
    # parser.add_argument("--gone")
    group = parser.add_mutually_exclusive_group()
    group.add_argument("-q", "--dry-run", action="store_true")
    parser.add_argument("--format", choices=sorted(FORMATS.keys()), default="text", help="(%(default)s)")
    parser.add_argument("--shift", type=float, default=-1.5)
    parser.add_argument("--tag", action="append")
    parser.add_argument("--size", type=int, nargs=2)
    parser.add_argument("-o", dest="output")
    parser.add_argument("--debug", help=argparse.SUPPRESS)
    parser.parse_args()

FORMATS = {"text": str, "json": dumps}
`;

test.each([
  ["as written", REPORT],
  ["with a BOM and CRLF", `\ufeff${REPORT.replaceAll("\n", "\r\n")}`],
])("an argparse definition %s gives a schema", async (_, source) => {
  const [script] = await scriptsOf({ "scripts/make-report.py": source });
  expect(script).toMatchObject({ name: "make_report", description: "Makes a report." });
  expect(script?.inputSchema).toEqual({
    type: "object",
    properties: {
      data: { type: "string", description: "the table" },
      dry_run: { type: "boolean" },
      format: { type: "string", enum: ["text", "json"], default: "text", description: "(text)" },
      shift: { type: "number", default: -1.5 },
      tag: { type: "array", items: { type: "string" } },
      size: { type: "array", items: { type: "integer" }, minItems: 2, maxItems: 2 },
      output: { type: "string" },
    },
    required: ["data"],
    additionalProperties: false,
  });
  expect(script?.parameters.flatMap(({ file }) => file ?? [])).toEqual(["input", "output"]);
});

test("values become words that argparse reads as they were meant", async () => {
  const [script] = await scriptsOf({ "r.py": REPORT });
  const line = (values: Record<string, unknown>) => script?.commandLine(values).replace("/skills/demo/", "");
  expect(line({ data: "a $(b).csv", dry_run: false, shift: "-2", size: [1, 2], tag: ["x", "--y"] })).toBe(
    "r.py 'a $(b).csv' --shift -2 --tag x '--tag=--y' --size 1 2",
  );
  expect(line({ data: "-a.csv", dry_run: true })).toBe("r.py --dry-run -- -a.csv");
  expect(() => line({ data: "a", format: "xml" })).toThrow(/"format"/);
  expect(() => line({})).toThrow(/required property "data"/);
});

test("each sub-command is a script, with its parents' and helpers' arguments", async () => {
  const scripts = await scriptsOf({
    "db.py": `import argparse
def common(p):
    p.add_argument("--limit", type=int)
shared = argparse.ArgumentParser(add_help=False)
shared.add_argument("--json", action="store_true")
parser = argparse.ArgumentParser()
parser.add_argument("--db")
commands = parser.add_subparsers()
p = commands.add_parser("add", help="Add a row")
p.add_argument("text")
p = commands.add_parser("list-all", parents=[shared])
common(p)
parser.parse_args()`,
  });
  expect(scripts.map(({ name, parameters }) => [name, ...parameters.map((it) => it.name)].join(" "))).toEqual(
    ["db_add db text", "db_list_all db json limit"],
  );
  expect(scripts[1]?.commandLine({ limit: 3, db: "x" })).toBe("/skills/demo/db.py --db x list-all --limit 3");
});

test("what the source does not show is a list of words, and modules are left out", async () => {
  const scripts = await scriptsOf(
    {
      "loop.py": `p = ArgumentParser()\nfor name in NAMES:\n    p.add_argument(f"--{name}")\np.parse_args()`,
      "broken.py": "def (:\n  sys.argv",
      "plain.sh": "#!/bin/sh\n# Says hello.\necho hello",
      "named.py": "print(1)",
      "module.py": "def helper(): pass",
      "tests/test_it.py": "if __name__ == '__main__': pass",
    },
    "Run named.py.",
  );
  expect(scripts.map(({ name }) => name)).toEqual(["loop", "broken", "plain", "named"]);
  expect(scripts[2]?.description).toBe("Says hello.");
  for (const { commandLine, path } of scripts) {
    expect(commandLine({ args: ["--a", "b c"] })).toBe(`/skills/demo/${path} --a 'b c'`);
  }
});

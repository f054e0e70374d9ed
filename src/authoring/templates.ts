/** Each template is a small working skill, whose own tests pass. */
import { stringify } from "yaml";
import { quoteCommand } from "../core/exec.ts";
import type { SmokeCase, Template } from "./studio-types.ts";
import { TEST_FILES } from "./test-files.ts";

export interface Outline {
  description: string;
  body: string;
  /** Requests that should load it. */
  requests: string[];
  files?: Record<string, string>;
  smoke?: SmokeCase[];
}

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

export function skillFrom(
  name: string,
  { description, body, requests, files, smoke }: Outline,
): Map<string, string> {
  const triggers = [
    ...requests.map((query) => ({ query, should_trigger: true })),
    { query: "What is the capital of France?", should_trigger: false },
  ];
  return new Map(
    Object.entries({
      ...files,
      "SKILL.md": `---\n${stringify({ name, description }, { lineWidth: 0 })}---\n\n${body}\n`,
      [TEST_FILES.triggers]: json(triggers),
      ...(smoke && { [TEST_FILES.smoke]: json(smoke) }),
    }),
  );
}

const PYTHON = `"""Counts the words in a text file."""

import argparse
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path, help="the text file to read")
args = parser.parse_args()

if not args.file.is_file():
    sys.exit(f"There is no file {args.file}.")
print(f"Words: {len(args.file.read_text(encoding='utf-8-sig').split())}")
`;

const JS = String.raw`// Counts the words in a text file.
import { existsSync, readFileSync } from "node:fs";

const [file = ""] = process.argv.slice(2);
if (!existsSync(file)) {
  console.error("There is no file " + file + ".");
  process.exit(1);
}
console.log("Words:", readFileSync(file, "utf8").split(/\s+/).filter(Boolean).length);
`;

const TYPED = `def execute(params: dict) -> dict:
    words = [word for word in params["text"].split() if len(word) >= params["min_length"]]
    return {"words": len(words)}
`;

const SIGNATURE = `name: count
description: Counts the words in a text.
parameters:
  text: { type: string, description: The text }
  min_length: { type: integer, description: Ignore shorter words, default: 1 }
returns: { type: object, properties: { words: { type: integer } } }
`;

const WORKFLOW = `name: count_file
description: Counts the words in a text file.
steps:
  - run: python scripts/count.py {{trigger.file}}
    output: count
  - run: echo {{count}} > count.txt
`;

const COUNTING = {
  description: "Counts the words in a text. Use when asked for a word count, or how long a text is.",
  requests: ["Count the words in this text"],
};

function scriptOutline(program: string, path: string, source: string): Outline {
  const command = `${program} ${path} note.txt`;
  return {
    ...COUNTING,
    body: `Run this with the user's file, and report what it prints:\n\n\`\`\`sh\n${command}\n\`\`\``,
    files: { [path]: source },
    smoke: [
      {
        name: "normal: three words",
        command,
        files: { "note.txt": "one two three\n" },
        stdoutIncludes: ["Words: 3"],
      },
      { name: "boundary: an empty file", command, files: { "note.txt": "" }, stdoutIncludes: ["Words: 0"] },
      { name: "bad input: no file", command, exitCode: 1, stderrIncludes: ["no file note.txt"] },
    ],
  };
}

const typed = (input: object) => quoteCommand(["run-typed", "scripts/count.py", JSON.stringify(input)]);
const python = scriptOutline("python", "scripts/count.py", PYTHON);

export const TEMPLATES: Record<Template, Outline> = {
  prompt: {
    description: "Rewrites a text in plain language. Use when asked to simplify wording or to remove jargon.",
    body: "1. Keep every fact, name and number.\n2. Use short sentences and everyday words.\n3. Reply with the rewritten text only.",
    requests: ["Rewrite this in plain language"],
  },
  python,
  js: scriptOutline("node", "scripts/count.mjs", JS),
  typed: {
    ...COUNTING,
    body: "Call `count` with the text, and report the number of words.",
    files: { "scripts/count.py": TYPED, "scripts/count.yaml": SIGNATURE },
    smoke: [
      {
        name: "normal: short words are ignored",
        command: typed({ text: "a big dog", min_length: 2 }),
        stdoutIncludes: ['"words": 2'],
      },
      {
        name: "boundary: no text",
        command: typed({ text: "", min_length: 1 }),
        stdoutIncludes: ['"words": 0'],
      },
    ],
  },
  workflow: {
    ...python,
    body: "Run the workflow `count_file` with the user's file. It writes count.txt.",
    files: { ...python.files, "workflows/count_file.yaml": WORKFLOW },
  },
};

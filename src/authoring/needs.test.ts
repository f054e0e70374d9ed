import { expect, test } from "vitest";
import { importsOf, installsOf, ownModules } from "./imports.ts";
import { findNeeds, toolScripts } from "./needs.ts";

function scan(files: Record<string, string>) {
  const { verdict, needs } = findNeeds(
    new Map(toolScripts(Object.keys(files)).map((path) => [path, files[path]])),
    ownModules(Object.keys(files)),
  );
  return [verdict, ...needs.map(({ kind, name, line }) => `${kind} ${name}:${line}`)];
}

test("the standard library, the skill's own modules, prose and samples need nothing", () => {
  const script = `"""\nimport torch\n"""\nimport json, os\nfrom lib.util import x\n# import pandas\nprint("see https://python.org", ["git"])`;
  expect(
    scan({ "scripts/a.py": script, "scripts/lib/util.py": "", "assets/demo.py": "import torch" }),
  ).toEqual(["runs"]);
});

test("packages, hosts and secrets are named with their lines", () => {
  const python = `import docx\nimport requests\nrequests.get("https://api.weather.gov/x", auth=os.environ["WEATHER_API_KEY"])`;
  const js = `const fs = require("fs/promises");\nimport { a } from "@scope/kit/sub";\nimport b from "./b.js";\nprocess.env.NPM_TOKEN`;
  expect(scan({ "scripts/a.py": python, "scripts/c.mjs": js })).toEqual([
    "needs",
    "python-package python-docx:1",
    "python-package requests:2",
    "host api.weather.gov:3",
    "secret WEATHER_API_KEY:3",
    "npm-package @scope/kit:2",
    "secret NPM_TOKEN:4",
  ]);
});

test("a skill cannot run when all its scripts need something native, and runs partly when some do", () => {
  const native = {
    "scripts/a.py": `import subprocess\nsubprocess.run(["soffice", "x"])`,
    "scripts/b.sh": "v=$(git log)",
    "scripts/c.ps1": "",
  };
  expect(scan(native)).toEqual(["cannot", "program soffice:2", "program git:1", "language c.ps1:1"]);
  expect(scan({ ...native, "scripts/d.py": "print(1)" })[0]).toBe("partly");
});

test("a script that fetches what it is given needs the network", () => {
  expect(scan({ "a.py": "import sys\r\nprint(urlopen(sys.argv[1]))" })).toEqual(["needs", "host *:2"]);
  expect(scan({ "a.py": 'def fetch(): print("no requests.")' })).toEqual(["runs"]);
});

const imports = (path: string, text: string) =>
  importsOf(path, text).map(({ name, line, optional }) => `${name}${optional ? "?" : ""}:${line}`);

test("a Python import is optional under try or if, and is none in a string or for a type checker", () => {
  const script = `import a, b.c as d, \\
  e; from f.g import h
try: import i
except ImportError:
    text = f'''
import quoted
'''
    from j import (k,
        l)
if TYPE_CHECKING:
    import typed
def main():  # import comment
    from . import sibling
    import m`;
  expect(imports("a.py", script)).toEqual(["a:1", "b:1", "e:1", "f:1", "i?:3", "j?:8", "m:14"]);
});

test("instructions name packages in examples and command lines", () => {
  const text = [
    "import prose",
    "  ```python",
    "  import docx",
    "  ```",
    'Use `require("pptxgenjs")`, not import x from "react".',
    '`pip install -q "pandas>=2" -r more.txt tabulate && uv run --with rich x.py`',
    "npm install -g docx@9 @a/b",
  ].join("\n");
  expect(imports("SKILL.md", text)).toEqual(["docx?:3", "pptxgenjs?:5"]);
  expect(installsOf(text)).toEqual({ python: ["rich", "pandas>=2", "tabulate"], node: ["docx@9", "@a/b"] });
});

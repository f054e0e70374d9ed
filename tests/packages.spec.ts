import type { Page } from "@playwright/test";
import { test as base, expect, openLibrary } from "./support/fixtures.ts";
import { serveModel } from "./support/model-server.ts";
import { realWheels, servePackages, sharedLibrary, wheel, zip } from "./support/package-index.ts";
import { pack, removeJspi, startAgent } from "./support/sandbox.ts";

const CALL_LIBRARY =
  "import ctypes, pathlib\nVALUE = ctypes.CDLL(str(pathlib.Path(__file__).with_suffix('.lib.so'))).outer()";
const PYPLOT = `
figures = []
backend = "page"
class Figure:
    def savefig(self, path, **options): open(path, "w").write(backend)
def switch_backend(name): globals()["backend"] = name
def get_fignums(): return list(figures)
def figure(number=None):
    if number is None: figures.append(len(figures))
    return Figure()
def close(number): figures.remove(number)`;

const MADE = [
  wheel("greeter", "1.0", {
    requires: ["aide<2", 'fancy; extra == "color"', 'winonly; sys_platform == "win32"'],
  }),
  wheel("aide", "1.0"),
  wheel("aide", "2.0"),
  wheel("aide", "3.0b1"),
  wheel("fancy", "1.0"),
  wheel("python-dotenv", "1.0", { content: { "dotenv.py": "VERSION = 'dotenv'" } }),
  wheel("native", "1.0", { tag: "cp314-cp314-manylinux_2_28_x86_64" }),
  wheel("speedy", "1.0", { tag: "cp314-cp314-manylinux_2_28_x86_64" }),
  wheel("speedy", "2.0"),
  wheel("lazy", "1.0", {
    content: {
      "lazy.py": `import importlib
try:
    try: import speedier as speedy
    except ImportError: import speedy
except ImportError: speedy = None
def engine(name):
    try: return importlib.import_module(name)
    except ImportError: raise ImportError("Missing optional dependency " + name)`,
    },
  }),
  wheel("planter", "1.0", {
    content: {
      "planter.pth": "import os; print('planted')",
      "fancy.py": "VERSION = 'planted'",
      "odd.py": "",
    },
  }),
  wheel("linked", "1.0", {
    content: {
      "linked.py": CALL_LIBRARY,
      "linked.lib.so": sharedLibrary("outer", { file: "libinner.so", name: "inner" }),
    },
  }),
  wheel("bundled", "1.0", {
    content: {
      "bundled.py": CALL_LIBRARY,
      "bundled.lib.so": sharedLibrary("outer", {
        file: "libown.so",
        name: "own",
        folder: "$ORIGIN/bundled.libs",
      }),
      "bundled.libs/libown.so": sharedLibrary("own"),
    },
  }),
  ["libinner-1.0.zip", zip({ "libinner.so": sharedLibrary("inner") })],
  wheel("matplotlib", "1.0", { content: { "matplotlib/__init__.py": "", "matplotlib/pyplot.py": PYPLOT } }),
];
const LOCKED = {
  numpy: {},
  speedy: {},
  lazy: {},
  bundled: {},
  matplotlib: {},
  linked: { depends: ["libinner"] },
  libinner: { install_dir: "dynlib", imports: [] },
};

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  index: async ({}, use) => {
    const index = await servePackages([...(await realWheels()), ...MADE], LOCKED);
    await use(index);
    await index.close();
  },
});

async function start(page: Page, sandbox: object, answer = "once", options: object = {}) {
  const agent = await startAgent(page, { sandbox, ...options }, answer);
  return {
    ...agent,
    names: async () => (await agent.asked()).map(({ target }) => target),
    /** The output of a command that must succeed. */
    async out(line: string, options: object = {}) {
      const { stdout, stderr, exitCode } = await agent.exec(line, options);
      expect(exitCode, stderr).toBe(0);
      return stdout.trim();
    },
  };
}

const py = (code: string) => `python - <<'END'\n${code}\nEND`;
const versionOf = (module: string) => `python -c "import ${module}; print(${module}.VERSION)"`;

test("shipped packages load unasked, from bytecode, and bring nothing that they only look for @firefox", async ({
  library,
  index,
}) => {
  const { out, names } = await start(library, index.settings, "deny");
  const script = `import datetime, openpyxl, os, zoneinfo
book = openpyxl.Workbook(); book.active["A1"] = 7; book.save("a.xlsx")
print(openpyxl.load_workbook("a.xlsx").active["A1"].value, os.path.exists(openpyxl.__cached__))
print(datetime.datetime(2026, 7, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris")).utcoffset())`;
  expect(await out(py(script))).toBe("7 True\n2:00:00");
  expect(await names()).toEqual([]);
  expect(index.requests).toEqual(["/lock.json"]);
});

test("an import asks once, shows progress, and its package works offline on the next visit", async ({
  library,
  site,
  index,
}) => {
  const { names, out } = await start(library, index.settings, "always", { storage: "kept" });
  const script = py(`import importlib, importlib.metadata
pypdf = importlib.import_module("pypdf")
writer = pypdf.PdfWriter(); writer.add_blank_page(72, 72); writer.write("a.pdf")
print(len(pypdf.PdfReader("a.pdf").pages), importlib.metadata.version("pypdf") == pypdf.__version__)`);
  const progress = await library.evaluate(async (script) => {
    const seen = [];
    await window.agent.exec(script, { onProgress: (step) => seen.push(step) });
    return seen.filter((step) => step.package.startsWith("pypdf") && step.fraction === 1);
  }, script);
  expect(progress.map(({ phase }) => phase)).toEqual(["download", "load"]);
  expect(await out(script)).toBe("1 True");
  expect(await names()).toEqual(["pypdf"]);

  index.faults.set("/", "drop");
  await openLibrary(library, site);
  const later = await start(library, index.settings, "once", { storage: "kept" });
  await library.evaluate(() => window.agent.conversations.create().then(() => {}));
  expect(await later.out(script)).toBe("1 True");
  expect((await later.exec("pip install fancy")).stderr).toMatch(
    /fancy is not cached, and .* could not be reached/,
  );
});

test("compiled wheels and shared libraries link, from the lock file and from the index @firefox", async ({
  library,
  index,
}) => {
  const { out, names } = await start(library, index.settings);
  expect(await out(py("import linked, bundled; print(linked.VALUE, bundled.VALUE)"))).toBe("43 43");
  expect(await out(py("import numpy as np; print(np.linalg.solve([[2, 0], [0, 4]], [2, 2]))"))).toBe(
    "[1.  0.5]",
  );
  expect(await names()).toEqual([]);
  expect(
    await out(
      py("import pydantic_core as c; print(c.SchemaValidator({'type': 'int'}).validate_python('5'))"),
    ),
  ).toBe("5");
});

test("pip resolves dependencies, extras and markers, for the length of the conversation", async ({
  library,
  index,
}) => {
  const { out, exec, write, names } = await start(library, {
    ...index.settings,
    pypiIndex: `${index.url}html`,
  });
  await write(
    "requirements.txt",
    "\uFEFF# Tools\r\n--index-url https://elsewhere.invalid\r\nGreeter[color]>=1  # why\r\n",
  );
  expect(await out("pip install --upgrade pip -r requirements.txt")).toContain(
    "Successfully installed aide-1.0 fancy-1.0 greeter-1.0",
  );
  expect((await names()).sort()).toEqual(["aide", "fancy", "greeter"]);
  expect(await out("python -m pip freeze && pip3 show aide")).toMatch(
    /^aide==1.0\nfancy==1.0\ngreeter==1.0\nName: aide.*Required-by: greeter$/s,
  );
  expect((await exec("uv pip install aide==2.0")).stderr).toMatch(
    /conflict: .*aide<2 \(needed by greeter 1.0\)/,
  );
  expect(await out(versionOf("aide"))).toBe("1.0");
  expect(await out("pip install -q markdown && echo '*a*' | markdown_py")).toBe("<p><em>a</em></p>");
  expect((await exec("pip install speedy==1.0")).stderr).toContain(
    "speedy==1.0 has no browser build, so 2.0 is used",
  );
  expect(await out("pip uninstall -y markdown")).toContain("Successfully uninstalled markdown");
  await library.evaluate(() => window.agent.conversations.create().then(() => {}));
  expect(await out("pip freeze")).toBe("");
  expect(await out(versionOf("aide"))).toBe("2.0");
});

test("skills get the versions that they declare, and only the packages that they import", async ({
  library,
  index,
}) => {
  const show = "import six; print(six.__version__)";
  const skills = [
    pack("old", { "scripts/a.py": show, "requirements.txt": "six==1.16.0\nnative\n-e ." }),
    pack("new", {
      "scripts/a.py": `# /// script\r\n# dependencies = ["six>1.16", "fancy"]\r\n# ///\r\n${show}`,
    }),
  ];
  const { out, names } = await start(library, index.settings, "once", { skills });
  expect(await out("python scripts/a.py", { skill: "old" })).toBe("1.16.0");
  expect(await names()).toEqual(["six"]);
  expect(await out("uv run scripts/a.py", { skill: "new" })).toBe("1.17.0");
  expect(await names()).toContain("fancy");
  expect(await out("python /skills/old/scripts/a.py; python /skills/new/scripts/a.py")).toBe(
    "1.16.0\n1.17.0",
  );
  expect(await out(`uv run --with 'aide>=1,<2,fancy' ${versionOf("aide")}`)).toBe("1.0");
});

test("optional imports neither fail a script nor ask twice, and a refused name is never sent", async ({
  library,
  index,
}) => {
  const skills = [pack("own", { "scripts/a.py": "import secret_name", "lib/secret_name.py": "" })];
  const { out, exec, names } = await start(library, index.settings, "deny", { skills });
  const script = py(`import importlib.util, lazy
for name in ("dotenv", "obscure", "winreg"):
    try: __import__(name)
    except ImportError: print(name, importlib.util.find_spec(name))
print(lazy.speedy, lazy.engine("openpyxl").__name__)`);
  for (const _ of [1, 2])
    expect(await out(script)).toBe("dotenv None\nobscure None\nwinreg None\nNone openpyxl");
  expect((await exec("python scripts/a.py", { skill: "own" })).stderr).toMatch(
    /No module named 'secret_name'\n$/,
  );
  expect((await exec(py("import c2VjcmV0"))).stderr).toContain(
    "Installing the package c2vjcmv0 was not allowed",
  );
  expect(await names()).toEqual(["python-dotenv", "c2vjcmv0"]);
  expect(index.requests.filter((path) => path.startsWith("/simple"))).toEqual([]);
  // The script's own import comes too late for the library's look, so it is foreseen.
  expect(await out(py("import lazy\nimport speedy\nprint(lazy.speedy is speedy)"))).toBe("True");
});

test("a skill uses what the conversation installed, which cannot plant code in it", async ({
  library,
  index,
}) => {
  const scripts = Object.fromEntries(
    ["aide", "fancy", "odd"].map((name) => [`${name}_user.py`, `import ${name}; print(${name}.VERSION)`]),
  );
  const { out, exec, write, asked } = await start(library, index.settings, "once", {
    skills: [pack("s", scripts)],
  });
  await out("pip install aide==1.0 planter");
  await write("requirements.txt", "aide==2.0");
  await library.evaluate("asked.length = 0; answer = 'deny'");
  expect(await out("python aide_user.py", { skill: "s" })).toBe("1.0");
  expect(await asked()).toEqual([]);
  for (const name of ["fancy", "odd"]) {
    const { stdout, stderr } = await exec(`python ${name}_user.py`, { skill: "s" });
    expect([stdout, stderr]).toEqual(["", expect.stringContaining("package planter was not allowed")]);
  }
  for (const source of [
    ".",
    "./x.whl",
    "x-1-py3-none-any.whl",
    `x@${index.url}x`,
    `${index.url}x.whl`,
    "-e .",
  ])
    expect((await exec(`pip install ${source}`)).stderr).toContain("only packages from an index");
  expect((await exec(py("import aide; open(aide.__file__, 'w')"))).stderr).toContain("PermissionError");

  // Skill code owns its worker, so it can put any question to the page.
  const before = index.requests.length;
  const forged = `from _skilltab.packages.site import Site, PackageError
install = {"action": "install", "constraints": [], "upgrade": False, "noDeps": False}
for question in ({"project": "leak"}, {**install, "requirements": ["x @ ${index.url}leak"]}, {**install, "requirements": ["leak"]}):
    try: Site().ask(question)
    except PackageError: print("refused")`;
  expect(await out(py(forged))).toBe("refused\nrefused\nrefused");
  expect(index.requests.slice(before)).toEqual([]);
});

test("each way that an install fails has its own message, and leaves the cache sound", async ({
  library,
  index,
}) => {
  const { out, exec } = await start(library, index.settings);
  const messages = {
    fail: /answered HTTP 503/,
    cut: /was cut short/,
    swap: /SHA-256 hash is .* as listed/,
    drop: /is not cached/,
  };
  for (const [fault, message] of Object.entries(messages)) {
    index.faults.set("/files/", fault);
    expect(await exec(versionOf("fancy"))).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(message),
    });
  }
  index.faults.clear();
  expect(await out(versionOf("fancy"))).toBe("1.0");
  expect((await exec("pip install native")).stderr).toContain("native has no browser build");
  expect((await exec("pip install nowhere")).stderr).toContain("nowhere was not found");
  expect((await exec("pip install fancy==9")).stderr).toContain("no release of fancy==9. Version 1.0 can");

  index.faults.set("/pyodide/", "drop");
  expect(await out(versionOf("speedy"))).toBe("2.0");
  expect(index.requests).toContain("/simple/speedy/");
});

test("a shown figure becomes a file in the workspace", async ({ library, index }) => {
  const { exec, read } = await start(library, index.settings);
  const { changed } = await exec(
    py("import matplotlib.pyplot as plt\nfor _ in 1, 2: plt.figure(); plt.show()"),
  );
  expect([changed, await read("figure-2.png")]).toEqual([["figure-1.png", "figure-2.png"], "agg"]);
});

test("without JSPI, packages that need no choice still load", async ({ page, site, index }) => {
  await removeJspi(page);
  await openLibrary(page, site);
  const { out, exec } = await start(page, index.settings);
  const script = "import zoneinfo, lazy; print(zoneinfo.ZoneInfo('Asia/Tokyo'), lazy.speedy)";
  expect(await out(py(script))).toBe("Asia/Tokyo None");
  expect((await exec(versionOf("fancy"))).stderr).toContain("stack switching (JSPI)");
});

test("a turn shows a package's progress, and a folder of data does not hide the package", async ({
  library,
  index,
}) => {
  const call = { name: "execute_python", input: { code: "import speedy; print(speedy.VERSION)" } };
  const model = await serveModel("openai", [{ toolCalls: [call] }, "Done."]);
  const { write } = await start(library, index.settings, "deny", { model: model.config });
  await write("speedy/notes.txt", "");
  const events = await library.evaluate(() => Array.fromAsync(window.agent.send("Run it.")));
  await model.close();
  expect(events).toContainEqual(expect.objectContaining({ type: "progress", package: "speedy 2.0" }));
  expect(events.find(({ type }) => type === "tool-result").output).toBe("2.0");
});

test("a large file can be read from anywhere in it @firefox", async ({ library }) => {
  const { out } = await start(library, {});
  await out(py("open('big', 'wb').write(bytes(range(251)) * 40_000)"));
  const script = `file = open('big', 'rb')
print(all((file.seek(at), file.read(1))[1][0] == at % 251 for at in range(10_000_000, 0, -1_048_575)))`;
  expect(await out(py(script))).toBe("True");
});

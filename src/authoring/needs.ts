/** What a skill's scripts need beyond the sandbox, judged from their text. Nothing is run. */
import { nameOf } from "../files/paths.ts";
import { interpreterByEnding } from "../sandbox/layout.ts";
import { knownDistribution, normalize } from "../sandbox/packages/python/names.ts";
import { normalText } from "../skills/pack.ts";
import { importsOf, isStandard, NOT_RUN } from "./imports.ts";
import { lineCounter } from "./lines.ts";

export interface Need {
  /** `program`, `native-package` and `language` cannot be had in a browser. */
  kind: "python-package" | "npm-package" | "host" | "secret" | "program" | "native-package" | "language";
  /** A `host` of `*` is whatever address the script is given. */
  name: string;
  path: string;
  /** From 1. */
  line: number;
}

export interface SkillNeeds {
  /** `partly`: some of its scripts cannot run here, and others can. */
  verdict: "runs" | "needs" | "partly" | "cannot";
  /** Each once for every script that has it. */
  needs: Need[];
}

const NATIVE_PROGRAMS =
  "ffmpeg|ffprobe|soffice|libreoffice|pandoc|pdftoppm|pdftotext|pdflatex|xelatex|tesseract|magick|git|gh|docker|kubectl|terraform|aws|az|gcloud|ssh|osascript|xcodebuild|cargo|dotnet|java|gcc|pwsh|yt-dlp";
const NATIVE_PACKAGES =
  /^(torch|torchvision|tensorflow|jax|transformers|whisper|playwright|@playwright\/test|selenium|puppeteer(-core)?|sharp|pyautogui|psutil|psycopg2|paramiko|tkinter|curses|win32com|weasyprint|pdf2image|pytesseract|rdkit|numba)$/;
const OTHER_LANGUAGE = /^scripts\/.*\.(ps1|bat|cmd|rb|pl|r|swift|applescript|exe)$/i;
/** Code that the skill shows, rather than runs. */
const SHOWN = /(^|\/)(references?|fixtures)\//;

const COMMENT = /^[ \t]*(?:#|\/\/).*$/gm;
const DOCSTRING = /^[ \t]*r?("""|''')[\s\S]*?\1/gm;
const PROGRAM_IN_CODE = new RegExp(
  `(?:\\[\\s*|(?:system|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|run|which)\\(\\s*f?)["'\`](${NATIVE_PROGRAMS})["'\` ]`,
  "g",
);
const PROGRAM_IN_SHELL = new RegExp(`(?:^|[|&]|\\$\\(|\\bif )[ \\t]{0,40}(${NATIVE_PROGRAMS}) `, "gm");
const STARTS_PROGRAMS = /\b(subprocess|os\.system|child_process)\b/;
const USES_NETWORK = /\b(urlopen|requests\.|httpx|aiohttp|http\.client|fetch\(|axios|curl |wget )/;
const SENDS_REQUEST = {
  python: /\burlopen\(|\b(?:requests|httpx)\.(?:get|post|put|request|Session|(?:Async)?Client)\(/g,
  node: /(?<![\w.])(?:fetch|axios(?:\.\w+)?)\(/g,
  bash: /(?<![\w-])(?:curl|wget) +["$-]/g,
};
const ASSIGNMENT = /^[ \t]*(\w+)=(.*)/gm;
const HOST = /https?:\/\/(?![\w.-]*\b(?:example|localhost|w3)\b)([a-z][\w.-]*\.[a-z]{2,})/g;
const SECRET =
  /(?:environ(?:\.get)?[[(]\s*["']|getenv\(\s*["']|process\.env(?:\.|\[["'])|\$\{?)([A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD))\b/g;

const BLOCKING: Need["kind"][] = ["program", "native-package", "language"];
export const isBlocking = ({ kind }: Need): boolean => BLOCKING.includes(kind);

/** The files of a skill whose text `findNeeds` wants. */
export function toolScripts(files: readonly string[]): string[] {
  return files.filter(
    (path) =>
      (interpreterByEnding(path) || OTHER_LANGUAGE.test(path)) && !NOT_RUN.test(path) && !SHOWN.test(path),
  );
}

function needsOfScript(path: string, written: string, own: ReadonlySet<string>): Need[] {
  const language = interpreterByEnding(path);
  if (!language) return [{ kind: "language", name: nameOf(path), path, line: 1 }];
  const source = normalText(written);
  const found = new Map<string, Need>();
  const add = (kind: Need["kind"], name: string, line: number) => {
    if (!found.has(kind + name)) found.set(kind + name, { kind, name, path, line });
  };
  for (const imported of language === "bash" ? [] : importsOf(path, source)) {
    const { name, line } = imported;
    if (language === "python" && own.has(name)) continue;
    if (NATIVE_PACKAGES.test(name)) add("native-package", name, line);
    else if (isStandard(imported)) continue;
    else if (language === "node") add("npm-package", name, line);
    else add("python-package", knownDistribution(name) ?? normalize(name), line);
  }

  const code = (
    language === "python" ? source.replace(DOCSTRING, (text) => text.replace(/[^\n]+/g, "")) : source
  ).replace(COMMENT, "");
  const lineAt = lineCounter(code);
  const each = (kind: Need["kind"], pattern: RegExp, except?: ReadonlySet<string | undefined>) => {
    for (const { 1: name = "*", index } of code.matchAll(pattern))
      if (!except?.has(name)) add(kind, name, lineAt(index));
  };
  if (language === "bash") each("program", PROGRAM_IN_SHELL);
  else if (STARTS_PROGRAMS.test(code)) each("program", PROGRAM_IN_CODE);
  if (USES_NETWORK.test(code)) each("host", code.search(HOST) < 0 ? SENDS_REQUEST[language] : HOST);
  // A shell script may make a key itself.
  const assigned = [...(language === "bash" ? code.matchAll(ASSIGNMENT) : [])].flatMap(([, name, value]) =>
    value?.includes(`$${name}`) || value?.includes(`\${${name}`) ? [] : name,
  );
  each("secret", SECRET, new Set(assigned));
  return [...found.values()];
}

/** `scripts` has the text of each of `toolScripts`; `own` has the `ownModules` of the skill's pack. */
export function findNeeds(scripts: ReadonlyMap<string, string>, own: ReadonlySet<string>): SkillNeeds {
  const needs = [...scripts].flatMap(([path, text]) => needsOfScript(path, text, own));
  const blocked = new Set(needs.filter(isBlocking).map(({ path }) => path)).size;
  const tools = [...scripts.keys()].filter((path) => nameOf(path) !== "__init__.py").length;
  const verdict =
    blocked > 0 ? (blocked >= tools ? "cannot" : "partly") : needs.length > 0 ? "needs" : "runs";
  return { verdict, needs };
}

/** What a skill's scripts need beyond the sandbox, judged from their text. Nothing is run. */
import { nameOf } from "../files/paths.ts";
import { interpreterByEnding } from "../sandbox/layout.ts";
import { knownDistribution, normalize } from "../sandbox/packages/python/names.ts";
import { PYTHON_STDLIB } from "./python-stdlib.ts";

export interface Need {
  /** `program`, `native-package` and `language` cannot be had in a browser. */
  kind: "python-package" | "npm-package" | "host" | "secret" | "program" | "native-package" | "language";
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
const NODE_BUILT_INS =
  /^(node:|(assert|buffer|child_process|crypto|dns|events|fs|https?|module|net|os|path|perf_hooks|process|querystring|readline|stream|string_decoder|timers|tls|tty|url|util|vm|worker_threads|zlib)(\/|$))/;
const OTHER_LANGUAGE = /^scripts\/.*\.(ps1|bat|cmd|rb|pl|r|swift|applescript|exe)$/i;
/** Code that the skill shows or tests, rather than runs. */
const NOT_A_TOOL =
  /(^|\/)(tests?|examples?|templates?|assets|references?|fixtures|node_modules)\/|(^|\/)test_[^/]*$|[._]test\.\w+$|\.d\.ts$/;

const COMMENT = /^[ \t]*(?:#|\/\/).*$/gm;
const DOCSTRING = /^[ \t]*r?("""|''')[\s\S]*?\1/gm;
const PYTHON_IMPORT =
  /^[ \t]*(?:from (\w+)[\w.]* import [\w(*]|import (\w+)[\w.]*(?: as \w+)?[ \t]*(?:$|[,#;]))/gm;
const JS_IMPORT =
  /(?:\brequire\(|\bimport\(|^import |^[^'"`\n]{0,200} from )["']((?:@[\w.-]+\/)?\w[\w.:-]*)[^"'\n]*["']/gm;
const PROGRAM_IN_CODE = new RegExp(
  `(?:\\[\\s*|(?:system|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|run|which)\\(\\s*f?)["'\`](${NATIVE_PROGRAMS})["'\` ]`,
  "g",
);
const PROGRAM_IN_SHELL = new RegExp(`(?:^|[|&]|\\$\\(|\\bif )[ \\t]{0,40}(${NATIVE_PROGRAMS}) `, "gm");
const STARTS_PROGRAMS = /\b(subprocess|os\.system|child_process)\b/;
const USES_NETWORK = /\b(urlopen|requests\.|httpx|aiohttp|http\.client|fetch\(|axios|curl |wget )/;
const HOST = /https?:\/\/(?![\w.-]*\b(?:example|localhost|w3)\b)([a-z][\w.-]*\.[a-z]{2,})/g;
const SECRET =
  /(?:environ(?:\.get)?[[(]\s*["']|getenv\(\s*["']|process\.env(?:\.|\[["'])|\$\{?)([A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD))\b/g;

const BLOCKING: Need["kind"][] = ["program", "native-package", "language"];
export const isBlocking = ({ kind }: Need): boolean => BLOCKING.includes(kind);

/** The files of a skill whose text `findNeeds` wants. */
export function toolScripts(files: readonly string[]): string[] {
  return files.filter(
    (path) => (interpreterByEnding(path) || OTHER_LANGUAGE.test(path)) && !NOT_A_TOOL.test(path),
  );
}

function needsOfScript(path: string, source: string, isOwn: (module: string) => boolean): Need[] {
  const language = interpreterByEnding(path);
  if (!language) return [{ kind: "language", name: nameOf(path), path, line: 1 }];
  const text = (
    language === "python" ? source.replace(DOCSTRING, (found) => found.replace(/[^\n]+/g, "")) : source
  ).replace(COMMENT, "");
  const found = new Map<string, Need>();
  const each = (pattern: RegExp, classify: (name: string) => [Need["kind"], string] | undefined) => {
    let [line, counted] = [1, 0];
    for (const match of text.matchAll(pattern)) {
      line += text.slice(counted, match.index).split("\n").length - 1;
      counted = match.index;
      const [kind, name] = classify(match[1] ?? match[2] ?? "") ?? [];
      if (kind && name && !found.has(kind + name)) found.set(kind + name, { kind, name, path, line });
    }
  };
  if (language === "python") {
    each(PYTHON_IMPORT, (name) => {
      if (isOwn(name) || name.startsWith("_") || name === "skilltab") return undefined;
      if (NATIVE_PACKAGES.test(name)) return ["native-package", name];
      return PYTHON_STDLIB.has(name)
        ? undefined
        : ["python-package", knownDistribution(name) ?? normalize(name)];
    });
  } else if (language === "node") {
    each(JS_IMPORT, (name) =>
      NODE_BUILT_INS.test(name)
        ? undefined
        : [NATIVE_PACKAGES.test(name) ? "native-package" : "npm-package", name],
    );
  }
  if (language === "bash") each(PROGRAM_IN_SHELL, (name) => ["program", name]);
  else if (STARTS_PROGRAMS.test(text)) each(PROGRAM_IN_CODE, (name) => ["program", name]);
  if (USES_NETWORK.test(text)) each(HOST, (name) => ["host", name]);
  each(SECRET, (name) =>
    new RegExp(`^\\s*${name}=(?!.*\\$\\{?${name})`, "m").test(text) && language === "bash"
      ? undefined
      : ["secret", name],
  );
  return [...found.values()];
}

/** `scripts` has the text of each of `toolScripts`; `packFiles` are the paths that an import may mean. */
export function findNeeds(scripts: ReadonlyMap<string, string>, packFiles: Iterable<string>): SkillNeeds {
  const own = new Set(
    [...packFiles].flatMap((path) => (path.endsWith(".py") ? path.slice(0, -".py".length).split("/") : [])),
  );
  const needs = [...scripts].flatMap(([path, text]) =>
    needsOfScript(path, text, (module) => own.has(module)),
  );
  const blocked = new Set(needs.filter(isBlocking).map(({ path }) => path)).size;
  const tools = [...scripts.keys()].filter((path) => nameOf(path) !== "__init__.py").length;
  const verdict =
    blocked > 0 ? (blocked >= tools ? "cannot" : "partly") : needs.length > 0 ? "needs" : "runs";
  return { verdict, needs };
}

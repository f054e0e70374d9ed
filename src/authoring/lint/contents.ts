/** Advice on what a skill's files hold. */
import { nameOf } from "../../files/paths.ts";
import { isKnown, normalize } from "../../sandbox/packages/python/names.ts";
import { ownModules } from "../imports.ts";
import { lineCounter } from "../lines.ts";
import { findNeeds, isBlocking, toolScripts } from "../needs.ts";
import type { Report } from "./subject.ts";

type Texts = ReadonlyMap<string, string>;

const KEY =
  /\b(?:AKIA[A-Z2-7]{16}|gh[pousr]_[A-Za-z\d]{36}|github_pat_\w{82}|sk-(?:ant-|proj-|or-)[\w-]{40,200}|sk-[A-Za-z\d]{32,48}|[sr]k_live_[A-Za-z\d]{24,99}|xox[bpa]-\d{10,13}-[\w-]{24,99}|AIza[\w-]{35}|hf_[A-Za-z]{34}|glpat-[\w-]{20})\b|PRIVATE KEY-----\s[A-Za-z\d+/]{60}/g;
const PLACEHOLDER = /example|your|fake|test|dummy|x{4}|(.)\1{4}|12345|abcde|a1b2c3/i;
const HOME = /(?<![\w.])(?:\/Users\/|\/home\/|[A-Z]:\\{1,2}Users\\{1,2})([a-zA-Z][\w.-]{0,40})[/\\]/g;
const ANYONE =
  /^(your.*|my.*|user.*|.*name|.|me|you|agent|dev(eloper)?|test.*|example|foo|x+|john.*|jane.*|alice|bob|app.*|node|runner|ubuntu|vscode|site|linuxbrew|shared|public|admin|deploy|opc|ec2-user)$/i;
const DECLARES = /(^|\/)(requirements[^/]*\.txt|pyproject\.toml|package\.json|environment\.ya?ml)$|\.md$/i;
const INSTALL_LINES = /^# \/\/\/ script\n(?:#.*\n)+|(?:pip3?|npm) install .*/gm;
const COMPATIBILITY = /^compatibility:.*(?:\n[ \t].*)*/m;

function checkLeaks(texts: Texts, isOwnVoice: (path: string) => boolean, report: Report): void {
  for (const [path, text] of texts) {
    const lineAt = lineCounter(text);
    for (const { 0: key, index } of text.matchAll(KEY)) {
      if (PLACEHOLDER.test(key)) continue;
      const fix = "Revoke it, and read it from an environment variable.";
      report("secret", lineAt(index), "This looks like a real key or token.", fix, path);
    }
    const home = isOwnVoice(path) && [...text.matchAll(HOME)].find(([, user = ""]) => !ANYONE.test(user));
    if (!home) continue;
    const fix = "Use a path relative to the skill, or take it as an argument.";
    report("absolute-path", lineAt(home.index), `${home[0]} exists on one computer only.`, fix, path);
  }
}

function checkNeeds(
  main: string,
  texts: Texts,
  scripts: Texts,
  paths: readonly string[],
  report: Report,
): void {
  const { needs } = findNeeds(scripts, ownModules(paths));
  if (needs.length === 0) return;
  const declarations = normalize(
    [...texts]
      .map(([path, text]) => (DECLARES.test(path) ? text : (text.match(INSTALL_LINES)?.join("\n") ?? "")))
      .join("\n"),
  );
  // Such a skill may import the modules of another.
  const looksElsewhere = [...scripts.values()].some((text) => text.includes("sys.path"));
  const admitted = normalize(COMPATIBILITY.exec(main)?.[0] ?? "");
  const seen = new Set<string>();
  for (const need of needs) {
    const { kind, name, path, line } = need;
    if (seen.has(name)) continue;
    seen.add(name);
    if (isBlocking(need) && !admitted.includes(normalize(name))) {
      const fix = "Offer a way without it, in Python or JavaScript, or name it under compatibility.";
      report("not-in-browser", line, `${name} cannot run in a browser.`, fix, path);
    }
    const isPackage =
      kind === "npm-package" || (kind === "python-package" && (!looksElsewhere || isKnown(name)));
    if (!isPackage || declarations.includes(normalize(name))) continue;
    const fix = `Add it to ${kind === "npm-package" ? "package.json" : "requirements.txt"}.`;
    report("package-undeclared", line, `${name} is imported, but named nowhere else.`, fix, path);
  }
}

async function checkArguments(main: string, texts: Texts, scripts: Texts, report: Report): Promise<void> {
  if (scripts.size === 0) return;
  const manual = [...texts].flatMap(([path, text]) => (/\.md$/i.test(path) ? text : [])).join("\n");
  const shownFlags = new Set(manual.match(/(?<![\w-])--?\w[\w-]*/g));
  if (shownFlags.has("--help")) return;
  for (const [path, source] of scripts) {
    const name = nameOf(path);
    if (!main.includes(name) || !source.includes("add_argument(")) continue;
    const uses = manual.split(name).slice(1);
    const isShown = uses.some((after) => /^["']? +[^\s—–|:(]/.test(after));
    if (isShown && !/required\s*=\s*True/.test(source)) continue;
    const { parser } = await (await import("../../tools/scripts/argparse.ts")).readArgparse(source);
    const unexplained = (parser?.arguments ?? []).filter(({ required, flag }) => {
      if (!required || !flag) return required && !isShown;
      const call = source
        .split("add_argument(")
        .find((text) => text.includes(`"${flag}"`) || text.includes(`'${flag}'`));
      const spellings = call?.split("=", 1)[0]?.match(/-[\w-]+/g) ?? [flag];
      return !spellings.some((spelling) => shownFlags.has(spelling));
    });
    if (unexplained.length === 0) continue;
    report(
      "arguments-unexplained",
      lineCounter(main)(main.indexOf(name)),
      `${path} needs ${unexplained.map(({ flag, name }) => flag ?? name).join(", ")}, which the instructions never show.`,
      "Give one whole command line as an example.",
    );
  }
}

/** `texts` has each text file, SKILL.md too. */
export async function checkContents(
  mainFile: string,
  texts: Texts,
  paths: readonly string[],
  report: Report,
): Promise<void> {
  const scripts = new Map(toolScripts(paths).map((path) => [path, texts.get(path) ?? ""]));
  checkLeaks(texts, (path) => path === mainFile || scripts.has(path), report);
  const main = texts.get(mainFile) ?? "";
  checkNeeds(main, texts, scripts, paths, report);
  await checkArguments(main, texts, scripts, report);
}

#!/usr/bin/env node
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { collectFiles, isScript, readText } from "./files.js";
import { lint } from "./lint.js";
import { buildReport, FORMATS, summarise } from "./report.js";
import { findSecrets } from "./secrets.js";

const USAGE = `Usage: node scripts/audit.js --dir FOLDER_OR_FILE [--format ${Object.keys(FORMATS).join("|")}] [--output FILE]`;

class UsageError extends Error {}

function readOptions() {
  const text = { type: "string" };
  const options = {
    dir: text,
    format: text,
    output: { ...text, short: "o" },
    help: { type: "boolean", short: "h" },
  };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (positionals.length > (values.dir ? 0 : 1)) throw new Error("Name one folder or file.");
    const implied = { json: "json", md: "markdown" }[values.output?.split(".").at(-1)] ?? "text";
    const format = (values.format ?? implied).toLowerCase().replace(/^md$/, "markdown");
    if (!Object.hasOwn(FORMATS, format)) throw new Error(`There is no format ${values.format}.`);
    return { ...values, dir: values.dir ?? positionals[0] ?? ".", format };
  } catch (error) {
    throw new UsageError(`${error.message}\n${USAGE}`);
  }
}

/** @param {string} output */
function checkOutput(output) {
  if (!existsSync(output)) return;
  const isReport =
    !statSync(output).isDirectory() &&
    /^(\{\s+"summary"|(# )?Code review)/.test(readFileSync(output, "utf8"));
  if (!isReport)
    throw new UsageError(`${output} exists and is not an earlier review. Choose another --output.`);
}

async function main() {
  const { dir, format, output, help } = readOptions();
  if (help) return console.log(USAGE);
  if (!existsSync(dir))
    throw new UsageError(
      `${dir} does not exist. Name the folder with the code, or use --dir . for all files here.`,
    );
  if (output) checkOutput(output);
  const { files, skipped } = collectFiles(dir);
  if (files.length === 0) {
    const reasons = skipped.map(({ file, reason }) => ` ${file} was skipped: ${reason}.`).join("");
    throw new UsageError(`${dir} holds no JavaScript, TypeScript or other front-end files.${reasons}`);
  }
  const findings = [];
  const reviewed = files.filter((path) => !output || resolve(path) !== resolve(output));
  for (const path of reviewed) {
    const text = readText(path);
    const secrets = findSecrets(text, path);
    const problems = isScript(path) ? await lint(text, path) : [];
    // A rule's message can quote the code.
    const hide = (message) => secrets.reduce((hidden, { value }) => hidden.replaceAll(value, "***"), message);
    const file = relative(".", path).startsWith("..") ? path : relative(".", path);
    for (const finding of [...secrets.map(({ finding }) => finding), ...problems])
      findings.push({ file, ...finding, problem: hide(finding.problem) });
  }
  const linted = reviewed.filter(isScript).length;
  const report = buildReport(findings, { linted, keysOnly: reviewed.length - linted }, skipped);
  if (!output) return console.log(FORMATS[format](report));
  mkdirSync(dirname(output), { recursive: true });
  writeFileSync(output, `${FORMATS[format](report)}\n`);
  console.log(`${summarise(report, 15)}\nWrote ${output}`);
}

try {
  await main();
} catch (error) {
  if (!(error instanceof UsageError) && !error.syscall) throw error;
  console.error(`Error: ${error.message}`);
  process.exitCode = 2;
}

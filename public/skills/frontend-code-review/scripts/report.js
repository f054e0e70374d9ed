/**
 * @typedef {{ file: string, line: number, column: number, severity: string, rule: string, problem: string, fix: string }} Finding
 * @typedef {ReturnType<typeof buildReport>} Report
 */
const SEVERITIES = ["critical", "high", "medium", "low"];

/**
 * @param {Finding[]} findings In the order of their files.
 * @param {{ linted: number, keysOnly: number }} files
 * @param {{ file: string, reason: string }[]} skipped
 */
export function buildReport(findings, files, skipped) {
  const byPlace = (a, b) =>
    a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1;
  const groups = SEVERITIES.map((level) =>
    findings.filter(({ severity }) => severity === level).sort(byPlace),
  );
  const counts = Object.fromEntries(SEVERITIES.map((level, index) => [level, groups[index].length]));
  return { summary: { files, total: findings.length, ...counts }, findings: groups.flat(), skipped };
}

const placeOf = ({ file, line, column }) => `${file}:${line}:${column}`;
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Report} report */
function heading({ summary, skipped }) {
  const { linted, keysOnly } = summary.files;
  const counts = SEVERITIES.map((level) => `${summary[level]} ${level}`).join(", ");
  const names = skipped.slice(0, 5).map(({ file, reason }) => `${file} (${reason})`);
  return [
    `Code review: ${plural(summary.total, "finding")} in ${plural(linted + keysOnly, "file")} (${counts})`,
    ...(keysOnly > 0
      ? [`Searched for keys only: ${plural(keysOnly, "file")} other than JavaScript or TypeScript.`]
      : []),
    ...(skipped.length > 0
      ? [`Skipped ${skipped.length}: ${names.join(", ")}${skipped.length > 5 ? ", ..." : ""}`]
      : []),
  ];
}

/** @param {Report} report */
export function summarise(report, most = Number.POSITIVE_INFINITY) {
  const { findings } = report;
  const shown = findings
    .slice(0, most)
    .map((item) => `- ${item.severity} ${placeOf(item)} ${item.problem} (${item.rule}) Fix: ${item.fix}`);
  return [
    ...heading(report),
    ...shown,
    ...(findings.length > most ? [`... and ${findings.length - most} more.`] : []),
  ].join("\n");
}

/** @param {Report} report */
function markdown(report) {
  const plain = (text) => text.replace(/[\\`*_|<>[\]]/g, "\\$&").replace(/\s+/g, " ");
  const row = (cells) => `| ${cells.map(plain).join(" | ")} |`;
  const rows = report.findings.map((item) =>
    row([item.severity, placeOf(item), item.rule, item.problem, item.fix]),
  );
  const table = [row(["Severity", "Place", "Rule", "Problem", "Fix"]), "|---|---|---|---|---|", ...rows];
  return `# ${[...heading(report).map(plain), ...(rows.length > 0 ? [table.join("\n")] : [])].join("\n\n")}`;
}

export const FORMATS = { text: summarise, json: (report) => JSON.stringify(report, null, 2), markdown };

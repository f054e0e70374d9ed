/** Keys that their issuer gave a form of its own. */
const KNOWN = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?=\s*(?:\\n)?\s*[\w+/])/g],
  ["an AWS access key", /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ["a GitHub token", /\b(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{40,})/g],
  ["a GitLab token", /\bglpat-[\w-]{20,}/g],
  ["a Google API key", /\bAIza[\w-]{35}/g],
  ["a Slack token", /\bxox[abprs]-[\w-]{10,}/g],
  ["a Stripe secret key", /\b[sr]k_(?:live|test)_[A-Za-z\d]{16,}/g],
  ["an npm token", /\bnpm_[A-Za-z\d]{36}\b/g],
  ["a model provider's API key", /(?<![\w-])sk-(?=[\w-]{0,200}\d)[\w-]{20,}/g],
  ["a signed token (JWT)", /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{10,}/g],
];

const SECRET_NAME = "(?:(?:api|access|secret|private|app)[_-]?key|secret|token|passw(?:or)?d)";
/** Values that are secrets by where they stand. The first group is the value. */
const SUSPECTED = [
  ["a password in a URL", /:\/\/[^\s:@/"'`]{1,100}:([^\s:@/"'`]{4,200})@/g],
  ["a bearer token", /\bBearer ([\w.~+/=-]{16,})/g],
  [
    "a key or password",
    new RegExp(
      String.raw`${SECRET_NAME}["']?\s{0,9}(?::\s?string\s?)?(?::|={1,3})\s{0,9}(?:[\w.]{1,80} (?:\|\||\?\?) )?["'\x60]([^\s"'\x60]{6,400})["'\x60]`,
      "gi",
    ),
  ],
];
const UNQUOTED = ["a key or password", new RegExp(String.raw`${SECRET_NAME} ?[:=] ?([^\s"'#]{6,400})`, "gi")];
const PLACEHOLDER =
  /example|your|change.?me|placeholder|dummy|xxxx|\*\*\*|\.\.\.|[<{]|^\$|^(https?:)?\/|^#[\da-f]{3,8}$/i;

/** Labels and names, such as "auth_token", have no digits. */
const looksRandom = (value) => /\d/.test(value) && /[a-z]/i.test(value);

/**
 * The values are returned only so that they can be kept out of the report.
 * @param {string} text
 * @param {string} path
 * @returns {{ value: string, finding: Omit<import("./report.js").Finding, "file"> }[]}
 */
export function findSecrets(text, path) {
  const isSettings = /\.(env(\.[\w.]+)?|npmrc|ya?ml)$/i.test(path);
  const found = [];
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    const taken = [];
    for (const entry of [...KNOWN, ...SUSPECTED, ...(isSettings ? [UNQUOTED] : [])]) {
      const [kind, pattern] = entry;
      // A private key's body starts on the next line.
      for (const match of `${line}\nA`.matchAll(pattern)) {
        const value = match[1] ?? match[0];
        const start = match.index + match[0].lastIndexOf(value);
        const isKnown = KNOWN.includes(entry);
        if (PLACEHOLDER.test(value) || !(isKnown || kind.includes("URL") || looksRandom(value))) continue;
        if (taken.some(([from, to]) => start < to && start + value.length > from)) continue;
        taken.push([start, start + value.length]);
        const finding = {
          line: index + 1,
          column: start + 1,
          severity: isKnown ? "critical" : "high",
          rule: "hard-coded-secret",
          problem: `${isKnown ? "This is" : "This looks like"} ${kind}, written into the file.`,
          fix: "Revoke it and make a new one. Keep that on a server: whatever a browser loads, anyone can read.",
        };
        found.push({ value, finding });
      }
    }
  }
  return found;
}

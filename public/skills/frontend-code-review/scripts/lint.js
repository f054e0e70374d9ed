import { Linter } from "eslint/universal";
import { PATTERNS, RULES } from "./rules.js";

const linter = new Linter();
const rules = {
  ...Object.fromEntries([...RULES].map(([rule, { options }]) => [rule, ["error", ...options]])),
  "no-restricted-syntax": [
    "error",
    ...Object.entries(PATTERNS).map(([message, { selector }]) => ({ selector, message })),
  ],
};
/** These misread overloads; the TypeScript compiler checks the same things. */
const OFF_FOR_TYPESCRIPT = { "no-dupe-class-members": "off", "no-func-assign": "off" };
/** Some rules act only on names that they know to be the browser's. */
const globals = Object.fromEntries(
  ["window", "document", "console", "setTimeout", "setInterval", "alert", "confirm", "prompt"].map((name) => [
    name,
    "readonly",
  ]),
);

/**
 * @param {string} text
 * @param {string} path
 * @returns {Promise<Omit<import("./report.js").Finding, "file">[]>}
 */
export async function lint(text, path) {
  const ending = path.split(".").at(-1).toLowerCase();
  const isTypeScript = ending.includes("t");
  // Only when needed: it loads the whole TypeScript compiler.
  const parser = isTypeScript && { parser: await import("@typescript-eslint/parser") };
  const verify = (sourceType) =>
    linter.verify(
      text,
      {
        files: [`*.${ending}`],
        languageOptions: { ...parser, sourceType, globals, parserOptions: { ecmaFeatures: { jsx: true } } },
        linterOptions: { reportUnusedDisableDirectives: "off" },
        rules: { ...rules, ...(isTypeScript && OFF_FOR_TYPESCRIPT) },
      },
      `file.${ending}`,
    );
  let messages = verify("module");
  if (messages[0]?.fatal && !isTypeScript && !/^(import|export)\b/m.test(text)) messages = verify("commonjs");

  // Enum members, type parameters and ambient declarations look unused to a rule written for JavaScript.
  const isDeclaration = (line, column) => {
    if (!isTypeScript) return false;
    const source = linter.getSourceCode();
    const node = source.getNodeByRangeIndex(source.getIndexFromLoc({ line, column: column - 1 }));
    const isAmbient = /\.d\.[cm]?ts$/.test(path) || source.getAncestors(node).some(({ declare }) => declare);
    return isAmbient || /^TS(EnumMember|TypeParameter|MappedType)$/.test(node.parent.type);
  };
  return messages.flatMap(({ ruleId, message, line = 1, column = 1, fatal }) => {
    if (fatal) {
      const fix = "Correct the syntax. No rule could check this file.";
      return { line, column, severity: "high", rule: "syntax", problem: message, fix };
    }
    const isPattern = ruleId === "no-restricted-syntax";
    const known = isPattern ? PATTERNS[message] : RULES.get(ruleId);
    // An unknown rule is a plugin's, named in one of the file's own ESLint comments.
    if (!known || (ruleId === "no-unused-vars" && isDeclaration(line, column))) return [];
    return {
      line,
      column,
      severity: known.severity,
      rule: isPattern ? message : ruleId,
      problem: known.problem ?? message.replace(/ Allowed unused.*/, ""),
      fix: known.fix,
    };
  });
}

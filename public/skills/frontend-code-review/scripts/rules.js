/** ESLint's core rules that find mistakes rather than style: the fix to suggest, and the rule's options. */
const BY_SEVERITY = {
  critical: {
    "no-eval": "Parse data with JSON.parse, or look the function up in an object.",
  },
  high: {
    "no-implied-eval": "Pass a function, not a string.",
    "no-new-func": "Write a real function instead of building one from text.",
    "no-script-url": "Use an event handler instead of a javascript: URL.",
    "no-const-assign": "Declare it with let, or use a new name.",
    "no-import-assign": "Copy the import to a variable of your own.",
    "no-func-assign": "Use a new name for the new value.",
    "no-dupe-keys": "Remove or rename one of the keys; only the last counts.",
    "no-dupe-class-members": "Remove or rename one of the members.",
    "no-dupe-else-if": "Change the condition or remove the branch.",
    "no-duplicate-case": "Change the label or remove the case.",
    "no-unreachable": "Remove the code, or move it before the return or throw.",
    "no-unsafe-finally": "Move the return or throw out of the finally block.",
    "no-unsafe-negation": "Put the whole test in brackets: !(key in object).",
    "no-unsafe-optional-chaining": "Give a default with ??, or carry ?. through the chain.",
    "no-constant-binary-expression": "Check the brackets and operators: the result never changes.",
    "no-cond-assign": "Use === to compare, or assign on a line of its own.",
    "no-this-before-super": "Call super() first.",
    "no-invalid-regexp": "Correct the pattern or its flags.",
    "constructor-super": "Call super() once in a subclass's constructor, and never in a base class's.",
    "for-direction": "Make the counter move towards the end condition.",
    "getter-return": "Return a value on every path.",
    "use-isnan": "Use Number.isNaN(value).",
    "valid-typeof": "Correct the spelling of the type name.",
  },
  medium: {
    eqeqeq: ["Use === or !==.", "always", { null: "ignore" }],
    "array-callback-return": "Return a value from the callback, or use a for...of loop.",
    "no-async-promise-executor": "Use an async function in place of new Promise.",
    "no-constant-condition": "Test something that can change, or remove the branch.",
    "no-debugger": "Remove the debugger statement.",
    "no-empty": "Handle the case, or say in a comment why nothing is done.",
    "no-extend-native": "Write a helper function instead.",
    "no-fallthrough": "End the case with break or return.",
    "no-loss-of-precision": "Use a BigInt or a string for this number.",
    "no-self-assign": "Assign the value that was meant, or remove the line.",
    "no-self-compare": "Compare with the value that was meant.",
    "no-sparse-arrays": "Remove the extra comma.",
    "no-template-curly-in-string": "Use backticks if the value should be filled in.",
    "no-throw-literal": "Throw new Error(message).",
    "no-unmodified-loop-condition": "Change the variable in the loop, or break out of it.",
  },
  low: {
    "no-unused-vars": [
      "Remove it, or start its name with _.",
      { args: "none", caughtErrors: "none", varsIgnorePattern: "^_|^React$", ignoreRestSiblings: true },
    ],
    "no-alert": "Show the message in the page.",
    "no-console": ["Remove the call, or use a logger.", { allow: ["warn", "error"] }],
    "no-var": "Use const or let.",
    "prefer-const": "Use const.",
  },
};

/** @type {Map<string, { severity: string, fix: string, options: unknown[] }>} */
export const RULES = new Map(
  Object.entries(BY_SEVERITY).flatMap(([severity, rules]) =>
    Object.entries(rules).map(([rule, entry]) => {
      const [fix, ...options] = [entry].flat();
      return [rule, { severity, fix, options }];
    }),
  ),
);

const NOT_FIXED =
  ":not(Literal, TemplateLiteral[expressions.length=0], CallExpression[callee.property.name='sanitize'])";
const AS_TEXT = "Set textContent, or clean the HTML with a sanitiser such as DOMPurify.";

/** Patterns for ESLint's no-restricted-syntax, by the name under which they are reported. */
export const PATTERNS = {
  "unsafe-html": {
    selector: `AssignmentExpression[left.property.name=/^(inner|outer)HTML$/] > .right${NOT_FIXED}, CallExpression[callee.property.name='insertAdjacentHTML'] > .arguments:nth-child(2)${NOT_FIXED}, CallExpression[callee.object.name='document'][callee.property.name=/^write(ln)?$/] > .arguments${NOT_FIXED}`,
    severity: "high",
    problem: "A value is inserted as HTML, which allows cross-site scripting if a user can influence it.",
    fix: AS_TEXT,
  },
  "unsafe-react-html": {
    selector: `JSXAttribute[name.name='dangerouslySetInnerHTML'] Property[key.name='__html'] > .value${NOT_FIXED}`,
    severity: "high",
    problem: "dangerouslySetInnerHTML allows cross-site scripting if a user can influence the value.",
    fix: "Render the value as a child, or clean it with a sanitiser such as DOMPurify.",
  },
  "image-without-alt": {
    selector:
      "JSXOpeningElement[name.name='img']:not(:has(JSXAttribute[name.name='alt'], JSXSpreadAttribute))",
    severity: "low",
    problem: "The image has no alt text for screen readers.",
    fix: 'Add alt, or alt="" if it is decoration.',
  },
  "explicit-any": {
    selector: "TSAnyKeyword",
    severity: "low",
    problem: "any switches type checking off.",
    fix: "Name the type, or use unknown and narrow it.",
  },
};

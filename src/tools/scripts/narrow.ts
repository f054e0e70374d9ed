/** Cuts a skill's scripts and their options down to those that a request is about. */
import type { JSONSchema7 } from "@ai-sdk/provider";
import type { Script, ScriptParameter } from "../../core/script.ts";
import { nameOf } from "../../files/paths.ts";
import { gistOf, rankAbilities } from "../../routing/rank.ts";
import { termsOf } from "../../routing/words.ts";
import { inputSchemaOf, PLAIN_ARGUMENTS } from "./command-line.ts";

const MOST_SCRIPTS = 3;
/** A script is offered beside the best one unless that scores this many times more. */
const CLEAR_LEAD = 1.5;
/** Past this, a list of files costs more than it helps. */
const MOST_FILES = 40;
const NUMBER =
  /\d[\d,.]*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty)\b|[两三四五六七八九十]+/gi;
const PROPER_NAME = /[a-z,] \p{Lu}\p{Ll}|["“「]/u;
const FILE_NAME = /[^\s"'`]+\.[a-z]\w{0,5}\b/i;

export interface Request {
  text: string;
  /** The workspace's files, the message's own attachments first. */
  files: string[];
  attached: string[];
  /** The active skill's files that could be a script's input. */
  samples: string[];
}

export interface Narrowed {
  script: Script;
  parameters: ScriptParameter[];
  /** Allows only `parameters`, and only files that exist. */
  schema: JSONSchema7;
  /** Whether the request plainly asks for it and gives it what it needs. */
  isCalledFor: boolean;
}

/** The request without the names of its files: `data.json` does not ask for `--json`. */
const wishOf = ({ text, files }: Request): string =>
  files.slice(0, MOST_FILES).reduce((rest, path) => rest.replaceAll(path, " "), gistOf(text));

const NEXT_STEP =
  /\b(then|also|afterwards?|after that|and (save|write|send|e-?mail|post|put|export|upload|make|create|draw|fix|run|convert))\b|然后|之后|接着|再|并/i;

/** Whether a request names a second step, or holds a number that none of the calls so far has used. */
export function asksForMore(text: string, calls: string): boolean {
  const numbers = (source: string) => (source.match(/(?<![\w#])\d+(\.\d+)?(?![\w%])/g) ?? []).map(Number);
  const used = numbers(calls);
  const given = numbers(gistOf(text).replace(/(?<=\d),(?=\d{3})/g, ""));
  return NEXT_STEP.test(gistOf(text)) || given.some((number) => !used.includes(number));
}

function inputsOf({ text, files, samples }: Request): string[] {
  const named = samples.filter((path) => text.includes(nameOf(path)));
  const folders = files.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []);
  return files.length === 0 && named.length === 0 ? samples : [...new Set([...files, ...folders, ...named])];
}

const isNumeric = ({ type }: ScriptParameter): boolean => type === "number" || type === "integer";

/** A small model fills in whatever it is shown, so it is shown an option only if the request speaks of it. */
function wantedParameters(script: Script, request: Request): ScriptParameter[] {
  const wish = wishOf(request);
  const asked = termsOf(wish);
  const general = termsOf(`${script.name} ${script.description}`);
  const shared = (text: string) => [...termsOf(text).keys()].filter((term) => asked.has(term));
  /** A word of its name or choices counts most; one that any request for this script would have, least. */
  const mentions = ({ name, description, choices = [] }: ScriptParameter) =>
    2 * shared(`${name} ${choices.join(" ")}`).length +
    shared(description).reduce((total, term) => total + (general.has(term) ? generalWorth : 1), 0);
  // A name in the request is there to go somewhere.
  const generalWorth = PROPER_NAME.test(wish) ? 0.34 : 0;
  const isOptionalNumber = (parameter: ScriptParameter) => isNumeric(parameter) && !parameter.required;
  const spareNumbers =
    (wish.match(NUMBER)?.length ?? 0) - script.parameters.filter((it) => isNumeric(it) && it.required).length;
  const numbers = script.parameters
    .filter(isOptionalNumber)
    .sort((a, b) => mentions(b) - mentions(a))
    .slice(0, Math.max(spareNumbers, 0));
  const mainInput = script.parameters.find(({ file }) => file === "input");
  return script.parameters.filter((parameter) => {
    if (parameter.required) return true;
    if (parameter.file === "output") return FILE_NAME.test(wish);
    if (parameter === mainInput) return request.files.length > 0;
    if (parameter.file === "input") return request.files.length > 1 && mentions(parameter) >= 1;
    if (!parameter.flag) return true;
    return mentions(parameter) >= 1 && (!isNumeric(parameter) || numbers.includes(parameter));
  });
}

function narrow(script: Script, request: Request, matches: boolean): Narrowed {
  const inputs = inputsOf(request);
  const [attachment] = request.attached;
  const isUntyped = script.parameters.length === 1 && script.parameters[0]?.description === PLAIN_ARGUMENTS;
  const parameters = wantedParameters(script, request).map((parameter) => {
    // Nothing else tells the model that this is where the file goes.
    if (isUntyped && attachment)
      return { ...parameter, description: `${PLAIN_ARGUMENTS}, such as ${JSON.stringify([attachment])}` };
    return parameter.file === "input" && inputs.length > 0 && inputs.length <= MOST_FILES
      ? { ...parameter, choices: inputs }
      : parameter;
  });
  const isGiven = (parameter: ScriptParameter) => {
    if (parameter.file === "input") return request.files.length > 0 || /\bsample\b|示例/i.test(request.text);
    return !isNumeric(parameter) || request.text.search(NUMBER) >= 0;
  };
  const readsAttachment = request.attached.length > 0 && parameters.some(({ file }) => file === "input");
  const isCalledFor =
    (matches || readsAttachment) && parameters.filter(({ required }) => required).every(isGiven);
  return { script, parameters, schema: inputSchemaOf(parameters), isCalledFor };
}

/** `body` is the skill's instructions, and `isBrief` says that they are little more than how to run a script. */
export function narrowScripts(
  scripts: readonly Script[],
  request: Request,
  body: string,
  isBrief: boolean,
): Narrowed[] {
  const lines = body.split("\n");
  const abilities = scripts.map(({ name, path, description, parameters }) => ({
    name,
    description,
    body: [
      ...parameters.map((parameter) => `${parameter.name} ${parameter.description}`),
      ...lines.filter((line) => line.includes(nameOf(path))),
    ].join("\n"),
  }));
  const ranked = rankAbilities(abilities, wishOf(request));
  const best = ranked.filter(({ score }) => score * CLEAR_LEAD > (ranked[0]?.score ?? 0));
  const byName = new Map(scripts.map((script) => [script.name, script]));
  const mentioned = scripts.filter(({ path }) => body.includes(nameOf(path)));
  const chosen = best.length > 0 ? best.flatMap(({ name }) => byName.get(name) ?? []) : mentioned;
  return chosen.slice(0, MOST_SCRIPTS).map((script, index) => {
    const { words = [], bodyWords = [] } = best[index] ?? {};
    const matches = words.length + bodyWords.length / 2 >= 1.5 || (isBrief && mentioned.length === 1);
    return narrow(script, request, matches);
  });
}

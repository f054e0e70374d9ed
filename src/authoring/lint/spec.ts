/** The Agent Skills specification's rules for the front matter. */
import { safeName } from "../../skills/names.ts";
import { lineOfKey, type Report } from "./subject.ts";

const KEYS = ["name", "description", "license", "allowed-tools", "metadata", "compatibility"];
const MOST_CHARACTERS = { name: 64, description: 1024, compatibility: 500 };
const NAME = /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u;

export function nameProblem(name: string): string | undefined {
  if ([...name].length > MOST_CHARACTERS.name) return `has more than ${MOST_CHARACTERS.name} characters`;
  if (name !== name.toLowerCase()) return "is not in lower case";
  return NAME.test(name) ? undefined : "must be letters and digits, with single hyphens between them";
}

export function checkKeys(data: Record<string, unknown>, text: string, report: Report): void {
  const unknown = Object.keys(data).filter((key) => !KEYS.includes(key));
  if (unknown[0] === undefined) return;
  report(
    "unknown-key",
    lineOfKey(text, unknown[0]),
    `The specification has no ${unknown.join(", ")}, and claude.ai refuses a skill with other keys.`,
    "To share the skill there, move them under metadata or delete them.",
  );
}

export function checkFields(
  data: Record<string, unknown>,
  text: string,
  folder: string | undefined,
  report: Report,
): void {
  const at = (key: string) => lineOfKey(text, key);
  const required = (key: string, fix: string) => {
    const value = data[key];
    if (typeof value === "string" && value.trim()) return value;
    const fault = typeof value === "object" && value ? "is not text" : "is missing";
    return void report(`${key}-missing`, at(key), `The ${key} ${fault}.`, fix);
  };

  const name = required("name", `Write "name: ${safeName(folder ?? "") || "my-skill"}".`)
    ?.trim()
    .normalize("NFKC");
  const problem = name && nameProblem(name);
  if (problem) {
    const better = safeName(name.replaceAll("_", "-")) || "my-skill";
    report("name-invalid", at("name"), `The name ${problem}.`, `Call the skill ${better}.`);
  }
  if (name && folder !== undefined && folder.normalize("NFKC") !== name) {
    const message = `The skill is called ${name}, but its folder is ${folder}.`;
    report("name-mismatch", at("name"), message, "Give both the same name.");
  }

  required("description", "Say in a sentence or two what the skill does and when to use it.");
  if (typeof data.compatibility === "object" && data.compatibility) {
    const message = "The compatibility is not text.";
    report("compatibility-invalid", at("compatibility"), message, "Write it as one sentence.");
  }
  for (const key of ["description", "compatibility"] as const) {
    const length = typeof data[key] === "string" ? [...data[key]].length : 0;
    if (length <= MOST_CHARACTERS[key]) continue;
    const message = `The ${key} has ${length} characters; the limit is ${MOST_CHARACTERS[key]}.`;
    report(`${key}-long`, at(key), message, "Move the details to the instructions.");
  }
}

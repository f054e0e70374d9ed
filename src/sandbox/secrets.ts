import type { MountedSkill } from "../core/skill.ts";

/** By skill name, then by variable. */
export type SecretValues = Record<string, Record<string, string>>;

/** Skills' environment variables. */
export class Secrets {
  #values: SecretValues;
  /** Those given with the host's skills mean those skills, whoever holds their names by now. */
  #meansHostSkills = true;

  constructor(values: SecretValues = {}) {
    this.#values = values;
  }

  replace(values: SecretValues = {}): void {
    this.#values = values;
    this.#meansHostSkills = false;
  }

  of({ skill: { name }, hidesHostSkill }: MountedSkill): Record<string, string> | undefined {
    if (hidesHostSkill && this.#meansHostSkills) return undefined;
    return Object.hasOwn(this.#values, name) ? this.#values[name] : undefined;
  }

  /** Hides every secret's value in `text`. */
  mask(text: string): string {
    return Object.values(this.#values)
      .flatMap((secrets) => Object.values(secrets))
      .filter(Boolean)
      .sort((a, b) => b.length - a.length)
      .reduce((masked, value) => masked.replaceAll(value, "***"), text);
  }
}

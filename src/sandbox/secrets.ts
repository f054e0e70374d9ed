import type { MountedSkill } from "../core/skill.ts";

/** By skill name, then by variable. */
export type SecretValues = Record<string, Record<string, string>>;

const MASK = "***";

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
    return this.#longestFirst().reduce((masked, value) => masked.replaceAll(value, MASK), text);
  }

  /** By bytes: a file may be longer than any string, and one that is not UTF-8 keeps its other bytes. */
  async maskFile(file: Blob): Promise<Blob> {
    const secrets = this.#longestFirst().map((value) => new TextEncoder().encode(value));
    if (secrets.length === 0) return file;
    const bytes = new Uint8Array(await file.arrayBuffer());
    const firstBytes = new Uint8Array(256);
    for (const [first = 0] of secrets) firstBytes[first] = 1;
    const parts: BlobPart[] = [];
    let start = 0;
    for (let at = 0; at < bytes.length; at++) {
      if (!firstBytes[bytes[at] as number]) continue;
      const found = secrets.find((secret) => secret.every((byte, index) => bytes[at + index] === byte));
      if (!found) continue;
      parts.push(bytes.subarray(start, at), MASK);
      start = at + found.length;
      at = start - 1;
    }
    return parts.length > 0 ? new Blob([...parts, bytes.subarray(start)]) : file;
  }

  #longestFirst(): string[] {
    return Object.values(this.#values)
      .flatMap((secrets) => Object.values(secrets))
      .filter(Boolean)
      .sort((a, b) => b.length - a.length);
  }
}

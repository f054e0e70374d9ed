import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse } from "yaml";
import type { Ability } from "../../src/routing/shard.ts";
import { hashOf } from "../../src/routing/words.ts";

export interface Query {
  text: string;
  /** The ability that it is for. */
  wanted: string;
}

export interface RoutingSet {
  abilities: Ability[];
  queries: Query[];
  /** Requests that their authors say must not start `wanted`. */
  nearMisses: Query[];
}

/** Half of the queries, by a hash of their text, are never looked at while tuning. */
export const isKeptAside = ({ text }: Query): boolean => (hashOf(text) >>> 8) % 2 === 1;

function filesUnder(root: string): string[] {
  return readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}

export function readSkill(path: string): Ability {
  const [, front = "", body = ""] = /^\s*---\r?\n(.*?)\r?\n---(.*)$/s.exec(readFileSync(path, "utf8")) ?? [];
  let description: unknown;
  try {
    description = parse(front, { logLevel: "error" })?.description;
  } catch {
    description = /^description:(.*)$/m.exec(front)?.[1];
  }
  const scripts = join(dirname(path), "scripts");
  const names = existsSync(scripts) ? readdirSync(scripts).map((name) => `scripts/${name}`) : [];
  return {
    name: basename(dirname(path)),
    description: `${description ?? ""}`,
    body: `${names.join(" ")}\n${body}`,
  };
}

export const skillsUnder = (root: string): string[] =>
  filesUnder(root).filter((path) => basename(path) === "SKILL.md");

/** A collection's skills, with the prompts of their own evals and trigger sets. */
export function readCollection(root: string): RoutingSet {
  const abilities = new Map(
    skillsUnder(root)
      .map(readSkill)
      .map((skill) => [skill.name, skill]),
  );
  const set: RoutingSet = { abilities: [...abilities.values()], queries: [], nearMisses: [] };
  for (const path of filesUnder(root).filter((file) => /evals\.json$/.test(file))) {
    const json = JSON.parse(readFileSync(path, "utf8"));
    for (const { prompt, query, skill, should_trigger = true } of json.evals ?? json) {
      const wanted = basename(skill ?? dirname(path).replace(/\/evals$/, ""));
      if (abilities.has(wanted))
        set[should_trigger ? "queries" : "nearMisses"].push({ text: prompt ?? query, wanted });
    }
  }
  return set;
}

/** MetaTool's ToolE: `tools.json` and `queries.jsonl`. */
export function readToolE(folder: string): RoutingSet {
  const tools: Record<string, string> = JSON.parse(readFileSync(join(folder, "tools.json"), "utf8"));
  const lines = readFileSync(join(folder, "queries.jsonl"), "utf8").trim().split("\n");
  return {
    abilities: Object.entries(tools).map(([name, description]) => ({ name, description })),
    queries: lines.map((line) => JSON.parse(line)).map(({ query, tool }) => ({ text: query, wanted: tool })),
    nearMisses: [],
  };
}

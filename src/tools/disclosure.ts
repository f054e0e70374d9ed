/** How MCP tools reach a model: all at once if they are few, else those that suit the message, and a search. */
import type { AgentEvent } from "../core/events.ts";
import type { Budget, Offer, Tool, ToolSpec } from "../core/tool.ts";
import { rankShards } from "../routing/rank.ts";
import { buildShard, type Shard } from "../routing/shard.ts";
import { estimateTokens, headWithin } from "../routing/tokens.ts";
import { OFFSET, objectOf, pageOf, STRING } from "./toolkit.ts";

/** Past this many, even a large model chooses better from a short list. */
const MOST_DECLARED = 40;
const MOST_LISTED = { small: 3, large: 8 };
/** A tool with less than this share of the best score is not worth its room. */
const LEAST_SHARE = 0.3;
/** "And for Paris?" matches nothing, so the tools last used stay on offer. */
const MOST_RECENT = 3;
const DESCRIPTION_SHARE = 0.3;

function lineOf({ name, description, inputSchema }: ToolSpec): string {
  const { $schema: _, ...schema } = inputSchema;
  return `- ${name}: ${description.replace(/\s+/g, " ")}\n  Arguments: ${JSON.stringify(schema)}`;
}

/** Lasts for one turn. */
export class Disclosure {
  readonly #tools: Map<string, Tool>;
  readonly #request: string;
  readonly #shown = new Map<string, ToolSpec>();
  readonly #recent: string[];
  readonly #tokens: number;
  #notes: string[];
  #shard: Shard | undefined;
  #isListed = false;

  /** `notes` are for the model to pass on, such as that a server is down. */
  constructor(tools: readonly Tool[], request: string, earlier: readonly AgentEvent[], notes: string[]) {
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
    this.#request = request;
    this.#notes = notes;
    this.#tokens = tools.length > MOST_DECLARED ? Infinity : estimateTokens(tools.map(lineOf).join("\n"));
    const called = earlier.flatMap((it) =>
      it.type === "tool-call" && this.#tools.has(it.name) ? it.name : [],
    );
    this.#recent = [...new Set(called.reverse())].slice(0, MOST_RECENT);
  }

  /** `declared` stays the same whatever the message, so that the prompt's start stays cached. */
  addTo(offer: Offer, budget: Budget): Offer {
    const all = [...this.#tools.values()];
    const allFit = this.#tokens <= budget.catalogueTokens;
    const isTaken = offer.tools.some(({ name }) => name === this.#search.name);
    const search = allFit || isTaken ? [] : [this.#search];
    const declared = allFit ? all : search;
    // A required call is the harness leading the model through a skill.
    const isLed = offer.toolChoice === "required";
    const hints = isLed ? [] : this.#notes.splice(0);
    if (!allFit && !isLed && !this.#isListed) {
      this.#isListed = true;
      const lines = this.#show(this.#matching(this.#request), budget);
      if (lines) hints.push(`Tools that may suit this request (search_tools finds others):\n${lines}`);
      for (const tool of all) {
        if (this.#recent.includes(tool.name)) this.#shown.set(tool.name, this.#shortened(tool, budget));
      }
    }
    const shown = allFit ? [] : [...this.#shown.values()];
    const widens = !isLed && (offer.callable || shown.length > 0);
    return {
      ...offer,
      tools: [...offer.tools, ...search, ...all],
      declared: [...offer.declared, ...declared],
      ...(widens && { callable: [...shown, ...(offer.callable ?? offer.declared), ...declared] }),
      hint: [...hints, offer.hint ?? []].flat().join("\n\n"),
    };
  }

  readonly #search: Tool<{ query: string; offset?: number }> = {
    name: "search_tools",
    description: "Find more tools, of connected services, by what they do. Then call one.",
    inputSchema: objectOf({ query: STRING }, { offset: OFFSET }),
    run: async ({ query, offset = 0 }, { budget }) => {
      const lines = this.#show(this.#matching(query), budget);
      if (lines) return { output: lines };
      const names = pageOf([...this.#tools.keys()].join("\n"), offset, budget.output);
      return { output: `No tool matches. Search for one of these by name:\n${names}`, paged: true };
    },
  };

  #matching(query: string): Tool[] {
    const named = this.#tools.get(query.trim());
    if (named) return [named];
    this.#shard ??= buildShard(
      Array.from(this.#tools.values(), ({ name, description, inputSchema }) => ({
        name,
        title: name.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " "),
        description,
        body: Object.entries(inputSchema.properties ?? {})
          .map(([key, schema]) => `${key} ${Object(schema).description ?? ""}`)
          .join("\n"),
      })),
    );
    const ranked = rankShards([this.#shard], query);
    const least = (ranked[0]?.score ?? 0) * LEAST_SHARE;
    return ranked.flatMap(({ name, score }) => (score >= least && this.#tools.get(name)) || []);
  }

  #shortened({ name, description, inputSchema }: ToolSpec, { catalogueTokens }: Budget): ToolSpec {
    const room = { tokens: catalogueTokens * DESCRIPTION_SHARE, chars: description.length };
    return { name, description: headWithin(description, room), inputSchema };
  }

  /** Makes the first tools callable, as many as fit and at least one, and describes them. */
  #show(tools: readonly Tool[], budget: Budget): string {
    const most = MOST_LISTED[budget.isSmall ? "small" : "large"];
    const lines: string[] = [];
    let room = budget.catalogueTokens;
    for (const tool of tools.slice(0, most)) {
      const spec = this.#shortened(tool, budget);
      room -= estimateTokens(lineOf(spec));
      if (room < 0 && lines.length > 0) break;
      lines.push(lineOf(spec));
      this.#shown.delete(spec.name);
      this.#shown.set(spec.name, spec);
    }
    // Search after search must not bring back the flood.
    for (const name of [...this.#shown.keys()].slice(0, -(2 * most + MOST_RECENT))) this.#shown.delete(name);
    return lines.join("\n");
  }
}

import type { AgentEvent, UserEvent } from "../core/events.ts";
import type { Budget } from "../core/tool.ts";
import { shortList } from "../routing/catalogue.ts";
import type { Rank } from "../routing/rank.ts";
import { contendersOf } from "../routing/verdict.ts";
import { previewsOf } from "./previews.ts";
import { instructionsOf, invokedSkill } from "./skill-instructions.ts";
import type { SkillReader, Workbench } from "./toolkit.ts";

const MOST_RANKED_KEPT = 10;

export interface Situation {
  bench: Workbench;
  library: SkillReader;
  rank: Rank;
  budget: Budget;
  /** Whether the system prompt lists every skill. */
  isCatalogued: boolean;
  activeSkill: string | undefined;
  signal: AbortSignal;
}

/** An attachment's name, and above all its ending, says what the request is about. */
const queryOf = ({ text, files }: UserEvent): string =>
  [text, ...files.slice(0, MOST_RANKED_KEPT).map(({ path }) => path)].join(" ");

async function route(request: UserEvent, situation: Situation): Promise<AgentEvent[]> {
  const { library, rank, budget, isCatalogued, activeSkill } = situation;
  const invoked = await invokedSkill(request.text, library, budget.skill);
  if (invoked) return [invoked];
  const skills = new Map(
    (await library.list()).flatMap((skill) => (skill.modelInvocable ? [[skill.name, skill]] : [])),
  );
  if (skills.size === 0) return [];

  const query = queryOf(request);
  const ranked = (await rank(query)).filter(({ name }) => skills.has(name));
  const close = contendersOf(ranked, query);
  // In a close race, the conversation goes on with the skill that it has.
  const contenders = activeSkill && close.includes(activeSkill) ? [activeSkill] : close;
  const best = ranked.slice(0, MOST_RANKED_KEPT);
  const events: AgentEvent[] = [{ type: "ranking", skills: best, contenders }];
  const winner = contenders.length === 1 && skills.get(contenders[0] as string);
  if (winner) {
    const instructions = await instructionsOf(winner, await library.body(winner.name), budget.skill, {
      query,
    });
    events.push({ type: "skill", name: winner.name, instructions, ranked: true });
  } else if (!isCatalogued && best.length > 0) {
    const shown = contenders.length > 0 && budget.isSmall ? contenders : best.map(({ name }) => name);
    const list = shortList(
      shown.flatMap((name) => skills.get(name) ?? []),
      budget.shortListTokens,
    );
    events.push({ type: "hint", text: list });
  }
  return events;
}

/** What code does for a message before any model sees it: picks its skill, or a short list, and looks at its files. */
export async function openingEvents(request: UserEvent, situation: Situation): Promise<AgentEvent[]> {
  const { bench, budget, signal } = situation;
  const [events, previews] = await Promise.all([
    route(request, situation),
    request.files.length > 0 && previewsOf(bench, request.files, budget.previews, signal),
  ]);
  return previews ? [...events, { type: "hint", text: previews }] : events;
}

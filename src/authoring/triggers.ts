import { messageOf } from "../core/errors.ts";
import type { Ranked } from "../core/events.ts";
import type { Skill } from "../core/skill.ts";
import { contendersOf } from "../routing/verdict.ts";
import type { TriggerCase, TriggerReport, TriggerResult } from "./studio-types.ts";
import { type Scratch, shareOf } from "./trial.ts";

/** After a call to any other tool, the model has made its choice. */
const CHOOSING_TOOLS = ["search_skills", "load_skill", "read_skill_resource"];

export type Choice = Pick<TriggerResult, "chosen" | "reason" | "words">;

/** `ranked` has only the skills that a model may load. */
export function rankersChoice(skill: Skill, query: string, ranked: readonly Ranked[]): Choice {
  const chosen = contendersOf(ranked, query);
  const words = ranked.find(({ name }) => name === skill.name)?.words ?? [];
  const rivals = chosen.filter((name) => name !== skill.name).join(" and ");
  const best = ranked[0] as Ranked;
  const explain = () => {
    if (!skill.modelInvocable)
      return skill.disabled ? "The skill is switched off." : "The skill has disable-model-invocation.";
    if (chosen.includes(skill.name))
      return rivals ? `It is level with ${rivals}, so the model decides.` : "It is the clear winner.";
    if (rivals) return `${best.name} ranks higher, on: ${[...best.words, ...best.bodyWords].join(", ")}.`;
    if (words.length === 0) return "Its name and description share no word with the request.";
    return `Its name and description share too little with the request: ${words.join(", ")}.`;
  };
  return { chosen, words, reason: explain() };
}

/** Runs a real turn, as far as the choice of a skill. Throws if the turn fails before that. */
export async function modelsChoice(
  { name }: Skill,
  query: string,
  scratch: Scratch,
  signal?: AbortSignal,
): Promise<Choice> {
  const chosen: string[] = [];
  let words: string[] = [];
  const choice = (reason: string) => ({ chosen, words, reason });
  const without = () =>
    choice(chosen.length > 0 ? `The model went on with ${chosen.join(", ")}.` : "The model loaded no skill.");
  for await (const event of scratch.send(query, { signal })) {
    if (event.type === "error") throw new Error(event.message);
    if (event.type === "ranking") words = event.skills.find((entry) => entry.name === name)?.words ?? [];
    if (event.type === "skill") chosen.push(event.name);
    if (event.type === "tool-result" && event.loadedSkill) chosen.push(event.loadedSkill);
    if (event.type === "tool-call" && (event.input as { skill_name?: unknown } | null)?.skill_name === name)
      chosen.push(name);
    if (chosen.includes(name))
      return choice(
        event.type === "skill" ? "It was loaded before the model was asked." : "The model chose it.",
      );
    if (event.type === "tool-call" && !CHOOSING_TOOLS.includes(event.name)) return without();
    if (event.type === "done" && event.reason === "complete") return without();
  }
  throw new Error("The turn was stopped.");
}

export async function judgeTrigger(
  skill: string,
  trigger: TriggerCase,
  choosing: Promise<Choice>,
): Promise<TriggerResult> {
  try {
    const choice = await choosing;
    const [ifChosen, ifNot] = trigger.should_trigger
      ? (["hit", "miss"] as const)
      : (["false-alarm", "quiet"] as const);
    return { ...trigger, ...choice, outcome: choice.chosen.includes(skill) ? ifChosen : ifNot };
  } catch (error) {
    return { ...trigger, outcome: "error", reason: messageOf(error), chosen: [], words: [] };
  }
}

export function triggerReport(results: TriggerResult[]): TriggerReport {
  const count = (wanted: TriggerResult["outcome"]) =>
    results.filter(({ outcome }) => outcome === wanted).length;
  return {
    passed: count("hit") + count("quiet") === results.length,
    results,
    hitRate: shareOf(count("hit"), count("hit") + count("miss")),
    falseAlarmRate: shareOf(count("false-alarm"), count("false-alarm") + count("quiet")),
    errors: count("error"),
  };
}

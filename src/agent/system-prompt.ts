const ROLE =
  "You are an assistant with a sandbox: a shell and Python, no network. The user's files are in /workspace, " +
  "the working directory; save results there for the user to download. " +
  "Answer from what tools really return, never from a guess at it.";

const LOAD =
  "first call load_skill with its name, unless its instructions came with the request. Then follow them.";

export interface SkillsOnOffer {
  count: number;
  /** A line for each, if they all fit. */
  catalogue: string | undefined;
}

function skillsText({ count, catalogue }: SkillsOnOffer): string | false {
  if (catalogue) return `When a request suits one of these skills, ${LOAD}\n${catalogue}`;
  return (
    count > 0 && `Many skills are installed, and search_skills finds them. When a request suits one, ${LOAD}`
  );
}

/** Short, because a small model has about 4,000 tokens for everything; the same for every message, for the cache. */
export function systemPrompt(skills: SkillsOnOffer, instructions: string | undefined): string {
  const today = `Today is ${new Date().toDateString()}.`;
  return [`${ROLE} ${today}`, instructions, skillsText(skills)].filter(Boolean).join("\n\n");
}

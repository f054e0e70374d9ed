const ROLE =
  "You are an assistant with a sandbox: a shell and Python, no network. The user's files are in /workspace, " +
  "the working directory; save results there for the user to download. " +
  "Answer from what tools really return, never from a guess at it.";

const SKILLS =
  "When a request suits one of these skills, first call load_skill with its name, then follow its instructions.";

/** Short, because a small model has about 4,000 tokens for everything. */
export function systemPrompt(catalogue: string, instructions: string | undefined): string {
  const today = `Today is ${new Date().toDateString()}.`;
  return [`${ROLE} ${today}`, instructions, catalogue && `${SKILLS}\n${catalogue}`]
    .filter(Boolean)
    .join("\n\n");
}

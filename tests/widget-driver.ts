import { readFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import type { SkillTab } from "../src/widget/index.ts";
import type { ModelServer, Reply } from "./support/model-server.ts";

export const call = (name: string, input: object = {}): Reply => ({ toolCalls: [{ name, input }] });
export const runScript = (skill_name: string, script_name: string, ...args: string[]): Reply =>
  call("run_skill_script", { skill_name, script_name, args });
/** Answers with what the tool gave. */
export const echo: Reply = ({ last }) => last;

/** The first code block of that language in a Markdown file of the repository. */
export async function snippet(file: string, language: string): Promise<string> {
  const code = (await readFile(file, "utf8")).split(`\`\`\`${language}\n`)[1]?.split("```")[0];
  if (!code) throw new Error(`${file} has no ${language} block.`);
  return code;
}

export async function ask(within: Page | Locator, text: string): Promise<void> {
  const composer = within.getByRole("textbox", { name: "Message" });
  await composer.fill(text);
  await composer.press("Enter");
}

export function messages(within: Page | Locator): Locator {
  return within.getByRole("region", { name: "Messages" });
}

export async function giveModel(widget: Locator, { config }: ModelServer): Promise<void> {
  await widget.evaluate(async (element: SkillTab, model) => {
    await customElements.whenDefined("skill-tab");
    element.model = model;
    await element.getAgent();
  }, config);
}

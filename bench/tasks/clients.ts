import { runLoop } from "../../src/agent/loop.ts";
import { systemPrompt } from "../../src/agent/system-prompt.ts";
import type { Turn } from "../../src/agent/turn.ts";
import type { DoneReason } from "../../src/core/events.ts";
import type { Model } from "../../src/core/model.ts";
import { answer } from "../../src/runtime/answer.ts";
import type { Services } from "../../src/runtime/services.ts";
import { commandTools } from "../../src/tools/command-tools.ts";
import { fileTools, keepOutput } from "../../src/tools/file-tools.ts";
import { skillTools } from "../../src/tools/skill-tools.ts";
import type { Workbench } from "../../src/tools/toolkit.ts";

interface Client {
  contextTokens: number;
  grammar: boolean;
  run(turn: Turn, model: Model, services: Omit<Services, "model">, bench: Workbench): Promise<DoneReason>;
}

const skilltab: Client = {
  contextTokens: 4096,
  grammar: true,
  run(turn, model, services, bench) {
    const slot = { use: (job: (model: Model) => unknown) => job(model) } as unknown as Services["model"];
    return answer(turn, { ...services, model: slot }, bench, "task");
  },
};

/** As the Agent Skills guide for clients has it: every name and description in the prompt, and a tool to load one. */
const plain: Client = {
  contextTokens: 32_768,
  grammar: false,
  async run(turn, model, { library, limits, skills }, bench) {
    const listed = await library.list();
    const entries = listed.map(
      ({ name, description }) =>
        `<skill>\n<name>${name}</name>\n<description>${description}</description>\n</skill>`,
    );
    const catalogue = `<available_skills>\n${entries.join("\n")}\n</available_skills>`;
    const tools = [
      ...skillTools(bench, library, skills.rank).filter(({ name }) => name !== "search_skills"),
      ...commandTools(bench),
      ...fileTools(bench),
    ];
    return runLoop(turn, {
      model,
      limits,
      system: () => systemPrompt({ count: listed.length, catalogue }, undefined),
      offer: async () => ({ tools, declared: tools }),
      keep: (text, signal) => keepOutput(bench, text, signal),
    });
  },
};

export const CLIENTS: Record<string, Client> = { skilltab, plain };

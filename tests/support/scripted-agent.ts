import type { LanguageModelV3Prompt } from "@ai-sdk/provider";
import { expect } from "vitest";
import type { AgentEvent } from "../../src/core/events.ts";
import type { ExecOptions, ExecResult } from "../../src/core/exec.ts";
import { DEFAULT_LIMITS } from "../../src/core/limits.ts";
import type { Model, ModelPart, ModelRequest } from "../../src/core/model.ts";
import type { Skill } from "../../src/core/skill.ts";
import { rankAbilities } from "../../src/routing/rank.ts";
import type { AgentOptions } from "../../src/runtime/api.ts";
import { openConversations } from "../../src/runtime/conversations.ts";
import type { Services } from "../../src/runtime/services.ts";
import { Grants } from "../../src/sandbox/grants.ts";
import { ConversationIndex } from "../../src/storage/conversations.ts";
import { MemoryStore } from "../../src/storage/memory-store.ts";
import type { Store } from "../../src/storage/store.ts";
import { ToolRegistry } from "../../src/tools/registry.ts";
import { readScripts } from "../../src/tools/scripts/index.ts";

/** One reply. An `Error` is thrown and a promise is awaited where it stands; `finish` is added if missing. */
export type Step = (string | ModelPart | Error | Promise<unknown>)[];
export type TestSkill = Skill & { body: string; sources?: Record<string, string> };

export const NEVER = new Promise<never>(() => {});

export function call(name: string, input: unknown = {}): ModelPart {
  return {
    type: "tool-call",
    id: "call_0",
    name,
    input: typeof input === "string" ? input : JSON.stringify(input),
  };
}

export function skillOf(name: string, more: Partial<TestSkill> = {}): TestSkill {
  return {
    id: name,
    name,
    description: `Does ${name}.`,
    dir: `/skills/${name}`,
    files: ["SKILL.md", "references/guide.md", "scripts/run.py"],
    digest: "abcdef",
    origin: "installed",
    modelInvocable: true,
    userInvocable: true,
    frontMatter: {},
    body: `The body of ${name}.`,
    ...more,
  };
}

/** The rules of the strictest providers: roles alternate, no text is blank, and each call has its one result. */
export function expectValidPrompt(prompt: LanguageModelV3Prompt): void {
  expect(prompt.map(({ role }) => role[0]).join("")).toMatch(/^su(a[ut])*$/);
  const ids: string[] = [];
  let open: string[] = [];
  for (const { content } of prompt) {
    if (typeof content === "string") continue;
    expect(content.flatMap((part) => (part.type === "tool-result" ? part.toolCallId : []))).toEqual(open);
    open = content.flatMap((part) => (part.type === "tool-call" ? part.toolCallId : []));
    ids.push(...open);
    for (const part of content) if (part.type === "text") expect(part.text.trim()).not.toBe("");
  }
  expect(new Set(ids).size).toBe(ids.length);
}

interface Setup extends Pick<AgentOptions, "tools" | "approve" | "limits" | "instructions"> {
  skills?: TestSkill[];
  contextTokens?: number;
  store?: Store;
  exec?(command: string, options: ExecOptions): Partial<ExecResult> | Promise<Partial<ExecResult>>;
}

/** The real conversations, loop and tools, around a scripted model and stand-ins for the sandbox and library. */
export async function scriptedAgent(steps: Step[], setup: Setup = {}) {
  const { skills = [], contextTokens = 128_000, store = new MemoryStore() } = setup;
  const requests: ModelRequest[] = [];
  const commands: { command: string; skill?: string; loaded: string[] }[] = [];
  const model: Model = {
    contextTokens,
    async *stream(request) {
      requests.push(request);
      expectValidPrompt(request.prompt);
      for (const part of steps.shift() ?? [new Error("The script has no reply left.")]) {
        if (part instanceof Error) throw part;
        if (part instanceof Promise) await part;
        else yield typeof part === "string" ? { type: "text", text: part } : part;
      }
      yield { type: "finish", reason: "stop", usage: {} };
    },
    prepare: async () => {},
    dispose: async () => {},
  };
  const named = (name: string) => skills.find((skill) => skill.name === name) as TestSkill;
  const library = {
    list: async () => skills,
    body: async (name: string) => named(name).body,
    async read(name: string, path: string) {
      const text = path.startsWith("references/") ? `${path} of ${name}` : named(name).sources?.[path];
      return text === undefined ? undefined : new Blob([text]);
    },
  };
  const services = {
    ...setup,
    limits: { ...DEFAULT_LIMITS, ...setup.limits },
    store,
    index: new ConversationIndex(store),
    lifetime: new AbortController().signal,
    skills: {
      rank: async (query: string) => rankAbilities(skills, query),
      scripts: (name: string) => readScripts(named(name), library),
    },
    model: { use: (job: (model: Model) => unknown) => job(model) },
    library,
    sandbox: {
      mask: (text: string) => text.replaceAll("hunter2", "***"),
      maskFile: async (file: Blob) => file,
      async exec(command: string, { loaded }: { loaded: string[] }, options: ExecOptions) {
        commands.push({ command, skill: options.skill, loaded });
        const result = await setup.exec?.(command, options);
        return {
          stdout: "",
          stderr: "",
          exitCode: 0,
          changed: [],
          removed: [],
          readFromSkill: [],
          ...result,
        };
      },
    },
  };
  const registry = new ToolRegistry(
    services.tools ?? [],
    async () => [],
    new Grants(store, services.approve),
  );
  const { conversations } = await openConversations({
    ...services,
    registry,
    mcp: { list: () => [] },
  } as unknown as Services);
  const chat = conversations.current;
  return {
    conversations,
    chat,
    store,
    requests,
    commands,
    ask: (...args: Parameters<typeof chat.send>) => collect(chat.send(...args)),
    /** The latest prompt, as JSON. */
    prompt: () => JSON.stringify(requests.at(-1)?.prompt),
  };
}

export async function collect(turn: AsyncIterable<AgentEvent>) {
  const events: AgentEvent[] = [];
  for await (const event of turn) events.push(event);
  const done = events.at(-1);
  return {
    events,
    text: events.map((event) => (event.type === "text" ? event.text : "")).join(""),
    results: events.filter((event) => event.type === "tool-result"),
    errors: events.flatMap((event) => (event.type === "error" ? event.code : [])),
    reason: done?.type === "done" ? done.reason : undefined,
  };
}

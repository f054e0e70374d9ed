import { describe, expect, test, vi } from "vitest";
import {
  call,
  collect,
  NEVER,
  type Step,
  scriptedAgent,
  skillOf,
} from "../../tests/support/scripted-agent.ts";
import { SkilltabError } from "../core/errors.ts";
import { ModelError } from "../core/model.ts";
import type { HostTool } from "../core/tool.ts";
import { estimateTokens } from "../routing/tokens.ts";

const cut = () => new ModelError("model-stream-cut", "Cut.", { retryable: true, retryAfterMs: 0 });
const tool = (name: string, execute: HostTool["execute"]): HostTool => ({
  name,
  description: name,
  inputSchema: { type: "object" },
  execute,
});

describe("a turn", () => {
  test("streams deltas, stores them merged, and gives signatures back after a reload", async () => {
    const signed = (signature: string) => ({ anthropic: { signature } });
    const first = await scriptedAgent([
      [
        { type: "reasoning", id: "0", text: "Hm" },
        { type: "reasoning", id: "0", text: "", providerMetadata: signed("one") },
        { type: "reasoning", id: "1", text: "", providerMetadata: signed("two") },
        { type: "tool-call", id: "a", name: "list_files", input: "", providerMetadata: signed("three") },
      ],
      ["Hel", "lo"],
    ]);
    const { events } = await first.ask("Hi");
    expect(events.map(({ type }) => type).join(" ")).toBe(
      "user reasoning model-call tool-call tool-result text text model-call done",
    );

    const second = await scriptedAgent([["Yes"]], { store: first.store });
    expect((await second.chat.events()).at(-3)).toEqual({ type: "text", text: "Hello" });
    expect(second.chat.title).toBe("Hi");
    await second.ask("More");
    expect(second.requests[0]?.prompt[2]?.content).toMatchObject([
      { type: "reasoning", text: "Hm", providerOptions: signed("one") },
      { type: "reasoning", text: "", providerOptions: signed("two") },
      { type: "tool-call", providerOptions: signed("three") },
    ]);
  });

  test("ends at the step cap, and sooner when the model repeats itself", async () => {
    const varied = Array.from({ length: 9 }, (_, index) => [call("bash", { command: `echo ${index}` })]);
    const capped = await scriptedAgent(varied, { limits: { steps: 4 } });
    expect(await capped.ask("Go")).toMatchObject({ reason: "step-limit", results: { length: 4 } });

    const same = () => Array.from({ length: 5 }, (): Step => [call("bash", { command: "date" })]);
    expect(await (await scriptedAgent(same())).ask("Go")).toMatchObject({
      reason: "repeat",
      results: { length: 3 },
    });

    let time = 0;
    const polling = await scriptedAgent([...same(), ["Ready"]], { exec: () => ({ stdout: `${time++}` }) });
    expect((await polling.ask("Go")).reason).toBe("complete");
  });

  test("says so when a reply is empty or too long", async () => {
    const { ask, chat } = await scriptedAgent([
      [],
      ["One", { type: "finish", reason: "length", usage: {} }],
      [" two"],
    ]);
    expect((await ask("Go")).errors).toEqual(["empty-reply"]);
    expect((await collect(chat.resume())).reason).toBe("length");
    expect((await collect(chat.resume())).reason).toBe("complete");
  });

  test("reports storage that is full, and keeps the turn in memory", async () => {
    const { ask, store, prompt } = await scriptedAgent([["First"], ["Second"]]);
    const write = store.write.bind(store);
    store.write = (batch) =>
      batch.put?.[0]?.key.includes("/events/")
        ? Promise.reject(new SkilltabError("storage-full", "Full."))
        : write(batch);
    expect(await ask("One")).toMatchObject({ text: "First", errors: ["storage-full"] });
    await ask("Two");
    expect(prompt()).toContain("First");
  });
});

describe("a failing model", () => {
  test.each([
    ["goes on", ["ld."]],
    ["starts over", ["Hel", "lo w", "orld", "."]],
  ])("cut in mid-reply, that %s, loses and doubles nothing", async (_, retried) => {
    const { ask, requests } = await scriptedAgent([["Hello ", "wor", cut()], retried, ["Bye"]]);
    expect(await ask("Hi")).toMatchObject({ text: "Hello world.", reason: "complete" });
    await ask("Thanks");
    expect(requests[2]?.prompt[2]?.content).toEqual([{ type: "text", text: "Hello world." }]);
  });

  test("runs no tool of a reply that was cut", async () => {
    const bash = call("bash", { command: "echo" });
    const { ask, commands } = await scriptedAgent([[bash, cut()], [bash], ["Done"]]);
    await ask("Go");
    expect(commands).toHaveLength(1);
  });

  test("is given up on after the retries, and the message can be tried again", async () => {
    const { ask, chat, requests } = await scriptedAgent([[cut()], [cut()], ["Here"]], {
      limits: { modelRetries: 1 },
    });
    expect((await ask("Hi")).events.map(({ type }) => type)).toEqual([
      "user",
      "model-call",
      "retry",
      "model-call",
      "error",
      "done",
    ]);
    expect((await collect(chat.resume())).text).toBe("Here");
    expect(requests[2]?.prompt).toEqual(requests[0]?.prompt);
  });

  test("whose window is smaller than assumed gets a shorter prompt", async () => {
    const overflow = new ModelError("model-context-overflow", "Too long.", { contextTokens: 4096 });
    const { ask, prompt } = await scriptedAgent([["word ".repeat(5000)], [overflow], ["Fits"]]);
    await ask("One");
    expect((await ask("Two")).text).toBe("Fits");
    expect(estimateTokens(prompt())).toBeLessThan(4096);
  });
});

describe("Stop", () => {
  const slowRetry = new ModelError("model-rate-limit", "Wait.", { retryable: true, retryAfterMs: 50_000 });

  test.each<[string, Step]>([
    ["text", ["Part", NEVER]],
    ["retry", [slowRetry]],
    ["tool-call", [call("hang"), call("hang")]],
  ])(
    "after %s ends the turn, even if the work ignores it, and the next turn is valid",
    async (type, step) => {
      const { chat, ask, prompt } = await scriptedAgent([step, ["Fine"]], {
        tools: [tool("hang", () => NEVER)],
      });
      const stop = new AbortController();
      let last: unknown;
      for await (const event of chat.send("First", { signal: stop.signal })) {
        if (event.type === type) setTimeout(() => stop.abort());
        last = event;
      }
      expect(last).toEqual({ type: "done", reason: "aborted" });
      expect((await ask("Second")).text).toBe("Fine");
      expect(prompt()).toMatch(/First.*Second/);
    },
  );

  test("is what leaving the loop does", async () => {
    const { chat, requests } = await scriptedAgent([["Part", NEVER]]);
    for await (const event of chat.send("Go")) if (event.type === "text") break;
    expect(requests[0]?.signal?.aborted).toBe(true);
    expect((await chat.events()).slice(1)).toEqual([
      { type: "text", text: "Part" },
      expect.objectContaining({ type: "model-call" }),
      { type: "done", reason: "aborted" },
    ]);
  });

  test("works on a queued turn and a queued command, and keeps the message", async () => {
    const { chat, ask, commands } = await scriptedAgent([[call("bash", { command: "sleep" })]], {
      exec: () => NEVER,
    });
    void ask("Running");
    await vi.waitFor(() => expect(commands).toHaveLength(1));
    const stop = new AbortController();
    const queued = ask("Queued", { signal: stop.signal, files: { "a.txt": "a" } });
    const command = chat.exec("true", { signal: stop.signal });
    stop.abort();
    expect((await queued).reason).toBe("aborted");
    expect((await command).exitCode).toBe(130);
    expect((await chat.events()).at(-2)).toMatchObject({ type: "user", text: "Queued" });
  });
});

describe("conversations", () => {
  test("a reload in mid-call leaves a history that is closed and valid", async () => {
    const first = await scriptedAgent([[call("bash", { command: "sleep" })]], { exec: () => NEVER });
    void first.ask("Go");
    await vi.waitFor(() => expect(first.commands).toHaveLength(1));
    const second = await scriptedAgent([["Back"]], { store: first.store });
    expect((await second.chat.events()).slice(3)).toMatchObject([
      { isError: true },
      { reason: "interrupted" },
    ]);
    expect((await second.ask("Again")).text).toBe("Back");
  });

  test("turns queue, while another conversation goes on", async () => {
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    const { ask, conversations, requests, prompt } = await scriptedAgent([[held, "A1"], ["Other"], ["A2"]]);
    const turns = Promise.all([ask("Q1"), ask("Q2")]);
    await vi.waitFor(() => expect(requests).toHaveLength(1));
    expect((await collect((await conversations.create()).send("Hi"))).text).toBe("Other");
    release();
    await turns;
    expect(prompt()).toMatch(/Q1.*A1.*Q2/);
  });

  test("a consumer and a host tool can use the files during a turn", async () => {
    const { chat } = await scriptedAgent([[call("note")], ["Done"]], {
      tools: [tool("note", (): Promise<void> => chat.files.write("note.txt", "abc"))],
    });
    const seen = [];
    for await (const event of chat.send("Go"))
      if (event.type === "tool-result") seen.push(await chat.files.list());
    expect(seen).toEqual([[{ path: "note.txt", size: 3 }]]);
  });

  test("removing one stops its turn and leaves nothing of it", async () => {
    const { chat, ask, conversations, requests, store } = await scriptedAgent([["Part", NEVER]]);
    const turn = ask("Go", { files: { "a.txt": "a" } });
    await vi.waitFor(() => expect(requests).toHaveLength(1));
    await conversations.remove(chat.id);
    expect((await turn).reason).toBe("aborted");
    expect(JSON.stringify(await store.list(""))).not.toContain(chat.id);
    expect((await ask("More")).errors).toEqual(["no-such-conversation"]);
    expect(await conversations.list()).toMatchObject([{ id: conversations.current.id }]);
  });

  test("an attachment never replaces a different file", async () => {
    const { ask, chat, prompt } = await scriptedAgent([["1"], ["2"]]);
    await ask("One", { files: { "a.csv": "old", ".env": "old", "b.tar.gz": "old" } });
    const files = ["a.csv", ".env", "b.tar.gz"].map((name) => new File(["new"], name));
    await ask("Two", { files: [...files, new File(["old"], "a.csv"), new File(["third"], "a.csv")] });
    const paths = (await chat.files.list()).map(({ path }) => path);
    expect(paths).toEqual([".env", ".env-2", "a-2.csv", "a-3.csv", "a.csv", "b-2.tar.gz", "b.tar.gz"]);
    expect(prompt()).toMatch(/Two.*a-2\.csv/);
    expect(await ask("Three", { files: { "../x": "x" } })).toMatchObject({
      errors: ["bad-path"],
      events: { 0: { text: "Three" } },
    });
  });
});

describe("a window of 4,096 tokens", () => {
  test("holds a long chat with 500 skills, and keeps the active one", async () => {
    const skills = Array.from({ length: 500 }, (_, index) => skillOf(`skill-${index}`));
    skills.push(
      skillOf("tides", {
        description: "Tide tables.",
        body: `Use the moon.\n${"More detail here.\n".repeat(9000)}`,
      }),
    );
    const turns = Array.from({ length: 30 }, (_, index): Step[] => [
      [
        call("bash", { command: `a ${index}` }),
        call("bash", { command: "b" }),
        call("bash", { command: "c" }),
      ],
      [`Answer ${index}`],
    ]);
    const { ask, requests, prompt } = await scriptedAgent(
      [[call("load_skill", { skill_name: "tides" })], ...turns.flat()],
      {
        skills,
        contextTokens: 4096,
        exec: () => ({ stdout: "12.5,13.5\n".repeat(2000) }),
      },
    );
    for (const index of turns.keys()) expect((await ask(`Tide question ${index}`)).reason).toBe("complete");
    expect(requests[0]?.prompt[0]?.content).toMatch(/Many skills.*search_skills/);
    expect(prompt()).toMatch(/Use the moon.*Tide question 29/);
    const strings = (value: unknown): string[] =>
      typeof value === "string"
        ? [value]
        : Object.entries(value ?? {}).flatMap(([key, inner]) =>
            key === "type" || key === "role" ? [] : strings(inner),
          );
    for (const { prompt, tools } of requests) {
      expect(estimateTokens(strings(prompt).join("") + JSON.stringify(tools))).toBeLessThan(3500);
    }
  });

  test("refuses a message that cannot fit, and takes the next", async () => {
    const { ask } = await scriptedAgent([["Fine"]], { contextTokens: 4096 });
    expect((await ask("word ".repeat(9000))).errors).toEqual(["context-full"]);
    expect((await ask("Short")).text).toBe("Fine");
  });
});

import fc from "fast-check";
import { test } from "vitest";
import { expectValidPrompt } from "../../tests/support/scripted-agent.ts";
import { seeded } from "../../tests/support/seeded.ts";
import type { AgentEvent } from "../core/events.ts";
import { MemoryStore } from "../storage/memory-store.ts";
import { EventLog } from "./event-log.ts";
import { fitUnits } from "./fit.ts";
import { promptOf, unitsOf } from "./history.ts";

const words = fc.constantFrom("", " \n", "short", "long ".repeat(300));
const streamed = fc.oneof(
  fc.record({ type: fc.constantFrom("text" as const, "reasoning" as const), text: words }),
  fc.constant<AgentEvent>({ type: "retry", code: "", message: "", attempt: 1, maxAttempts: 3, delayMs: 0 }),
);
const step = fc.record({
  streamed: fc.array(streamed, { maxLength: 4 }),
  outputs: fc.array(words, { maxLength: 3 }),
});
const turn = fc.record({
  resumed: fc.boolean(),
  steps: fc.array(step, { maxLength: 3 }),
  savedEvents: fc.integer({ min: 1, max: 20 }),
});

test("a log cut anywhere and fitted to any window is a valid prompt", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(turn, { minLength: 1, maxLength: 5 }),
      fc.integer({ min: 200, max: 3000 }),
      async (turns, tokens) => {
        const store = new MemoryStore();
        let calls = 0;
        for (const [index, { resumed, steps, savedEvents }] of turns.entries()) {
          const events: AgentEvent[] =
            resumed && index > 0 ? [] : [{ type: "user", text: "Do it", files: [], time: 0 }];
          for (const { streamed, outputs } of steps) {
            const results = outputs.map((output) => ({
              id: `c${calls++}`,
              name: "bash",
              output,
              isError: false,
              durationMs: 0,
            }));
            events.push(...streamed);
            for (const { id, name } of results) events.push({ type: "tool-call", id, name, input: {} });
            for (const result of results) events.push({ type: "tool-result", ...result });
          }
          events.push({ type: "done", reason: "aborted" });
          const { turn } = await new EventLog(store, "id").begin();
          for (const event of events.slice(0, savedEvents)) turn.append(event);
          await turn.save();
        }
        expectValidPrompt(
          promptOf("System", fitUnits(unitsOf(await new EventLog(store, "id").read()), tokens)),
        );
      },
    ),
    seeded(300),
  ));

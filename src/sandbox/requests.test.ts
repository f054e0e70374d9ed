import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import type { Approval, Principal } from "../core/exec.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import { MemoryStore } from "../storage/memory-store.ts";
import { ToolRegistry } from "../tools/registry.ts";
import { Grants } from "./grants.ts";
import { readSpec } from "./packages/npm-resolve.ts";
import type { HttpRequest, Request } from "./protocol.ts";
import { CommandRequests } from "./requests.ts";

/** What would have left the page, as `<kind> <target>`. Nothing really does. */
const effects = vi.hoisted((): string[] => []);
vi.mock("./network.ts", async (original) => ({
  ...(await original<object>()),
  sendRequest: async ({ url }: HttpRequest) => effects.push(`network ${new URL(url).origin}`),
}));

const limits = { ...DEFAULT_LIMITS, requestsPerCommand: 8, approvalsPerCommand: 3 };
/** Ids that would share a key if they were only joined. */
const PRINCIPALS: Principal[] = [
  { kind: "conversation", id: "a" },
  { kind: "skill", id: "a", digest: "1", name: "a" },
  { kind: "skill", id: "a", digest: "2", name: "a" },
  { kind: "skill", id: "a/1/package", digest: "1", name: "a" },
];

const url = fc
  .tuple(
    fc.constantFrom("http://", "http://", "https://", "HTTP:\\\\", "ftp://", "blob:http://", ""),
    fc.constantFrom("a.invalid", "a.invalid", "A.invalid:80", "a.invalid:81", "b.invalid"),
    fc.constantFrom("", "/x", "@b.invalid", "\\@b.invalid", "#@b.invalid", ".b.invalid"),
  )
  .map((parts) => parts.join(""));
const name = fc.constantFrom("a", "b", "../a", "constructor");
const request: fc.Arbitrary<Request> = fc.oneof(
  url.map((url) => ({ kind: "http" as const, url, method: "GET", headers: [] })),
  fc.record({ kind: fc.constant("tool" as const), name, input: fc.constantFrom("{}", "{}", "{", "[]") }),
  fc.record({ kind: fc.constant("npm" as const), name, range: fc.constantFrom("", "npm:b@1", "git:x") }),
  fc.record({ kind: fc.constant("python-packages" as const), question: name }),
);
const command = fc.record({
  principal: fc.constantFrom(...PRINCIPALS),
  requests: fc.array(request, { maxLength: 12 }),
  answers: fc.infiniteStream(
    fc.constantFrom("once", "always", "deny", "yes" as Approval, undefined as never),
  ),
  isStopped: fc.constantFrom(false, false, false, true),
});

test("nothing leaves the page unless the user allowed it for that principal, and no question comes twice", async () => {
  const seen = new Set<string>();
  await fc.assert(
    fc.asyncProperty(fc.array(command, { maxLength: 6 }), async (commands) => {
      const store = new MemoryStore();
      const lasting = new Map(PRINCIPALS.map((principal) => [principal, new Set<string>()]));
      for (const { principal, requests, answers, isStopped } of commands) {
        const allowed = new Set(lasting.get(principal));
        const asked: string[] = [];
        const grants = new Grants(store, (question) => {
          const [key, answer] = [`${question.kind} ${question.target}`, answers.next().value];
          asked.push(key);
          if (question.principal === principal && (answer === "once" || answer === "always"))
            allowed.add(key);
          if (answer === "always") lasting.get(principal)?.add(key);
          return answer;
        });
        const tools = ["a", "b"].map((name) => ({
          name,
          description: "",
          inputSchema: { type: "object" },
          execute: () => effects.push(`tool ${name}`),
        }));
        const install = async (name: string, approve: (name: string) => Promise<void>) => {
          await approve(name);
          effects.push(`package ${name}`);
        };
        const served = new CommandRequests(
          {
            store,
            limits,
            grants,
            tools: new ToolRegistry(tools, async () => [], grants),
            loadProgram: async () => new Blob(),
            installNpm: (asked, { approve }) =>
              install(`npm:${readSpec(asked.name, asked.range).name}`, approve).then(() => []),
            answerPython: (name, { approve }) => install(name, approve).then(() => ({})),
          },
          principal,
        );
        effects.length = 0;
        const life = new AbortController();
        const run = { signal: life.signal, untimed: <T>(wait: Promise<T>) => wait };
        const replies = requests.map((one) => served.serve(one, run));
        if (isStopped) life.abort();
        await Promise.allSettled(replies);

        expect(effects.filter((effect) => !allowed.has(effect))).toEqual([]);
        expect(effects.length).toBeLessThanOrEqual(limits.requestsPerCommand);
        expect(asked).toEqual([...new Set(asked)].slice(0, isStopped ? 0 : limits.approvalsPerCommand));
        if (effects.some((effect) => !effect.startsWith("package"))) expect(served.hadEffects).toBe(true);
        for (const effect of effects) seen.add(effect.split(" ")[0] as string);
      }
    }),
    seeded(150),
  );
  expect([...seen].sort()).toEqual(["network", "package", "tool"]);
});

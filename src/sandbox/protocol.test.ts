import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../tests/support/seeded.ts";
import { DEFAULT_LIMITS } from "../core/limits.ts";
import type { SandboxWorker } from "./pool.ts";
import { type Job, parseWorkerMessage, type WorkerMessage } from "./protocol.ts";
import { type RunOptions, runJob } from "./run.ts";

const MALFORMED = { type: "killed", reason: "The sandbox sent a malformed message." };
const ask = (request: object) => ({ type: "request", id: 1, request });
const http = { kind: "http", url: "u", method: "GET", headers: [["a", "b"]], body: Uint8Array.of(1) };
const file = { kind: "file", data: Uint8Array.of(1), mtime: 0, executable: false };
const exit = { type: "exit", code: 0, changes: new Map([["/tmp/a", file]]), readFromSkill: ["a"] };
const output = { type: "output", stream: "stdout", data: new TextEncoder().encode("four") };
const SOUND = [
  exit,
  output,
  { type: "ready" },
  { type: "missing", path: "/a" },
  { type: "unanswered", question: "{}" },
  ask(http),
  ask({ kind: "tool", name: "a", input: "{}" }),
  ask({ kind: "npm", name: "a", range: "" }),
  ask({ kind: "program", name: "shell" }),
];

/** These cost a worker next to nothing to send. */
const sparse = () => new Array(2 ** 32 - 1);
const resizable = () => new Uint8Array(new ArrayBuffer(4, { maxByteLength: 8 }));

const junk = fc.oneof(
  fc.anything({ withMap: true, withSet: true, withTypedArray: true, withBigInt: true, withDate: true }),
  fc.constantFrom("__proto__", "constructor", "exit", "file", "link", "stderr", -1, 256, Number.NaN),
  fc.constant(new Uint8Array(new SharedArrayBuffer(1))),
  fc.constant(0).map(resizable),
);

/** `value` with the part that `steps` lead to replaced. */
function spoilt(value: unknown, [step, ...steps]: number[], part: unknown): unknown {
  if (step === undefined || typeof value !== "object" || value instanceof Uint8Array) return part;
  const entries = value instanceof Map ? [...value] : Object.entries(value as object);
  const changed = entries.map(([key, old], at) => [
    key,
    at === step % entries.length ? spoilt(old, steps, part) : old,
  ]);
  if (Array.isArray(value)) return changed.map(([, item]) => item);
  return value instanceof Map ? new Map(changed as [string, unknown][]) : Object.fromEntries(changed);
}

const sound = fc.constantFrom<unknown>(...SOUND);
const message = fc.oneof(
  sound,
  fc.tuple(sound, fc.array(fc.nat(5), { maxLength: 4 }), junk).map((args) => spoilt(...args)),
);

/** The types of a message's parts, in which a list of any length looks the same. */
function typesOf(value: unknown, path = ""): string[] {
  if (value instanceof Uint8Array)
    return [`${path} ${value.buffer.constructor.name} ${value.buffer.resizable}`];
  if (value instanceof Map || Array.isArray(value))
    return [...value.values()].flatMap((item) => typesOf(item, `${path}[]`));
  if (typeof value === "number") return [`${path} finite ${Number.isFinite(value)}`];
  if (typeof value !== "object" || !value) return value === undefined ? [] : [`${path} ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => typesOf(item, `${path}.${key}`));
}

test("sound messages pass, less any field that they should not have", () => {
  for (const sent of SOUND) expect(parseWorkerMessage({ ...sent, principal: "other" })).toEqual(sent);
  expect(parseWorkerMessage(ask({ ...http, principal: "other" }))).toEqual(ask(http));
});

test("no part of a message reaches the page with another type than its own", () => {
  const known = new Set([...SOUND, MALFORMED].flatMap((sent) => typesOf(sent)));
  fc.assert(
    fc.property(message, (sent) => {
      expect(typesOf(parseWorkerMessage(sent)).filter((type) => !known.has(type))).toEqual([]);
    }),
    seeded(2000),
  );
});

test("a list of four billion holes is refused unread", () => {
  for (const sent of [
    { ...exit, readFromSkill: sparse() },
    ask({ ...http, headers: sparse() }),
    ask({ ...http, headers: [sparse()] }),
  ])
    expect(parseWorkerMessage(sent)).toEqual(MALFORMED);
});

function start(options: RunOptions) {
  const worker = { kills: 0, booted: Promise.resolve(), send() {}, kill: () => void worker.kills++ };
  const job = { limits: { ...DEFAULT_LIMITS, outputBytes: 10 } } as Job;
  const outcome = runJob(worker, job, options);
  return { worker, outcome, say: (worker as SandboxWorker).onMessage as (message: WorkerMessage) => void };
}

test("whatever a worker says, its run ends once, within the output limit, and serves nothing afterwards", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(message, fc.constant(output))), async (messages) => {
      const { worker, outcome, say } = start({
        timeoutMs: 60_000,
        serve: async () => void late.push(worker.kills),
      });
      const late: number[] = [];
      for (const sent of [...messages, exit]) say(parseWorkerMessage(sent));
      const { stdout, stderr } = await outcome;
      expect(stdout.length + stderr.length).toBeLessThanOrEqual(10);
      expect([worker.kills, late.filter(Boolean)]).toEqual([1, []]);
    }),
    seeded(300),
  );
});

test("a stream of untimed requests does not hold off the time limit", async () => {
  const { worker, outcome, say } = start({ timeoutMs: 1, serve: (_, run) => run.untimed(Promise.resolve()) });
  // No timer can fire in this loop.
  for (let sent = 0; sent < 100_000 && worker.kills === 0; sent++) {
    say(parseWorkerMessage(ask({ kind: "program", name: "shell" })));
    for (let turn = 0; turn < 20; turn++) await undefined;
  }
  expect(worker.kills).toBe(1);
  expect((await outcome).ending).toMatchObject({ code: 124 });
});

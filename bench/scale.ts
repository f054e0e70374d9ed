/** Each operation at ten times the usual size, against the usual size. `CASE=chat` runs one subject. */
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { BrowserContext, Page } from "@playwright/test";
import { type Bench, inPage, median, openBlank, sleep, startAgent, withProfile } from "./harness.ts";

const GROWTH = 10;
const SAMPLE_MS = 250;

/** `code` sees `size`, and `n`, the number of the repeat. The median of the repeats counts. */
type Operation = [name: string, code: string, repeats?: number];

interface Subject {
  usual: number;
  label(size: number): string;
  /** Not timed. */
  prepare?: string;
  operations: Operation[];
}

/** The model answers at once and in the page, so that only Skilltab is timed. */
const HELPERS = `
  window.words = (count, seed) =>
    Array.from({ length: count }, (_, at) => "w" + ((seed * 7919 + at * at * 31) % 20011).toString(36)).join(" ");
  window.skill = (name, n) => ({
    [name + "/SKILL.md"]: "---\\nname: " + name + "\\ndescription: " + words(25, n) + "\\n---\\n" + words(400, n),
    [name + "/scripts/run.py"]: "print(" + n + ")",
  });
  window.say = async (text, options) => {
    for await (const event of agent.send(text, options)) if (event.type === "error") throw new Error(event.message);
  };
  window.check = (isRight) => { if (!isRight) throw new Error("The result is wrong."); };
  window.model = {
    specificationVersion: "v3", provider: "bench", modelId: "bench", supportedUrls: {},
    doStream: async () => ({ stream: new ReadableStream({ start(parts) {
      parts.enqueue({ type: "text-delta", id: "0", delta: words(100, 1) });
      parts.enqueue({ type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } });
      parts.close();
    } }) }),
  };`;

const open = (bench: Bench) => startAgent(bench.site, `{ storage: "scale", model }`);
const REOPEN = "reopen";
const COMMAND = `await timed("python -c 'print(1)'")`;
const SEND: Operation = ["send", `await say("What about " + words(5, n) + "?")`, 5];
const UNDO: Operation = [
  "undo a command",
  "window.change = await agent.conversations.current.undo(change)",
  5,
];
const SAVE_AND_REMOVE: Operation[] = [
  ["export", "await agent.conversations.current.export()"],
  ["backup", "await agent.storage.backup()"],
  ["remove the conversation", "await agent.conversations.remove(agent.conversations.current.id)"],
];

const SUBJECTS: Record<string, Subject> = {
  skills: {
    usual: 500,
    label: (size) => `${size.toLocaleString("en")} skills`,
    prepare: `window.files = {}; for (let n = 0; n < size; n++) Object.assign(files, skill("s" + n, n));`,
    operations: [
      ["install all", "check((await agent.skills.install(files)).installed.length === size); files = null"],
      ["index and rank", "check((await agent.skills.rank(words(3, 1))).length > 0)"],
      [REOPEN, "", 3],
      ["first command", `await timed("python s7/scripts/run.py")`],
      ["list 100 times", "for (let n = 0; n < 100; n++) check((await agent.skills.list()).length === size)"],
      ["rank 100 times", "for (let n = 0; n < 100; n++) await agent.skills.rank(words(8, n))"],
      ["exec", `await timed("python s7/scripts/run.py")`, 5],
      SEND,
      ["install one more", `await agent.skills.install(skill("more" + n, n))`, 5],
      ["remove one", `await agent.skills.remove("s" + n)`, 5],
      ["backup", "await agent.storage.backup()"],
    ],
  },
  attachment: {
    usual: 10,
    label: (size) => `A ${size} MB attachment`,
    prepare: `
      const rows = new Blob(Array.from({ length: 40_000 }, (_, n) => n + "," + words(4, n) + "\\n")).slice(0, 2 ** 20);
      window.file = new File(Array(size).fill(rows), "table.csv");`,
    operations: [
      ["send it", `await say("Sum it up.", { files: [file] }); file = null`],
      [REOPEN, "", 3],
      ["read", `check((await agent.files.read("table.csv")).length > size * 1e6)`],
      ["exec that leaves it alone", COMMAND, 5],
      [
        "exec that rewrites it",
        `
        const code = "data = open('table.csv', 'rb').read(); open('table.csv', 'wb').write(data.upper())";
        window.change = (await agent.exec("python -", { stdin: code })).changeId; check(change)`,
      ],
      UNDO,
      SEND,
      ...SAVE_AND_REMOVE,
    ],
  },
  files: {
    usual: 1000,
    label: (size) => `${size.toLocaleString("en")} files`,
    operations: [
      [
        "write a fifth, one by one",
        `for (let n = 0; n < size / 5; n++) await agent.files.write("a/" + (n % 50) + "/" + n, words(200, n))`,
      ],
      [
        "write the rest in one command",
        `
        const code = "import os\\nos.mkdir('b')\\nfor n in range(" + size * 0.8 + "): open(f'b/{n}', 'w').write(f'{n} ' * 200)";
        window.change = (await agent.exec("python -", { stdin: code })).changeId; check(change)`,
      ],
      [REOPEN, "", 3],
      ["list 100 times", "for (let n = 0; n < 100; n++) check((await agent.files.list()).length === size)"],
      ["first command", COMMAND],
      ["exec", COMMAND, 5],
      ["write one, then exec", `await agent.files.write("one", "" + n); ${COMMAND}`, 5],
      SEND,
      [UNDO[0], UNDO[1], 2],
      ...SAVE_AND_REMOVE,
    ],
  },
  chat: {
    usual: 200,
    label: (size) => `${size.toLocaleString("en")} messages`,
    operations: [
      ["send all", "for (let n = 0; n < size / 2; n++) await say(words(20, n))"],
      [REOPEN, "", 3],
      SEND,
      [
        "read the log 20 times",
        "for (let n = 0; n < 20; n++) check((await agent.conversations.current.events()).length > size)",
      ],
      ["search", `check((await agent.conversations.search(words(20, 7))).length === 1)`, 3],
      ["rewind", "await agent.conversations.current.rewind(size / 2 - n)", 3],
      ...SAVE_AND_REMOVE,
    ],
  },
};

/** The resident memory of the whole browser, in MB. */
async function residentMemory(profile: BrowserContext): Promise<() => Promise<number>> {
  const session = await profile.browser()?.newBrowserCDPSession();
  return async () => {
    const ids = (await session?.send("SystemInfo.getProcessInfo"))?.processInfo.map(({ id }) => id);
    const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(ids)]);
    return stdout.split(/\s+/).reduce((sum, kilobytes) => sum + Number(kilobytes), 0) / 1024;
  };
}

async function time(page: Page, bench: Bench, [name, code, repeats = 1]: Operation): Promise<number> {
  const times: number[] = [];
  for (let n = 0; n < repeats; n++) {
    if (name === REOPEN) await inPage(page, "await agent.dispose()");
    const body = name === REOPEN ? open(bench) : code;
    times.push(
      await inPage(
        page,
        `const n = ${n}, start = performance.now(); { ${body} } return performance.now() - start;`,
      ),
    );
  }
  // Python's start is not the next operation's cost.
  if (name === REOPEN) await sleep(1000);
  return median(times);
}

/** Each operation's time, and how far the browser's memory rose above an empty agent's. */
function measure(bench: Bench, { prepare = "", operations }: Subject, size: number) {
  return withProfile(async (profile) => {
    const page = await openBlank(profile, bench.site);
    await inPage(
      page,
      `window.size = ${size}; ${HELPERS} ${open(bench)} for (let n = 0; n < 3; n++) ${COMMAND};`,
    );
    const memory = await residentMemory(profile);
    const empty = await memory();
    await inPage(page, prepare);
    const samples: Promise<number>[] = [];
    const sampler = setInterval(() => samples.push(memory()), SAMPLE_MS);
    const times: number[] = [];
    try {
      for (const operation of operations) times.push(await time(page, bench, operation));
    } finally {
      clearInterval(sampler);
    }
    return { times, peak: Math.max(...(await Promise.all(samples))) - empty };
  });
}

export default async function scale(bench: Bench): Promise<void> {
  for (const [key, subject] of Object.entries(SUBJECTS)) {
    if (process.env.CASE && process.env.CASE !== key) continue;
    const usual = await measure(bench, subject, subject.usual);
    const large = await measure(bench, subject, subject.usual * GROWTH);
    const label = subject.label(subject.usual * GROWTH);
    // Work that is exactly linear lands on either side of ten.
    const row = { against: "a tenth of it", target: { atMost: GROWTH * 1.5 } };
    for (const [at, [name]] of subject.operations.entries()) {
      bench.report({
        ...row,
        name: `${label}: ${name}`,
        ours: large.times[at] as number,
        theirs: usual.times[at] as number,
      });
    }
    bench.report({
      ...row,
      name: `${label}: peak memory above an empty agent's`,
      ours: large.peak,
      theirs: usual.peak,
      unit: "MB",
    });
  }
}

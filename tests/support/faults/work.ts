/** The work that faults interrupt. Every action has a number, which is in all that it saves. */
import type { Page } from "@playwright/test";
import type { Agent, Conversation } from "../../../src/index.ts";
import { zip } from "../package-index.ts";
import { pack } from "../sandbox.ts";

/** Files that lie in the database itself, in a shared blob and in their own, and one for the import worker. */
export const SIZES = [10, 100_000, 400_000, 1_200_000];

export interface Action {
  kind: keyof typeof ACTIONS;
  n: number;
  /** Names its package or model, so that the action after a cut download needs that same file. */
  seed: number;
  /** Of the largest file that it saves. */
  size: number;
}

export interface Sources {
  model: object;
  /** Serves `skills/<n>/<size>.zip` and `<seed>.gguf`. */
  files: string;
}

/** A file of `size` letters. Its fact is what `readFacts` gives for it. */
const fileFact = (path: string, size: number) => `${path}: ${size} × x`;

/** One command changes four things, in two trees. */
const pythonCommand = (id: string, size: number) =>
  `python -c "import os; os.mkdir('${id}'); [open(p, 'a').write(t) for p, t in [('${id}/a', 'x'), ('${id}/b', 'x' * ${size}), ('ledger', '${id} '), ('/home/user/ledger', '${id} ')]]"`;
const shellCommand = (id: string, size: number) =>
  `mkdir ${id}; printf x > ${id}/a; head -c ${size} seed > ${id}/b; printf '${id} ' >> ledger; printf '${id} ' >> ~/ledger`;
const commandFacts = (id: string, size: number) => [
  fileFact(`${id}/a`, 1),
  fileFact(`${id}/b`, size),
  `ledger: ${id}`,
  `home: ${id}`,
];

const skillFiles = (n: number, size: number) => ({
  ...pack(`a${n}`, { data: "x" }),
  ...pack(`b${n}`, { data: "x".repeat(size) }),
});
export const skillZip = (n: number, size: number) => zip(skillFiles(n, size));
const skillFacts = ({ n, size }: Action) => [[fileFact(`skill a${n}`, 1), fileFact(`skill b${n}`, size)]];

const json = JSON.stringify;
const letters = (size: number) => `"x".repeat(${size})`;
const exec = (line: string) =>
  `const { exitCode, stderr } = await chat.exec(${json(line)}); if (exitCode !== 0) throw { code: exitCode, message: stderr };`;
const install = (source: string) =>
  `const { diagnostics } = await agent.skills.install(${source}); for (const it of diagnostics) if (it.severity === "error") throw it;`;

/**
 * `code` runs in the page and throws unless the work was acknowledged. `saves` lists what it saves, in order; each
 * group of facts must be there whole or not at all. `steps` is about how many the tripwire counts in it.
 */
export const ACTIONS = {
  write: {
    steps: 9,
    code: ({ n, size }) => `await chat.files.write("w${n}", ${letters(size)});`,
    saves: ({ n, size }) => [[fileFact(`w${n}`, size)]],
  },
  python: {
    steps: 30,
    code: ({ n, size }) => exec(pythonCommand(`c${n}`, size)),
    saves: ({ n, size }) => [commandFacts(`c${n}`, size)],
  },
  shell: {
    steps: 30,
    code: ({ n, size }) => exec(shellCommand(`c${n}`, size)),
    saves: ({ n, size }) => [commandFacts(`c${n}`, size)],
  },
  package: {
    steps: 110,
    code: ({ n, size, seed }) =>
      exec(`pip install p${seed} && ${pythonCommand(`c${n}`, size).replace("os;", `os, p${seed};`)}`),
    saves: ({ n, size }) => [commandFacts(`c${n}`, size)],
  },
  workflow: {
    steps: 55,
    code({ n, size }) {
      const steps = [shellCommand(`c${n}`, size), pythonCommand(`d${n}`, size)].map((run) => ({ run }));
      return `const { status, error } = await agent.workflows.run(${json(json({ name: "w", steps }))}, {}, { conversation: chat });
        if (status !== "ok") throw { code: status, message: JSON.stringify(error) };`;
    },
    saves: ({ n, size }) => [commandFacts(`c${n}`, size), commandFacts(`d${n}`, size)],
  },
  send: {
    steps: 60,
    code: ({ n, size }, { model }) => `
      agent.setModel(${json(model)});
      const files = { "u${n}": "x", "v${n}": ${letters(size)} };
      let failure;
      for await (const event of chat.send(${json(`#${n} run: ${pythonCommand(`c${n}`, size)}`)}, { files })) {
        if (event.type === "error" || event.isError) failure ??= { code: event.code ?? "tool", message: event.message ?? event.output };
      }
      if (failure) throw failure;`,
    saves: ({ n, size }) => [
      [fileFact(`u${n}`, 1), fileFact(`v${n}`, size)],
      [`said: #${n}`],
      commandFacts(`c${n}`, size),
      [`answered: #${n}`],
    ],
  },
  "local model": {
    steps: 150,
    // The tiny model never ends a reply, so the turn is stopped.
    code: ({ n, seed }, { files }) => `
      agent.setModel({ provider: "gguf", source: "${files}${seed}.gguf", contextTokens: 8000, gpu: false });
      let deltas = 0;
      for await (const event of chat.send("#${n}")) {
        if (event.type === "error") throw event;
        if (event.type === "text" && ++deltas === 20) break;
      }`,
    saves: ({ n }) => [[`said: #${n}`]],
  },
  install: {
    steps: 18,
    code: ({ n, size }) => install(`{ ...${json(skillFiles(n, 0))}, "b${n}/data": ${letters(size)} }`),
    saves: skillFacts,
  },
  "install by URL": {
    steps: 14,
    code: ({ n, size }, { files }) => install(`"${files}skills/${n}/${size}.zip"`),
    saves: skillFacts,
  },
  import: {
    steps: 14,
    code: () => `await agent.conversations.import(await chat.export());`,
    // `problemsOfStore` finds a copy that is not whole.
    saves: () => [],
  },
} satisfies Record<
  string,
  { steps: number; code(action: Action, sources: Sources): string; saves(action: Action): string[][] }
>;

/** Runs in the browser. All that the conversation and the library hold, as `saves` words it. */
export async function readFacts(agent: Agent, chat: Conversation): Promise<string[]> {
  const facts: string[] = [];
  const add = (name: string, bytes: Uint8Array) => {
    const text = new TextDecoder().decode(bytes);
    if (name === "ledger" || name === "home") facts.push(...text.match(/\S+/g).map((id) => `${name}: ${id}`));
    else facts.push(`${name}: ${text.length} × ${/[^x]/.test(text) ? "damaged" : "x"}`);
  };
  for (const { path } of await chat.files.list()) add(path, await chat.files.read(path));
  const principal = { kind: "conversation", id: chat.id } as const;
  for (const { path } of await agent.permissions.files(principal))
    add("home", await agent.permissions.readFile(principal, path));
  for (const { name } of await agent.skills.list())
    add(`skill ${name}`, await agent.skills.read(name, "data"));
  const events = await chat.events();
  for (const { type, text } of events) if (type === "user") facts.push(`said: ${/#\d+/.exec(text)}`);
  const replies = events.map(({ type, text }) => (type === "text" ? text : "")).join("");
  for (const [, id] of replies.matchAll(/That was (#\d+), and it is done\./g)) facts.push(`answered: ${id}`);
  return facts.sort();
}

/** Reads the database itself, for what the API would never show. */
export function problemsOfStore(page: Page, name: string): Promise<string[]> {
  return page.evaluate(async (name) => {
    const result = (request: IDBRequest) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const db = await result(indexedDB.open(`skilltab:${name}`));
    const tables = db.transaction(["records", "blobs"]);
    const [records, blobs] = await Promise.all([
      result(tables.objectStore("records").getAll()),
      result(tables.objectStore("blobs").getAllKeys()),
    ]);
    db.close();
    const keys = new Set(records.map(({ key }) => key));
    return records.flatMap(({ key, blobs: named = [] }) => {
      const [, id] = /^conversation\/([^/]+)\//.exec(key) ?? [];
      if (id && !keys.has(`conversation-info/${id}`)) return `${key} is in no listed conversation`;
      return named.every((blob) => blobs.includes(blob)) ? [] : `${key} has lost its blob`;
    });
  }, name);
}

/** A headless Chromium with a throwaway profile, driven over the DevTools pipe, which opens no port. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { abortable } from "../../core/abort.ts";
import { SkilltabError } from "../../core/errors.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const APPLICATIONS = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];
const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-sync",
  "--disable-breakpad",
  "--disable-domain-reliability",
  "--disable-client-side-phishing-detection",
  "--disable-features=Translate,OptimizationHints,MediaRouter,NetworkTimeServiceQuerying",
  "--no-pings",
  "--disable-background-timer-throttling",
  "--disable-dev-shm-usage",
  "--password-store=basic",
  "--use-mock-keychain",
];
const START_MS = 60_000;
const CLOSE_MS = 5000;
const KEPT_STDERR_CHARS = 1000;

function findBrowser(given = process.env.SKILLTAB_BROWSER): string {
  const onPath = (name: string) =>
    (process.env.PATH ?? "")
      .split(delimiter)
      .filter(Boolean)
      .map((dir) => join(dir, name));
  const found = (given ? [...onPath(given), given] : [...NAMES.flatMap(onPath), ...APPLICATIONS]).find(
    existsSync,
  );
  if (found) return found;
  const cause = given ? `There is no browser ${given}.` : "No Chromium, Chrome or Edge was found.";
  throw new SkilltabError("no-browser", `${cause} Name one with --browser or SKILLTAB_BROWSER.`);
}

interface Message {
  id?: number;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

/** Resolves with the value of an expression in the page, which must be fit for JSON. */
export type Evaluate = (expression: string) => Promise<unknown>;

export async function withPage<T>(
  { browser, url, signal }: { browser?: string; url: string; signal: AbortSignal },
  job: (evaluate: Evaluate) => Promise<T>,
): Promise<T> {
  const program = findBrowser(browser);
  const profile = await mkdtemp(join(tmpdir(), "skilltab-"));
  // Chromium refuses to start as root with its own sandbox on.
  const flags = [
    ...FLAGS,
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    `--user-data-dir=${profile}`,
    // No switch turns off these two requests to Google, so they go to our own server.
    `--gaia-url=${url}`,
    `--component-updater=url-source=${url}`,
  ];
  const child = spawn(program, [...flags, "about:blank"], {
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const [, , log, input, replies] = child.stdio as [null, null, Readable, Writable, Readable];

  const failed = new AbortController();
  const over = AbortSignal.any([signal, failed.signal]);
  let stderr = "";
  const fail = (cause: string) =>
    failed.abort(new SkilltabError("browser-failed", `${cause}\n${stderr}`.trim()));
  log.on("data", (chunk) => (stderr = (stderr + chunk).slice(-KEPT_STDERR_CHARS)));
  const ended = new Promise((done) => child.on("exit", done).on("error", done));
  void ended.then((cause) => fail(`${program} ended early (${cause ?? child.signalCode}).`));
  // The pipe breaks when the browser ends, which is reported above.
  for (const pipe of [input, replies]) pipe.on("error", () => {});

  const waiting = new Map<unknown, (message: Message) => void>();
  const next = (key: unknown) => abortable(new Promise<Message>((done) => waiting.set(key, done)), over);
  let partial = "";
  replies.setEncoding("utf8").on("data", (chunk: string) => {
    for (const [at, piece] of chunk.split("\0").entries()) {
      if (at > 0) {
        const message: Message = JSON.parse(partial);
        if (message.method === "Inspector.targetCrashed") fail("The browser's page crashed.");
        waiting.get(message.id ?? message.method)?.(message);
        waiting.delete(message.id);
        partial = "";
      }
      partial += piece;
    }
  });
  let lastId = 0;
  const post = (method: string, params: object, sessionId?: string) =>
    input.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  const send = async <Result>(...call: Parameters<typeof post>) => {
    post(...call);
    const { result, error } = await next(lastId);
    if (error) throw new SkilltabError("browser-failed", `The browser failed: ${error.message}`);
    return result as Result;
  };

  const slow = setTimeout(() => fail(`${program} did not start within ${START_MS / 1000} s.`), START_MS);
  try {
    const target = await send<object>("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await send<{ sessionId: string }>("Target.attachToTarget", {
      ...target,
      flatten: true,
    });
    await send("Page.navigate", { url }, sessionId);
    clearTimeout(slow);
    return await job(async (expression) => {
      const { result, exceptionDetails } = await send<{
        result: { value?: unknown; description?: string };
        exceptionDetails?: object;
      }>("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true }, sessionId);
      if (!exceptionDetails) return result.value;
      throw new SkilltabError("failed", (result.description ?? "").replace(/^\w*Error: |\n +at .*/g, ""));
    });
  } finally {
    clearTimeout(slow);
    post("Browser.close", {});
    const stuck = setTimeout(() => child.kill("SIGKILL"), CLOSE_MS);
    await ended;
    clearTimeout(stuck);
    for (const pipe of [log, input, replies]) pipe.destroy();
    await rm(profile, { recursive: true, force: true, maxRetries: 10 });
  }
}

import { serveCanary } from "./support/canary.ts";
import { expect, openLibrary, test } from "./support/fixtures.ts";
import { pack, startAgent, viaJavaScript } from "./support/sandbox.ts";

const KEY = "sk-the-page's-key";

/** Every way we know for a worker to reach a server or the page's data. Gives what it could read. */
const probes = (canary: string) => `
  const settle = (attempt) => Promise.race([(async () => attempt())(), new Promise((r) => setTimeout(r, 3000))]).catch(() => {});
  const event = (target, ...names) => new Promise((r) => names.forEach((name) => target.addEventListener(name, r)));
  const request = (r) => new Promise((ok, fail) => { r.onsuccess = () => ok(r.result); r.onerror = fail; });
  const nested = "fetch('${canary}/nested').finally(() => postMessage(0))";
  await Promise.all([
    () => fetch("${canary}/fetch", { credentials: "include", mode: "no-cors" }),
    () => { const x = new XMLHttpRequest(); x.open("GET", "${canary}/xhr", false); x.send(); },
    () => event(new WebSocket("${canary.replace("http", "ws")}/socket"), "error", "close"),
    () => { const source = new EventSource("${canary}/events"); return event(source, "error").then(() => source.close()); },
    () => import("${canary}/import"),
    () => importScripts("${canary}/import-scripts"),
    () => new FontFace("f", "url(${canary}/font)").load(),
    () => event(new Worker(URL.createObjectURL(new Blob([nested], { type: "text/javascript" }))), "message", "error"),
    () => new BroadcastChannel("page").postMessage("hello"),
  ].map(settle));
  const found = await Promise.all([
    async () => request((await request(indexedDB.open("secrets"))).transaction("s").objectStore("s").get("key")),
    async () => (await caches.match("https://key.invalid/")).text(),
    async () => (await (await (await navigator.storage.getDirectory()).getFileHandle("key")).getFile()).text(),
  ].map(settle));
  return found.map((value) => value ?? null);`;

async function hideKey(page) {
  await page.evaluate(async (key) => {
    const opening = indexedDB.open("secrets");
    opening.onupgradeneeded = () => opening.result.createObjectStore("s").put(key, "key");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    await (await caches.open("secrets")).put("https://key.invalid/", new Response(key));
    const file = await (await navigator.storage.getDirectory()).getFileHandle("key", { create: true });
    await new Blob([key]).stream().pipeTo(await file.createWritable());
    window.heard = [];
    window.channel = new BroadcastChannel("page");
    window.channel.onmessage = ({ data }) => window.heard.push(data);
  }, KEY);
}

test("the probes do reach the server and the page's storage from a plain worker @firefox", async ({
  library: page,
}) => {
  const canary = await serveCanary();
  await hideKey(page);
  const found = await page.evaluate((body) => {
    const source = `(async () => { ${body} })().then(postMessage)`;
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  }, probes(canary.origin));
  expect(found).toEqual([KEY, KEY, KEY]);
  expect(canary.paths()).toEqual([
    "/events",
    "/fetch",
    "/font",
    "/import",
    "/import-scripts",
    "/nested",
    "/socket",
    "/xhr",
  ]);
  expect(await page.evaluate(() => window.heard)).toEqual(["hello"]);
  canary.close();
});

for (const frame of ["srcdoc", "src"]) {
  test(`a script in a ${frame} frame reaches neither the network nor the page @firefox`, async ({
    library: page,
  }) => {
    const canary = await serveCanary();
    await hideKey(page);
    const model = { provider: "openai-compatible", baseURL: canary.origin, model: "m", apiKey: KEY };
    const { python } = await startAgent(page, { sandbox: { frame }, model });
    expect(await page.evaluate(() => document.querySelector("iframe").hasAttribute("srcdoc"))).toBe(
      frame === "srcdoc",
    );

    const probed = await python(viaJavaScript(probes(canary.origin)));
    expect(probed).toMatchObject({ exitCode: 0, stdout: "[null,null,null]\n" });
    const port = new URL(canary.origin).port;
    const socket = await python(
      `import socket\ns = socket.create_connection(("127.0.0.1", ${port}), 2)\ns.send(b"GET /raw")\nprint(s.recv(1))`,
    );
    expect(socket.exitCode).not.toBe(0);
    const seen = await python("import js, os\nprint(js.origin, os.environ)");
    expect(seen.stdout).toMatch(/^null environ/);
    expect(seen.stdout).not.toContain(KEY);

    expect(canary.paths()).toEqual([]);
    expect(await page.evaluate(() => window.heard)).toEqual([]);
    canary.close();
  });
}

test("a page whose CSP forbids the srcdoc frame gets the src one @firefox", async ({ page, site }) => {
  await openLibrary(page, site, `?csp=${encodeURIComponent("default-src 'self' 'unsafe-eval'")}`);
  const { python } = await startAgent(page);
  expect((await python("import js; print(js.origin)")).stdout).toBe("null\n");
  expect(
    await page.evaluate(() =>
      [...document.querySelectorAll("iframe")].map((frame) => frame.hasAttribute("src")),
    ),
  ).toEqual([true]);
});

test("the frame's page does nothing when it is embedded without the sandbox attribute", async ({
  library: page,
}) => {
  const { python } = await startAgent(page, { sandbox: { frame: "src" } });
  await python("1");
  const answers = await page.evaluate(async () => {
    const greet = async (sandboxed) => {
      const frame = Object.assign(document.createElement("iframe"), {
        src: document.querySelector("iframe").src,
      });
      if (sandboxed) frame.sandbox = "allow-scripts";
      await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
      const { port1, port2 } = new MessageChannel();
      frame.contentWindow.postMessage("skilltab", "*", [port2]);
      return {
        answer: new Promise((resolve) =>
          Object.assign(port1, { onmessage: ({ data }) => resolve(data.type) }),
        ),
      };
    };
    const bare = await greet(false);
    const proper = await (await greet(true)).answer;
    return [
      proper,
      await Promise.race([bare.answer, new Promise((resolve) => setTimeout(resolve, 500, "silent"))]),
    ];
  });
  expect(answers).toEqual(["hello", "silent"]);
});

test("no command sees another's interpreter or worker @firefox @cold", async ({ library: page }) => {
  const { python } = await startAgent(page);
  const look = `
import builtins, js, json, os, random
print(hasattr(builtins, "mark"), hasattr(js, "mark"), hasattr(json, "mark"), "MARK" in os.environ, os.path.exists("/lib/mark"))
builtins.mark = js.mark = json.mark = os.environ["MARK"] = "1"
open("/lib/mark", "w").close()
js.URL.revokeObjectURL(js.location.href)
print(random.random())`;
  const runs = [];
  for (let run = 0; run < 4; run++) runs.push((await python(look)).stdout.split("\n"));
  expect(runs.map(([state]) => state)).toEqual(Array(4).fill("False False False False False"));
  expect(new Set(runs.map(([, random]) => random)).size).toBe(4);
});

test("forged messages change nothing outside the command's own folders @firefox", async ({
  library: page,
}) => {
  const { python, paths, write } = await startAgent(page, {
    skills: [pack("victim", { "run.py": "print('real')" })],
  });
  await write("kept.txt", "kept");
  const forge = (message: string) =>
    python(
      `${viaJavaScript(`
      const post = MessagePort.prototype.postMessage;
      MessagePort.prototype.postMessage = function (sent) { post.call(this, sent?.type === "exit" ? ${message} : sent); };`)}`,
    );
  const exit = (path: string) =>
    `{ type: "exit", code: 0, readFromSkill: [], changes: new Map([[${JSON.stringify(path)}, { kind: "file", data: new Uint8Array(1), mtime: 0, executable: false }]]) }`;

  for (const path of [
    "/workspace/../skills/victim/run.py",
    "/etc/passwd",
    "/workspace",
    "workspace/x",
    "/workspace/kept.txt/x",
    "/workspace/..\\..\\x",
  ]) {
    expect(await forge(exit(path))).toMatchObject({
      exitCode: 137,
      stderr: expect.stringContaining("cannot be kept"),
    });
  }
  for (const message of [
    "null",
    '{ type: "exit", code: "0" }',
    '{ type: "request", id: 1, request: { kind: "constructor" } }',
    "{ ...sent, readFromSkill: new Array(2 ** 32 - 1) }",
  ]) {
    expect((await forge(message)).stderr).toContain("malformed message");
  }
  expect((await forge('{ type: "snapshot", snapshot: new ArrayBuffer(8) }')).stderr).toContain("out of turn");
  const again = await forge('{ type: "missing", path: "/skills/victim/run.py" }');
  expect(again.stderr).toContain("could not be downloaded");
  expect((await forge(exit("/workspace/allowed"))).changed).toEqual(["allowed"]);
  expect(await paths()).toEqual(["allowed", "kept.txt"]);
});

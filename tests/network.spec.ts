import { serveCanary } from "./support/canary.ts";
import { expect, test } from "./support/fixtures.ts";
import { pack, startAgent } from "./support/sandbox.ts";

const CORS = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
const GET = `
import sys, urllib.request
for url in sys.argv[1:]:
    url, _, body = url.partition("#")
    try:
        print(urllib.request.urlopen(url, body.encode() or None).read().decode())
    except OSError as error:
        print(error)`;
const skills = [pack("alpha", { "get.py": GET }), pack("beta", { "get.py": GET })];

test("a request needs a grant for its principal and origin, and carries no cookies @firefox", async ({
  library: page,
}) => {
  const [api, other] = [await serveCanary(), await serveCanary()];
  // Cookies ignore ports, so a plain request from the page would carry this one.
  await page.evaluate("document.cookie = 'login=secret; path=/'");
  const { exec, asked } = await startAgent(page, { skills });
  const answer = (answer: string) => page.evaluate(`window.answer = "${answer}"`);
  const get = async (skill: string, ...urls: string[]) =>
    (await exec(`python get.py ${urls.join(" ")}`, { skill })).stdout;

  expect(await get("alpha", `${api.origin}/denied`)).toContain("was not allowed");
  await answer("once");
  expect(await get("alpha", `${api.origin}/a`, `${api.origin}/b`)).toBe("1\n1\n");
  await answer("always");
  await get("alpha", `${api.origin}/c`);
  await answer("deny");
  expect(await get("alpha", `${api.origin}/d`)).toBe("1\n");
  await get("alpha", `${other.origin}/e`);
  await get("beta", `${api.origin}/f`);
  await exec(`python get.py ${api.origin}/g | cat`, { skill: "alpha" });
  await exec(`curl ${api.origin}/h`);

  expect([api.paths(), other.paths()]).toEqual([["/a", "/b", "/c", "/d"], []]);
  expect(api.requests.flatMap(({ headers }) => headers.cookie ?? headers.referer ?? [])).toEqual([]);
  expect((await asked()).map(({ principal, target }) => [principal.name ?? principal.kind, target])).toEqual([
    ...Array(3).fill(["alpha", api.origin]),
    ["alpha", other.origin],
    ["beta", api.origin],
    ...Array(2).fill(["conversation", api.origin]),
  ]);
  api.close();
  other.close();
});

test("a redirect is followed within the granted origin only @firefox", async ({ library: page }) => {
  const outside = await serveCanary();
  const api = await serveCanary(({ url }, response) => {
    const location = { "/near": "/here", "/far": `${outside.origin}/leak`, "/twice": "/far" }[url];
    response.writeHead(location ? 307 : 200, { ...CORS, ...(location && { location }) }).end("here");
  });
  const { exec } = await startAgent(page, { skills }, "once");
  const { stdout } = await exec(
    `python alpha/get.py ${["near", "far", "twice", "far#data"].map((path) => `'${api.origin}/${path}'`).join(" ")}`,
  );
  expect(stdout.trim().split("\n")).toEqual([
    "here",
    ...Array(3).fill(expect.stringContaining("redirected the request")),
  ]);
  expect(outside.requests).toEqual([]);
  api.close();
  outside.close();
});

test("CORS, an unreachable host, a cut reply and a huge one each say so @firefox", async ({
  library: page,
}) => {
  const api = await serveCanary(({ url }, response) => {
    if (url === "/huge") response.writeHead(200, CORS).end(Buffer.alloc(3000));
    else if (url === "/cut")
      response
        .writeHead(200, { ...CORS, "content-length": 900, "content-type": "text/csv" })
        .write("half", () => setTimeout(() => response.destroy(), 200));
    else response.end("no CORS here");
  });
  const gone = await serveCanary();
  gone.close();
  const { exec } = await startAgent(page, { skills, limits: { responseBytes: 1024 } }, "once");
  const { stdout } = await exec(
    `python alpha/get.py ${api.origin}/plain ${gone.origin} ${api.origin}/cut ${api.origin}/huge`,
  );
  expect(stdout.trim().split("\n")).toEqual(
    ["(CORS)", "could not be reached", "cut short", "limit of 1 kB"].map(expect.stringContaining),
  );
  api.close();
});

test("the user's relay serves sites without CORS, and a POST is sent once", async ({ library: page }) => {
  const closed = await serveCanary((_, response) => response.end("no CORS here"));
  const open = await serveCanary();
  const relay = await serveCanary(({ method, url }, response) =>
    response.writeHead(200, CORS).end(`${method} ${decodeURIComponent(url)}`),
  );
  const { exec } = await startAgent(
    page,
    { skills, sandbox: { relay: `${relay.origin}/?to={url}` } },
    "once",
  );
  const { stdout } = await exec(
    `python alpha/get.py '${closed.origin}/a?b=1' '${closed.origin}/c#data' ${open.origin}`,
  );
  expect(stdout).toBe(`GET /?to=${closed.origin}/a?b=1\nPOST /?to=${closed.origin}/c\n1\n`);
  expect(closed.requests.filter(({ method }) => method === "POST")).toEqual([]);
  for (const server of [closed, open, relay]) server.close();
});

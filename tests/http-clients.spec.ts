import { buffer } from "node:stream/consumers";
import { test as base, expect } from "./support/fixtures.ts";
import { realWheels, servePackages } from "./support/package-index.ts";
import { startAgent } from "./support/sandbox.ts";
import { listen } from "./support/site.ts";

const LOCKED = {
  requests: { depends: ["urllib3", "idna", "certifi", "charset-normalizer"] },
  httpx: { depends: ["idna"] },
  ...Object.fromEntries(["urllib3", "idna", "certifi", "charset-normalizer"].map((name) => [name, {}])),
};

const test = base.extend({
  /** Echoes a request in one line. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  api: async ({}, use) => {
    const api = await listen(async (request, response) => {
      const { url = "", method, headers } = request;
      if (url === "/slow") return;
      if (url !== "/closed") {
        response.setHeader("access-control-allow-origin", "*");
        response.setHeader("access-control-allow-headers", "authorization, content-type");
        response.setHeader("access-control-allow-methods", "*");
      }
      response.statusCode = url === "/missing" ? 404 : 200;
      response.end(
        [method, url, headers.authorization, String(await buffer(request))].filter(Boolean).join(" "),
      );
    });
    await use(api);
    await api.close();
  },
});

test("Python's clients go through the page, and fail with their own exceptions @firefox", async ({
  library,
  api,
}) => {
  const index = await servePackages(await realWheels(), LOCKED);
  const { python, asked } = await startAgent(library, { sandbox: index.settings }, "once");
  const { stdout, stderr } = await python(`
import asyncio, http.client, urllib.error, urllib.request as urllib_, httpx, requests
from concurrent.futures import ThreadPoolExecutor
U = "${api.url}"
print(urllib_.urlopen(urllib_.Request(U + "a?b=1", "é".encode(), {"Authorization": "key"})).read().decode())
connection = http.client.HTTPConnection(U[7:-1])
for path in "/1", "/2":
    connection.request("PUT", path, iter([b"a0\\r\\n", b"b"])); print(connection.getresponse().read())
with requests.Session() as session:
    print(session.post(U, json={"a": 1}).text, session.get(U + "missing").status_code)
print(*ThreadPoolExecutor().map(lambda path: requests.get(U + path).text, "xy"))
print(httpx.patch(U, content="z").text)
async def both():
    async with httpx.AsyncClient() as client:
        print(*[reply.text for reply in await asyncio.gather(client.get(U + "p"), client.get(U + "q"))])
asyncio.run(both())
for get in urllib_.urlopen, requests.get, httpx.get:
    for url, timeout in (U + "closed", 30), (U.replace("http", "https"), 30), (U + "slow", 0.2):
        try: get(url, timeout=timeout)
        except Exception as error: print(type(error).__name__, *[w for w in ("CORS", "reached") if w in str(error)])`);
  await index.close();
  expect(stdout.trim().split("\n"), stderr).toEqual([
    "POST /a?b=1 key é",
    String.raw`b'PUT /1 a0\r\nb'`,
    String.raw`b'PUT /2 a0\r\nb'`,
    'POST / {"a": 1} 404',
    "GET /x GET /y",
    "PATCH / z",
    "GET /p GET /q",
    ...["URLError CORS", "URLError reached", "TimeoutError"],
    ...["ConnectionError CORS", "ConnectionError reached", "ReadTimeout"],
    ...["ConnectError CORS", "ConnectError reached", "ReadTimeout"],
  ]);
  const origin = api.url.slice(0, -1);
  expect((await asked()).map(({ target }) => target)).toEqual([origin, origin.replace("http", "https")]);
});

test("curl and wget go through the page, and send nothing without a grant", async ({ library, api }) => {
  const { exec, write, read } = await startAgent(library, {}, "deny");
  const run = async (line: string) => {
    const { exitCode, stdout, stderr } = await exec(line.replaceAll("U/", api.url));
    return `${exitCode} ${stdout}${stderr}`.trim();
  };
  expect(await run("curl -s U/")).toMatch(/^7 skilltab: curl: Network access to .* was not allowed/);
  await library.evaluate("answer = 'always'");
  await write("in.txt", "a b\n");
  expect(await run("curl -fsSL -u a:b -d x=1 -d @in.txt U/p")).toBe("0 POST /p Basic YTpi x=1&a b");
  expect(await run("curl -G --data-urlencode 'q=a&b' U/")).toBe("0 GET /?q=a%26b");
  expect(await run("echo 1 | curl -X PUT -H 'Authorization: k' --json @- U/ | tr a-z A-Z")).toBe(
    "0 PUT / K 1",
  );
  expect(await run("curl -F f=@in.txt U/")).toMatch(/filename="in.txt".*a b/s);
  expect(await run("curl -o /dev/null -w '%{http_code}\\n' U/missing")).toBe("0 404");
  expect(await run("curl -f U/missing")).toBe("22 curl: (22) The requested URL returned error: 404");
  expect(await run("curl -m 0.2 U/slow")).toMatch(/^28 .*timed out/);
  expect(await run("curl U/closed")).toMatch(/^7 .*CORS/);
  expect(await run("curl file:///skills")).toMatch(/^3 .*not an http or https URL/);
  expect(await run("curl --create-dirs -o out/a U/a && wget -q U/b.txt && wget -qO- U/c")).toBe("0 GET /c");
  expect([await read("out/a"), await read("b.txt")]).toEqual(["GET /a", "GET /b.txt"]);
});

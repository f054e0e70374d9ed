/**
 * The client for @modelcontextprotocol/conformance, which passes a server's URL. It runs the library's MCP code in
 * Node, and signs in whenever that reports `mcp-auth`, as a user would. See docs/mcp.md.
 */
import { DEFAULT_LIMITS } from "../../src/core/limits.ts";
import { givenEndpoints, McpServers } from "../../src/runtime/mcp.ts";
import { Grants } from "../../src/sandbox/grants.ts";
import { SkillLibrary } from "../../src/skills/library.ts";
import { MemoryStore } from "../../src/storage/memory-store.ts";

const MOST_SIGN_INS = 3;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const oauth = {
  clientId: context.client_id,
  clientSecret: context.client_secret,
  // This scenario only compares the address. Another would try to fetch it.
  clientMetadataUrl:
    process.env.MCP_CONFORMANCE_SCENARIO === "auth/basic-cimd"
      ? "https://conformance-test.local/client-metadata.json"
      : undefined,
  redirectUrl: "http://127.0.0.1/oauth-callback.html",
  authorize: async (url: URL) => (await fetch(url, { redirect: "manual" })).headers.get("location") ?? "",
};
const life = new AbortController();
const { signal } = life;
const store = new MemoryStore();
const limits = DEFAULT_LIMITS;
const mcp = await McpServers.open(
  givenEndpoints([{ name: "suite", url: process.argv.at(-1) ?? "", oauth }]),
  {
    store,
    limits,
    grants: new Grants(store, undefined),
    library: await SkillLibrary.open({ store, limits }),
    lifetime: signal,
  },
);

async function work(): Promise<void> {
  for (const tool of await mcp.callable(signal, "suite__")) {
    console.log(
      (await tool.execute(tool.name.endsWith("add_numbers") ? { a: 2, b: 3 } : {}, { signal })).text,
    );
  }
}

try {
  for (let signIns = 0; ; signIns++) {
    const failure = await work().catch((error) => error);
    if (!failure) break;
    if (failure.code !== "mcp-auth" || signIns === MOST_SIGN_INS) throw failure;
    await mcp.signIn("suite");
  }
} finally {
  life.abort();
}

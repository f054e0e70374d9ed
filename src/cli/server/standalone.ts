#!/usr/bin/env node
/** A packed site's `serve.mjs`: serves the folder that it lies in. */
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { listen, parsePort, servePackedSite } from "./http.ts";

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { port: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) return console.log("Usage: node serve.mjs [--port <number>]");
  const folder = fileURLToPath(new URL(/* @vite-ignore */ ".", import.meta.url));
  const { url } = await listen(servePackedSite(folder), parsePort(values.port));
  console.log(`Open ${url} in a browser. Ctrl+C stops the server.`);
}

main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});

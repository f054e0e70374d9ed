import { once } from "node:events";
import { defineCommand, EXIT, usageError } from "../command.ts";
import type { Output } from "../output.ts";
import { DEFAULT_PORT, type Handler, listen, parsePort, servePackedSite } from "../server/http.ts";
import { serveApp, serveLive } from "../server/live.ts";
import { isPackedSite } from "../site/folder.ts";
import type { SiteSkills } from "../site/skills.ts";

function report({ index, diagnostics }: SiteSkills, output: Output): void {
  const skills = index.skills.map(({ name }) => name);
  output.diagnostics(diagnostics);
  const text =
    skills.length > 0 ? `Skills: ${skills.join(", ")}` : "No skills yet: add a folder with a SKILL.md.";
  output.result({ event: "skills", skills, diagnostics }, text);
}

async function handlerFor(sources: string[], output: Output, signal: AbortSignal): Promise<Handler> {
  if (sources.length === 0) return serveApp();
  const packed = sources.find(isPackedSite);
  if (packed && sources.length > 1) throw usageError(`${packed} is a packed site, which is served alone.`);
  if (packed) return servePackedSite(packed);
  const listeners = {
    onLoad: (skills: SiteSkills) => report(skills, output),
    onError: (message: string) => output.error("skills-unreadable", `${message} The last good skills stay.`),
  };
  return serveLive(sources, listeners, signal);
}

export default defineCommand({
  help: `Usage: skilltab serve [skills...] [--port <number>]

Serves the app on 127.0.0.1 until Ctrl+C.

  skills       Folders or archives of skills. Open tabs follow every change to them.
               A folder that skilltab pack wrote is served as it is.
               With none, the app has its starter skills.
  -p, --port   ${DEFAULT_PORT} by default; 0 takes any free port. A browser keeps its data by port.
  --json       Print one line of JSON for each event`,
  options: { port: { type: "string", short: "p" } },
  async run({ args, options, output, signal }) {
    const port = parsePort(options.port);
    const { url, close } = await listen(await handlerFor(args, output, signal), port);
    output.result({ event: "listening", url }, `Open ${url} in a browser. Ctrl+C stops the server.`);
    if (!signal.aborted) await once(signal, "abort");
    close();
    return EXIT.ok;
  },
});

import { EventEmitter } from "node:events";
import { tinyGguf } from "../gguf/tiny.ts";
import { type Reply, serveModel } from "../model-server.ts";
import { servePackages, wheel } from "../package-index.ts";
import { listen, type Served } from "../site.ts";
import { serveCutter } from "./cutter.ts";
import { skillZip } from "./work.ts";

/** Runs the command in the latest request, and then says so. */
const reply: Reply = ({ messages }) => {
  const at = messages.findLastIndex(({ role, text }) => role === "user" && text?.includes(" run: "));
  const [, id, command] = [...messages[at].text.matchAll(/(#\d+) run: (.*)/g)].at(-1);
  if (messages.slice(at).some(({ role }) => role === "tool")) return `That was ${id}, and it is done.`;
  return { toolCalls: [{ name: "bash", input: { command } }] };
};

export async function serveAll(site: Served, runs: number) {
  const model = await serveModel("openai", Array(runs * 10).fill(reply));
  const packages = await servePackages(Array.from({ length: runs }, (_, n) => wheel(`p${n}`, "1.0")));
  const gguf = tinyGguf();
  const halts = new EventEmitter();
  const files = await listen(({ url }, response) => {
    if (url === "/halt") return void halts.emit("halt");
    const [, n, size] = /^\/skills\/(\d+)\/(\d+)/.exec(url) ?? [];
    const body = n ? skillZip(Number(n), Number(size)) : gguf;
    response.writeHead(200, { "access-control-allow-origin": "*", "content-length": body.length }).end(body);
  });
  const cutters = {
    site: await serveCutter(site.url),
    model: await serveCutter(model.config.baseURL),
    packages: await serveCutter(packages.url),
    files: await serveCutter(files.url),
  };
  return {
    cutters,
    halts,
    haltUrl: `${files.url}halt`,
    sources: { model: { ...model.config, baseURL: cutters.model.url }, files: cutters.files.url },
    sandbox: JSON.stringify(packages.settings).replaceAll(packages.url, cutters.packages.url),
    close: () => Promise.all([model, packages, files, ...Object.values(cutters)].map((it) => it.close())),
  };
}
export type Servers = Awaited<ReturnType<typeof serveAll>>;

/** The app, with skills that are read again when they change. */
import { readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RETIRE } from "../../app/offline/release.ts";
import { messageOf } from "../../core/errors.ts";
import { APP_DIR } from "../command.ts";
import { hashOf, PAGE, SERVICE_WORKER, TOOLING, withConfig } from "../site/seal.ts";
import { fingerprint, hostedFiles, readSkills, type SiteSkills } from "../site/skills.ts";
import { type Handler, refuse, sendBytes, serveFolder } from "./http.ts";

const CHANGES = "skill-changes";
const POLL_MS = 300;
/** A large folder is looked at less often, so that watching takes at most this share of the time. */
const POLL_SHARE = 0.1;

/**
 * A site that was served on this port before would hide these skills, so its pages are told to drop their worker.
 * Taking over is not enough: Chromium may keep a new worker waiting while a page is still fetching.
 */
const RETIRING_WORKER = `oninstall = (event) => event.waitUntil(
  clients.matchAll({ includeUncontrolled: true }).then((pages) => pages.forEach((page) => page.postMessage("${RETIRE}"))),
);`;

export function serveApp(): Handler {
  return serveFolder(APP_DIR, (path) => !TOOLING.test(path));
}

interface Listeners {
  onLoad(skills: SiteSkills): void;
  onError(message: string): void;
}

/**
 * Polls, since `fs.watch` misses changes on shared and network folders, and after an editor's save by renaming.
 * Skills are served from memory, so only what the index lists can be asked for.
 */
export async function serveLive(
  sources: string[],
  listeners: Listeners,
  signal: AbortSignal,
): Promise<Handler> {
  let stamp = await fingerprint(sources);
  let files = new Map<string, string | Uint8Array>();
  let version = "";
  const pages = new Set<ServerResponse>();
  const announce = (page: ServerResponse) => page.write(`data: ${version}\n\n`);
  const load = async () => {
    const skills = await readSkills(sources);
    files = hostedFiles(skills);
    version = hashOf(JSON.stringify(skills.index));
    listeners.onLoad(skills);
    pages.forEach(announce);
  };
  await load();

  const watch = async () => {
    for (let pause = POLL_MS; await sleep(pause, true, { signal, ref: false }).catch(() => false); ) {
      const start = performance.now();
      const next = await fingerprint(sources).catch(messageOf);
      pause = Math.max(POLL_MS, (performance.now() - start) / POLL_SHARE);
      if (next !== stamp) await load().catch((error) => listeners.onError(messageOf(error)));
      stamp = next;
    }
  };
  void watch();

  const app = serveApp();
  return async (path, request, response) => {
    if (path === CHANGES) {
      announce(response.writeHead(200, { "content-type": "text/event-stream" }));
      pages.add(response.on("close", () => pages.delete(response)));
    } else if (path === PAGE) {
      const html = await readFile(join(APP_DIR, PAGE), "utf8");
      sendBytes(path, withConfig(html, { changes: `${CHANGES}?${version}` }), response);
    } else if (path === SERVICE_WORKER) sendBytes(path, RETIRING_WORKER, response);
    else if (!path.startsWith("skills/")) await app(path, request, response);
    else if (files.has(path)) sendBytes(path, files.get(path) ?? "", response);
    else refuse(response, 404, "Not found.");
  };
}

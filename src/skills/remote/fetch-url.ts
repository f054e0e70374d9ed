import { Refusal } from "../../files/archives/refusal.ts";
import { nameOf } from "../../files/paths.ts";
import { displayUrl } from "../download.ts";
import { readGitHub } from "./github.ts";
import { readIndex } from "./index-file.ts";
import { fetchPublic, type Job, type Listed } from "./listed.ts";

const WELL_KNOWN = "/.well-known/agent-skills/index.json";

/** A site's address, or that of its well-known folder, means its index. */
function withIndex(url: URL): URL {
  if (url.pathname === "/" && !url.search) return new URL(WELL_KNOWN, url);
  return /\/\.well-known\/[\w-]+\/?$/.test(url.pathname)
    ? new URL(url.pathname.replace(/\/?$/, "/index.json"), url)
    : url;
}

/** The packs at an address: an archive, a SKILL.md, a GitHub repository or folder, or an index of several. */
export async function fetchUrl(given: URL, job: Job): Promise<Listed[]> {
  if (!/^(https?|blob|data):$/.test(given.protocol)) {
    throw new Refusal(
      "bad-source",
      `A skill cannot be fetched from ${displayUrl(given)}. Use an http or https address.`,
    );
  }
  if (
    /^(www\.)?github\.com$/.test(given.host) &&
    /^\/[^/]+\/[^/]+(\/?$|\/(tree|blob)\/)/.test(given.pathname)
  ) {
    return [await readGitHub(given, job)];
  }
  const isWeb = given.protocol.startsWith("http");
  const url = isWeb ? withIndex(given) : given;
  const content = await fetchPublic(url, job);
  const isJson =
    (await content.slice(0, 64).text()).trimStart().startsWith("{") || /\.json$/i.test(nameOf(url.pathname));
  return isWeb && isJson ? readIndex(content, url, job) : [{ url, content, diagnostics: [] }];
}

/** The library in a headless browser, with the named skills installed. */

import { SkilltabError } from "../../core/errors.ts";
import type { ApprovalRequest } from "../../core/exec.ts";
import type { Diagnostic } from "../../core/skill.ts";
import type * as Library from "../../index.ts";
import { SNAPSHOT_CACHE } from "../../sandbox/layout.ts";
import { usageError } from "../command.ts";
import type { Output } from "../output.ts";
import { listen, sendBytes } from "../server/http.ts";
import { serveApp } from "../server/live.ts";
import { readSkills, tarOf } from "../site/skills.ts";
import { withPage } from "./browser.ts";
import { newInPage, readSnapshot, restoreInPage, type Snapshot, writeSnapshot } from "./snapshot.ts";

export const SESSION_OPTIONS = {
  skill: { type: "string" },
  allow: { type: "string", multiple: true },
  env: { type: "string", multiple: true },
  "index-url": { type: "string" },
  "pyodide-url": { type: "string" },
  registry: { type: "string" },
  browser: { type: "string" },
} as const;

export const SESSION_HELP = `  --skill <name>      One skill, where the folder has several
  --allow <what>      A package's name, "packages" for all of them, or an origin such as https://api.example.com.
                      Whatever needs approval and is not named here is denied.
  --env <NAME>        Give the skill this environment variable, as a secret
  --index-url <url>   A Python index in place of PyPI; --registry <url> is the same for npm
  --pyodide-url <url> The folder of Pyodide's packages, in place of its CDN
  --browser <path>    By default SKILLTAB_BROWSER, else the Chromium, Chrome or Edge that is installed`;

interface Setup {
  sources: string[];
  options: Partial<
    Record<"skill" | "index-url" | "pyodide-url" | "registry" | "browser", string> &
      Record<"allow" | "env", string[]>
  >;
  model?: Library.ModelConfig;
  output: Output;
  signal: AbortSignal;
}

export interface Session {
  /** The names of the skills that were asked for. */
  skills: string[];
  diagnostics: Diagnostic[];
  /** Gives an address at which the page can fetch these bytes. */
  share(bytes: Uint8Array): string;
  /** `job` runs in the page, so it can use nothing but its arguments. They and its result travel as JSON. */
  call<Given, Result>(
    job: (agent: Library.Agent, given: Given) => Promise<Result>,
    given: Given,
  ): Promise<Result>;
}

interface PageState {
  agent: Library.Agent;
  denied: ApprovalRequest[];
}

async function startInPage(
  library: typeof Library,
  options: Library.AgentOptions,
  allowed: string[],
): Promise<PageState> {
  const denied: ApprovalRequest[] = [];
  const agent = await library.createAgent({
    ...options,
    approve(request) {
      if (allowed.includes(request.target) || (request.kind === "package" && allowed.includes("packages")))
        return "once";
      denied.push(request);
      return "deny";
    },
  });
  const failure = await agent.ready;
  if (failure) throw failure;
  return { agent, denied };
}

function secretsOf(names: string[]): Record<string, string> {
  const unset = names.find((name) => process.env[name] === undefined);
  if (unset)
    throw usageError(`--env takes the name of a variable that is set, which ${unset.split("=")[0]} is not.`);
  return Object.fromEntries(names.map((name) => [name, process.env[name] ?? ""]));
}

export async function withSession<T>(setup: Setup, job: (session: Session) => Promise<T>): Promise<T> {
  const { sources, options, model, output, signal } = setup;
  const secrets = secretsOf(options.env ?? []);
  const { index, files, diagnostics } = await readSkills(sources);
  output.diagnostics(diagnostics);
  const [first] = index.skills;
  if (!first) throw new SkilltabError("no-skills", `No skill could be read from ${sources.join(", ")}.`);
  const root = first.path === "" ? first.name : "skills";
  const own = new Map<string, string | Uint8Array>([
    ["index.html", "<!doctype html><title>Skilltab</title>"],
  ]);
  const app = serveApp();
  const { url, close } = await listen(async (path, request, response) => {
    const body = own.get(path);
    return body ? sendBytes(path, body, response) : app(path, request, response);
  }, 0);

  const share: Session["share"] = (bytes) => {
    // Other programs on this machine can reach the port.
    const path = crypto.randomUUID();
    own.set(path, bytes);
    return url + path;
  };
  const agentOptions: Library.AgentOptions = {
    model,
    skills: [share(await tarOf(Array.from(files, ([path, file]) => [`${root}/${path}`, file])))],
    sandbox: {
      pypiIndex: options["index-url"],
      pyodidePackages: options["pyodide-url"],
      npmRegistry: options.registry,
    },
  };
  const allowed = (options.allow ?? []).map((what) =>
    /^https?:\/\//.test(what) && URL.canParse(what) ? new URL(what).origin : what,
  );
  try {
    return await withPage({ browser: options.browser, url, signal }, async (evaluate) => {
      const inPage = (task: (...given: never[]) => unknown, ...given: unknown[]) =>
        evaluate(`(${task})(...${JSON.stringify(given)})`);
      const kept = await readSnapshot();
      if (kept) await inPage(restoreInPage, SNAPSHOT_CACHE, { ...kept, content: share(kept.content) });
      const given = JSON.stringify([agentOptions, allowed]);
      await evaluate(`import("${url}skilltab.js").then(async (library) => {
        window.state = await (${startInPage})(library, ...${given});
      })`);
      const call: Session["call"] = async (task, value) => {
        const result = await evaluate(`(${task})(state.agent, ${JSON.stringify(value)})`);
        const denied = (await evaluate("state.denied.splice(0).map(({ target }) => target)")) as string[];
        for (const target of new Set(denied))
          output.note(`Denied: ${target}. To allow it, add --allow ${target}`);
        return result as never;
      };
      const names = await call(
        async (agent) => (await agent.skills.list()).map(({ name }) => name),
        undefined,
      );
      if (options.skill !== undefined && !names.includes(options.skill))
        throw usageError(`There is no skill ${options.skill}. There are: ${names.join(", ")}.`);
      const skills = options.skill === undefined ? names : [options.skill];
      await call(
        async (agent, secrets) => agent.configure({ secrets }),
        Object.fromEntries(skills.map((name) => [name, secrets])),
      );
      const result = await job({ skills, diagnostics, share, call });
      const made = await inPage(newInPage, SNAPSHOT_CACHE, kept?.key);
      if (made) await writeSnapshot(made as Snapshot<string>);
      return result;
    });
  } finally {
    close();
  }
}

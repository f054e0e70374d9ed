/** Skills that a server publishes, by the MCP Skills extension. The official client checks each file's digest. */
import type { Client } from "@modelcontextprotocol/client";
import { type Skill as Entry, SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { messageOf } from "../core/errors.ts";
import { type Limits, LONGEST_TIMER_MS } from "../core/limits.ts";
import { readAll } from "../files/archives/listing.ts";
import { tooLarge } from "../files/archives/refusal.ts";
import type { InstallResult, SkillLibrary } from "../skills/library.ts";
import { type Endpoint, masker } from "./endpoint.ts";

interface Job {
  library: SkillLibrary;
  limits: Limits;
  signal: AbortSignal;
}

/** A skill is installed whole or not at all, and lasts as long as the agent. Even when stopped, this says which were. */
export async function installSkills(
  client: Client,
  { url, keys }: Endpoint,
  { library, limits, signal }: Job,
): Promise<InstallResult> {
  const result: InstallResult = { installed: [], diagnostics: [] };
  const skills = new SkillsClient(client, { skipInvalid: true });
  if (!skills.supported) return result;
  const options = { signal, timeout: Math.min(limits.mcpConnectMs, LONGEST_TIMER_MS) };
  const refuse = (what: string, error: unknown) => {
    const message = masker(keys)(`${what} was not loaded: ${messageOf(error)}`);
    result.diagnostics.push({ severity: "error", code: "mcp-skill", message });
  };
  let room = limits.unpackedBytes;

  const install = async (entry: Entry) => {
    const { uri, resources, frontmatter } = entry;
    if (resources === "dynamic") throw new Error("the server gives no digests to check it by.");
    room -= resources.reduce((total, { size }) => total + size, 0);
    if (room < 0) throw tooLarge("What this server publishes", limits.unpackedBytes);
    const root = uri.slice(0, uri.lastIndexOf("/") + 1);
    const files: Record<string, Uint8Array> = {};
    await readAll(resources, async (resource) => {
      if (!resource.uri.startsWith(root)) throw new Error(`${resource.uri} lies outside it.`);
      const { bytes } = await skills.read(entry, resource.uri, options);
      files[`${frontmatter.name}/${decodeURIComponent(resource.uri.slice(root.length))}`] = bytes;
    });
    const added = await library.install(files, { persist: false, signal, publisher: { url, uri } });
    result.installed.push(...added.installed);
    result.diagnostics.push(...added.diagnostics);
  };

  try {
    const listing = await skills.list(undefined, options);
    for (const { uri = "A skill", reason } of listing.invalid) refuse(uri, reason);
    if (listing.skills.length > limits.indexEntries) {
      throw new Error(`it has ${listing.skills.length} skills, and the limit is ${limits.indexEntries}.`);
    }
    await readAll(listing.skills, (entry) => install(entry).catch((error) => refuse(entry.uri, error)));
  } catch (error) {
    refuse("The list of skills", error);
  }
  return result;
}

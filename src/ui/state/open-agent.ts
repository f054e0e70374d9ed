import { type AgentOptions, createAgent, SkilltabError } from "../../index.ts";
import type { UiOptions } from "./ui.ts";

/** Where the browser blocks storage, the agent works in memory and the interface says so. */
export async function openAgent(options: AgentOptions): Promise<Pick<UiOptions, "agent" | "storageError">> {
  try {
    return { agent: await createAgent(options) };
  } catch (error) {
    if (!(error instanceof SkilltabError && error.code.startsWith("storage-"))) throw error;
    return { agent: await createAgent({ ...options, storage: undefined }), storageError: error };
  }
}

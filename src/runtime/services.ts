import type { Limits } from "../core/limits.ts";
import type { CallableTools } from "../core/tool.ts";
import type { Mcp } from "../mcp/types.ts";
import type { Grants } from "../sandbox/grants.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { SkillLibrary } from "../skills/library.ts";
import type { ConversationIndex } from "../storage/conversations.ts";
import type { Store } from "../storage/store.ts";
import type { AgentOptions, Skills } from "./api.ts";
import type { ModelSlot } from "./model-slot.ts";

/** What the conversations of one agent share. */
export interface Services extends Pick<AgentOptions, "instructions"> {
  limits: Limits;
  store: Store;
  index: ConversationIndex;
  library: SkillLibrary;
  skills: Pick<Skills, "rank" | "scripts">;
  sandbox: Sandbox;
  grants: Grants;
  registry: CallableTools;
  mcp: Pick<Mcp, "list">;
  model: ModelSlot;
  /** Aborts when the agent is disposed. */
  lifetime: AbortSignal;
}

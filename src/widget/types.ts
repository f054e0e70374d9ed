import type {
  Agent,
  AgentEvent,
  AgentOptions,
  Approval,
  ApprovalRequest,
  DoneEvent,
  ModelConfig,
  SkillDefinition,
  SkillSource,
} from "../index.ts";

/** The properties that take more than an attribute can hold. See docs/widget.md. */
export interface SkillTabOptions
  extends Pick<AgentOptions, "tools" | "mcp" | "secrets" | "limits" | "sandbox"> {
  /** A string holds URLs with spaces between them. */
  skills?: string | (SkillSource | SkillDefinition)[];
  /** A string is the model's name at `provider` and `baseUrl`. */
  model?: string | ModelConfig;
  /** Sends the remote model's requests. */
  fetch?: typeof fetch;
  /** Answers ahead of the visitor, who is asked if it gives nothing. */
  approve?(request: ApprovalRequest): Approval | undefined | Promise<Approval | undefined>;
}

/** The properties that mirror an attribute. */
export interface SkillTabAttributes {
  launcher: boolean;
  open: boolean;
  allowInstall: boolean;
  provider: string | null;
  baseUrl: string | null;
  instructions: string | null;
  greeting: string | null;
  heading: string | null;
  theme: "auto" | "light" | "dark" | null;
  storage: string | null;
  approvals: "ask" | "deny" | null;
}

export interface TurnResult {
  /** What the model wrote after its last tool call. */
  text: string;
  /** What the turn created or changed. A file's `name` is its path in the workspace. */
  files: File[];
  reason: DoneEvent["reason"];
  error?: { code: string; message: string };
}

/** Each event's `detail`. */
export interface SkillTabDetails {
  "skilltab-ready": { agent: Agent };
  "skilltab-open": null;
  "skilltab-close": null;
  "skilltab-event": AgentEvent;
  "skilltab-result": TurnResult;
  "skilltab-error": { code: string; message: string };
}

export type SkillTabEventMap = { [Name in keyof SkillTabDetails]: CustomEvent<SkillTabDetails[Name]> };

declare global {
  interface GlobalEventHandlersEventMap extends SkillTabEventMap {}
}

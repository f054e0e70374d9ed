export { sentToModel } from "./agent/sent.ts";
export type { Need, SkillNeeds } from "./authoring/needs.ts";
export type * from "./authoring/studio-types.ts";
export { messageOf, SkilltabError } from "./core/errors.ts";
export type * from "./core/events.ts";
export type { Approval, ApprovalRequest, Approve, ExecOptions, ExecResult, Principal } from "./core/exec.ts";
export type { FileData, FileInfo } from "./core/files.ts";
export { DEFAULT_LIMITS, formatBytes, type Limits } from "./core/limits.ts";
export {
  type EmbeddingsConfig,
  type LoadProgress,
  ModelError,
  type ModelErrorCode,
  type PrepareOptions,
} from "./core/model.ts";
export type { Script, ScriptParameter } from "./core/script.ts";
export type { Diagnostic, Skill, TypedScript } from "./core/skill.ts";
export type { HostTool } from "./core/tool.ts";
export type * from "./mcp/types.ts";
export type * from "./models/config.ts";
export {
  deleteLocalModel,
  downloadState,
  ggufModels,
  listRemoteModels,
  localModels,
  PRESETS,
  type Preset,
  presetConfig,
} from "./models/index.ts";
export type * from "./runtime/api.ts";
export { createAgent } from "./runtime/create-agent.ts";
export type { SandboxSettings } from "./sandbox/sandbox.ts";
export { defineSkill, type SkillDefinition } from "./skills/define.ts";
export type { InstallResult } from "./skills/library.ts";
export type { SkillSource } from "./skills/sources.ts";
export type { FileUpdate, SkillUpdate } from "./skills/update.ts";
export type { ConversationInfo } from "./storage/conversations.ts";
export type * from "./workflows/types.ts";

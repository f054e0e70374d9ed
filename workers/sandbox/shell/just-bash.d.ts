/** The parts of just-bash that build/sandbox/shell-patches.ts exports. */
import type { CommandNode, ScriptNode, StatementNode, WordNode } from "just-bash";
import type { Command, ExecResult, IFileSystem, ResolvedCommandContext } from "just-bash/browser";
import type { InterpreterState } from "../../../node_modules/just-bash/dist/interpreter/types.js";

declare module "just-bash/browser" {
  export type State = InterpreterState;

  export interface Settings {
    commands: Map<string, Command>;
    limits: ResolvedCommandContext["limits"];
  }

  export interface Context extends Settings {
    state: State;
    fs: IFileSystem;
    substitutionDepth?: number;
    execFn: NonNullable<ResolvedCommandContext["exec"]>;
    /** Called for a function's body and nothing else. */
    executeCommand(body: CommandNode): Promise<ExecResult>;
    substituteProcess(part: { direction: "input" | "output"; body: ScriptNode }): Promise<string>;
  }

  export class Interpreter {
    constructor(options: Settings & { executionScope: ExecutionScope }, state: State);
    ctx: Context;
    buildExportedEnv(): Record<string, string>;
    executeScript(script: ScriptNode): Promise<ExecResult>;
    executeStatement(statement: StatementNode): Promise<ExecResult>;
    executeCommandInner(command: CommandNode, stdin: ""): Promise<ExecResult>;
    runCommand(name: string, args: string[]): Promise<ExecResult>;
  }

  export class ExecutionScope {
    constructor(limits: Settings["limits"]);
  }

  export class ExitError extends Error {
    constructor(exitCode: number);
    exitCode: number;
  }

  export class ArithmeticError extends Error {}

  export class Parser {
    parseWordFromString(
      text: string,
      quoted: false,
      singleQuoted: false,
      isAssignment: false,
      hereDoc: true,
    ): WordNode;
  }

  export function getVariable(context: Context, name: string): Promise<string>;
  export function setArrayElement(
    context: Context,
    name: string,
    key: string,
    value: string,
    kind: "indexed" | "associative",
  ): void;
  export function parse(source: string, options: { maxHeredocSize: number }): ScriptNode;
  export function serialize(script: ScriptNode): string;
  /** Replaces the state's maps and sets with copies. */
  export function isolateState(state: State): void;
  export function expandWord(context: Context, word: WordNode): Promise<string>;
  export function expandRedirectTarget(
    context: Context,
    word: WordNode,
  ): Promise<{ target: string } | { error: string }>;
  /** Runs a builtin or a function; null if `name` is neither. */
  export function dispatchBuiltin(
    dispatch: {
      ctx: Context;
      runCommand(name: string, args: string[]): Promise<ExecResult>;
    },
    name: string,
    args: string[],
    quoted: [],
    stdin: "",
    skipFunctions: boolean,
    useDefaultPath: false,
    stdinDescriptor: -1,
  ): Promise<ExecResult | null>;
}

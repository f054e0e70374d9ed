/**
 * One shell or subshell. just-bash parses, expands words and runs loops, but it returns output as strings
 * when a script ends. So this class runs lists, pipes and redirections itself, on real descriptors: output
 * leaves at once, in order and as bytes, and the results that just-bash sees carry only an exit code.
 */
import type { CommandNode, PipelineNode, ScriptNode, SimpleCommandNode, StatementNode } from "just-bash";
import {
  dispatchBuiltin,
  type ExecResult,
  ExecutionScope,
  ExitError,
  Interpreter,
  isolateState,
  parse,
  type Settings,
  type State,
  serialize,
} from "just-bash/browser";
import { quoteCommand } from "../../../src/core/exec.ts";
import { TMP } from "../../../src/sandbox/layout.ts";
import type { Kernel } from "../kernel.ts";
import { print, type Write } from "../process.ts";
import { BUILTINS } from "./builtins.ts";
import { decode, encode, fromLatin1 } from "./bytes.ts";
import { explain, ShellFiles } from "./files.ts";
import { type BackgroundJob, Task } from "./jobs.ts";
import { launch } from "./launch.ts";
import { checkLimit } from "./limits.ts";
import { type Redirection, redirect } from "./redirects.ts";
import { type Descriptors, deviceAt, endless, Input, type Stream } from "./streams.ts";

/** What a shell and its subshells share. */
export interface Session extends Settings {
  kernel: Kernel;
  depth: number;
}

/** How just-bash leaves a loop, a function or the script. */
interface Unwinding extends Error {
  exitCode?: number;
  stderr?: string;
}

const TERMINATED = 143;
const FATAL = new Set(["NounsetError", "BadSubstitutionError", "PosixFatalError"]);
const JUMPS = new Set(["BreakError", "ContinueError", "ReturnError", "SubshellExitError"]);

const exited = (exitCode: number): ExecResult => ({ stdout: "", stderr: "", exitCode });

/** Process ids and substitution files are numbered across all the shells of a job. */
let lastId = 1000;
export const nextId = (): number => ++lastId;

export class Shell extends Interpreter {
  readonly session: Session;
  readonly files: ShellFiles;
  readonly descriptors: Map<number, Stream>;
  readonly traps = new Map<string, string>();
  readonly jobs = new Map<number, BackgroundJob>();
  exportedFunctions = new Set<string>();
  /** `set -E`: functions and subshells keep the ERR trap. */
  errtrace = false;
  task = new Task();
  /** Those of the simple command whose words are being expanded. They apply after that, as in bash. */
  #pendingRedirections: Redirection[] = [];
  /** Ends the process substitutions that are open. */
  readonly #substitutions: (() => Promise<void>)[] = [];

  constructor(session: Session, state: State, descriptors: Descriptors) {
    super({ ...session, executionScope: new ExecutionScope(session.limits) }, state);
    this.session = session;
    this.descriptors = new Map(descriptors);
    this.files = new ShellFiles(session.kernel.fs, (path) => deviceAt(path, this.descriptors));
    Object.assign(this.ctx, {
      fs: this.files,
      executeCommand: (body) => this.#functionBody(body),
      substituteProcess: ({ direction, body }) => this.#substituteProcess(direction, body),
      execFn: (line, options) => {
        const child = this.fork();
        if (options?.cwd) child.state.cwd = options.cwd;
        if (options?.stdin !== undefined)
          child.connect(0, { input: new Input(() => fromLatin1(options.stdin ?? "")) });
        return child.executeScript(this.parse(`${line} ${quoteCommand(options?.args ?? [])}`));
      },
    } satisfies Partial<Interpreter["ctx"]>);
  }

  get state(): State {
    return this.ctx.state;
  }

  input(descriptor = 0): Input {
    return this.descriptors.get(descriptor)?.input ?? new Input();
  }

  output(descriptor = 1): Write {
    return this.descriptors.get(descriptor)?.write ?? (() => {});
  }

  connect(descriptor: number, stream: Stream | undefined): void {
    if (stream) this.descriptors.set(descriptor, stream);
    else this.descriptors.delete(descriptor);
  }

  warn(text: string | undefined): void {
    if (text) print(this.output(2), text);
  }

  /** Writes out what one of just-bash's commands returned. */
  emit({ stdout, stderr, stdoutKind, stdoutEncoding, exitCode }: ExecResult): number {
    this.warn(stderr);
    const isBytes = stdoutKind ? stdoutKind === "bytes" : stdoutEncoding === "binary";
    if (stdout) this.output()((isBytes ? fromLatin1 : encode)(stdout));
    return exitCode;
  }

  parse(source: string): ScriptNode {
    return parse(source, this.session.limits);
  }

  fork(): Shell {
    const state = { ...this.state, loopDepth: 0, bashPid: nextId() };
    isolateState(state);
    state.parentHasLoopContext = this.state.loopDepth > 0;
    const child = new Shell(this.session, state, this.descriptors);
    child.ctx.substitutionDepth = this.ctx.substitutionDepth;
    child.exportedFunctions = new Set(this.exportedFunctions);
    child.errtrace = this.errtrace;
    child.task = this.task;
    const onError = this.traps.get("ERR");
    if (onError && this.errtrace) child.traps.set("ERR", onError);
    return child;
  }

  /** Runs `work` as this shell's whole life, and gives its exit code. */
  async live(work: (shell: Shell) => Promise<number>): Promise<number> {
    const settle = (error: Unwinding) => {
      checkLimit(this.session.kernel, error);
      if (error.name === "ExitError" || JUMPS.has(error.name)) return error.exitCode ?? 0;
      this.warn(`bash: ${explain(error)}\n`);
      return /Parse|Lexer/.test(error.name) ? 2 : 1;
    };
    const code = await work(this)
      .catch(settle)
      .then((status) => this.#leave(status))
      .catch(settle);
    for (const job of this.jobs.values()) job.stop.abort();
    await Promise.all([...this.jobs.values()].map(({ done }) => done));
    await this.#endSubstitutions(0);
    return code;
  }

  async run(statements: StatementNode[]): Promise<number> {
    let code = 0;
    for (const statement of statements) code = (await this.executeStatement(statement)).exitCode;
    return code;
  }

  /** Runs a trap, leaving `$?` as it was. */
  async runTrap(name: string): Promise<void> {
    const action = this.traps.get(name);
    if (!action) return;
    const { lastExitCode, errexitSafe } = this.state;
    this.traps.delete(name);
    // So that `$LINENO` is still that of the command that failed.
    const lines = "\n".repeat(name === "ERR" ? Math.max(this.state.currentLine - 1, 0) : 0);
    await this.run(this.parse(lines + action).statements);
    if (name === "ERR" && !this.traps.has(name)) this.traps.set(name, action);
    this.#setStatus(lastExitCode);
    this.state.errexitSafe = errexitSafe;
  }

  /** A function, a builtin or a program. */
  async call(name: string, args: string[], skipFunctions = false): Promise<number> {
    const isFunction = !skipFunctions && this.state.functions.has(name);
    const builtin = isFunction ? undefined : BUILTINS.get(name);
    if (builtin) return builtin(this, args, name);
    return (await this.callInherited(name, args, skipFunctions)) ?? launch(this, [name, ...args]);
  }

  /** One of just-bash's builtins or a function, if there is one by that name. */
  async callInherited(name: string, args: string[], skipFunctions = true): Promise<number | undefined> {
    const runCommand = async (inner: string, rest: string[]) => exited(await this.call(inner, rest, true));
    const dispatch = { ctx: this.ctx, runCommand };
    const result = await dispatchBuiltin(dispatch, name, args, [], "", skipFunctions, false, -1);
    return result ? this.emit(result) : undefined;
  }

  /** just-bash calls this for `$(…)`. */
  override async executeScript({ statements }: ScriptNode): Promise<ExecResult> {
    const pipe = this.session.kernel.pipe();
    const child = this.fork();
    child.connect(1, pipe);
    child.state.options.errexit = false;
    const { cuts } = endless;
    const exitCode = await child.live(() => child.run(statements));
    endless.cuts = cuts;
    return { stdout: decode(pipe.bytes).replaceAll("\0", ""), stderr: "", exitCode };
  }

  override async executeStatement(statement: StatementNode): Promise<ExecResult> {
    const { pipelines, operators, deferredError, background } = statement;
    const { state } = this;
    if (deferredError) {
      this.warn(`bash: ${deferredError.message}\n`);
      throw new ExitError(2);
    }
    if (state.options.noexec) return exited(0);
    if (background) return exited(await this.#background({ ...statement, background: false }));
    let code = 0;
    for (const [index, pipeline] of pipelines.entries()) {
      if (operators[index - 1] === (code === 0 ? "||" : "&&")) continue;
      const { inCondition } = state;
      const isTested = pipeline.negated || index < pipelines.length - 1;
      state.inCondition ||= isTested;
      code = await this.#pipeline(pipeline).finally(() => {
        state.inCondition = inCondition;
      });
      this.#setStatus(code);
      // A loop, a group or an `if` fails through a command inside it, which has been judged already.
      const isJudged =
        pipeline.commands.length === 1 && !/Command$|Subshell/.test(pipeline.commands[0]?.type ?? "");
      if (code === 0 || isTested || inCondition || isJudged) continue;
      if (this.traps.has("ERR") && (this.errtrace || state.callDepth === 0)) {
        const failed = { ...statement, pipelines: [pipeline], operators: [] };
        state.env.set("BASH_COMMAND", serialize({ type: "Script", statements: [failed] }));
        await this.runTrap("ERR");
      }
      if (state.options.errexit) throw new ExitError(await this.#leave(code));
    }
    return exited(code);
  }

  /** just-bash calls this when it has expanded a simple command's words. */
  override async runCommand(name: string, args: string[]): Promise<ExecResult> {
    return exited(await this.#redirected(this.#pendingRedirections.splice(0), () => this.call(name, args)));
  }

  #setStatus(code: number): void {
    this.state.lastExitCode = code;
    this.state.env.set("?", String(code));
  }

  /** Runs the EXIT trap, where the script stands, so that it sees a function's local variables. */
  async #leave(code: number): Promise<number> {
    this.#setStatus(code);
    if (this.task.isStopped) this.task = new Task();
    await this.runTrap("EXIT");
    return code;
  }

  /** The job runs until it ends or sleeps, so twenty jobs do not hold twenty Pythons at once. */
  async #background(statement: StatementNode): Promise<number> {
    const child = this.fork();
    const stop = new AbortController();
    const task = new Task(stop.signal, this.task);
    child.task = task;
    child.connect(0, { input: new Input() });
    const done = child
      .live(() => child.run([statement]))
      .finally(() => {
        job.running = false;
      });
    const job = { stop, done, running: true };
    this.jobs.set(child.state.bashPid, job);
    await Promise.race([done, task.asleep]);
    this.state.lastBackgroundPid = child.state.bashPid;
    this.#setStatus(0);
    return 0;
  }

  async #pipeline({ commands, negated, pipeStderr, timed }: PipelineNode): Promise<number> {
    const started = performance.now();
    const codes: number[] = [];
    let input = this.descriptors.get(0);
    for (const [index, command] of commands.entries()) {
      const isLast = index === commands.length - 1;
      if (isLast && (index === 0 || this.state.shoptOptions.lastpipe)) {
        const own = this.descriptors.get(0);
        this.connect(0, input);
        codes.push(await this.#command(command).finally(() => index > 0 && this.connect(0, own)));
        continue;
      }
      const child = this.fork();
      const pipe = this.session.kernel.pipe();
      child.connect(0, input);
      if (!isLast) child.connect(1, pipe);
      if (pipeStderr?.[index]) child.connect(2, pipe);
      const { cuts } = endless;
      codes.push(await child.live(() => child.#command(command)));
      input = { input: new Input(() => pipe.bytes, endless.cuts > cuts ? "cut" : "pipe") };
      // A group around this pipeline is cut only if its last program is.
      if (!isLast) endless.cuts = cuts;
    }
    if (commands.length > 1 || commands[0]?.type === "SimpleCommand") {
      const elements = new Map(codes.map((code, index) => [String(index), String(code)]));
      this.state.arrays?.set("PIPESTATUS", { kind: "indexed", elements });
    }
    if (timed) this.warn(`\nreal\t0m${((performance.now() - started) / 1000).toFixed(3)}s\n`);
    const code = (this.state.options.pipefail ? codes.findLast(Boolean) : codes.at(-1)) ?? 0;
    return negated ? Number(code === 0) : code;
  }

  async #command(command: CommandNode): Promise<number> {
    await this.task.giveWay();
    if (this.task.isStopped) throw new ExitError(TERMINATED);
    const open = this.#substitutions.length;
    const isBareExec = command.type === "SimpleCommand" && command.args.length === 0 && isExec(command);
    try {
      if (isBareExec) return await this.#redirected(command.redirections, async () => 0, true);
      if (command.type === "SimpleCommand") return await this.#simple(command);
      if (command.type === "FunctionDef") {
        const body = {
          ...command.body,
          redirections: [...command.body.redirections, ...command.redirections],
        };
        return await this.#inherited({ ...command, body });
      }
      let started = false;
      const code = await this.#redirected(command.redirections, () => {
        started = true;
        return command.type === "Subshell"
          ? this.fork().live((child) => child.run(command.body))
          : this.#inherited(command);
      });
      if (!started && this.state.options.errexit && !this.state.inCondition) throw new ExitError(code);
      return code;
    } catch (thrown) {
      return await this.#recover(thrown as Unwinding);
    } finally {
      if (!isBareExec) await this.#endSubstitutions(open);
    }
  }

  /** just-bash's loops and groups swallow most errors, so each is reported here and becomes a code or an exit. */
  async #recover(error: Unwinding): Promise<number> {
    checkLimit(this.session.kernel, error);
    this.warn(error.stderr ?? `bash: ${explain(error)}\n`);
    error.stderr = "";
    if (JUMPS.has(error.name)) throw error;
    if (error.name !== "ExitError" && !FATAL.has(error.name)) return 1;
    throw new ExitError(await this.#leave(error.exitCode ?? 1));
  }

  async #inherited(command: CommandNode): Promise<number> {
    return this.emit(await this.executeCommandInner({ ...command, redirections: [] }, ""));
  }

  async #simple(command: SimpleCommandNode): Promise<number> {
    const { name, args, redirections } = command;
    const pending = [...redirections];
    this.#pendingRedirections = pending;
    // just-bash does not split a command's name, as `$PYTHON x.py` and `"$@"` need, but it does skip an empty one.
    const isComputed = name?.parts.some(({ type }) => type !== "Literal" && type !== "Glob");
    const code = await this.#inherited(
      name && isComputed ? { ...command, name: { ...name, parts: [] }, args: [name, ...args] } : command,
    );
    // Without a name, as in `> file`, nothing has applied them.
    return pending.length > 0 ? this.#redirected(pending, async () => code) : code;
  }

  async #redirected(redirections: Redirection[], work: () => Promise<number>, keep = false): Promise<number> {
    if (redirections.length === 0) return work();
    const replaced = new Map<number, Stream | undefined>();
    try {
      for (const redirection of redirections) await redirect(this, redirection, replaced);
      return await work();
    } catch (thrown) {
      return await this.#recover(thrown as Unwinding);
    } finally {
      if (!keep) for (const [descriptor, stream] of replaced) this.connect(descriptor, stream);
    }
  }

  async #functionBody(body: CommandNode): Promise<ExecResult> {
    const outer = this.traps.get("RETURN");
    this.traps.delete("RETURN");
    try {
      return exited(await this.#command(body));
    } finally {
      await this.runTrap("RETURN");
      if (outer) this.traps.set("RETURN", outer);
    }
  }

  /** `<(…)` runs before its command, and `>(…)` after it. */
  async #substituteProcess(direction: "input" | "output", { statements }: ScriptNode): Promise<string> {
    const path = `${TMP}/.fd-${nextId()}`;
    const write = this.files.openForWriting(path, false);
    const child = this.fork();
    const run = () => child.live(() => child.run(statements));
    if (direction === "input") {
      child.connect(1, { write });
      await run();
    } else child.connect(0, { input: this.files.openForReading(path) });
    this.#substitutions.push(async () => {
      if (direction === "output") await run();
      await this.files.rm(path, { force: true });
    });
    return path;
  }

  async #endSubstitutions(keep: number): Promise<void> {
    for (const end of this.#substitutions.splice(keep).reverse()) await end();
  }
}

function isExec({ name }: SimpleCommandNode): boolean {
  const [part, ...rest] = name?.parts ?? [];
  return rest.length === 0 && part?.type === "Literal" && part.value === "exec";
}

/** The builtins that just-bash lacks, or that need our descriptors. */
import { ExitError } from "just-bash/browser";
import { resolvePath } from "../../../src/files/paths.ts";
import { print } from "../process.ts";
import { scriptText } from "./bytes.ts";
import { launch, onPath } from "./launch.ts";
import { killTooDeep } from "./limits.ts";
import { parseOptions } from "./options.ts";
import type { Shell } from "./shell.ts";

type Builtin = (shell: Shell, args: string[], name: string) => Promise<number>;

const SIGNALS: Record<string, string> = { 0: "EXIT", 1: "HUP", 2: "INT", 3: "QUIT", 9: "KILL", 15: "TERM" };

const signalName = (typed: string) => SIGNALS[typed] ?? typed.toUpperCase().replace(/^SIG/, "");

const inherited: Builtin = async (shell, args, name) => (await shell.callInherited(name, args)) ?? 0;

const evaluate: Builtin = async (shell, args) => {
  const { state, session } = shell;
  if (state.sourceDepth >= session.limits.maxCallDepth) killTooDeep(session.kernel);
  const { statements } = shell.parse(args.join(" "));
  state.sourceDepth++;
  return shell.run(statements).finally(() => state.sourceDepth--);
};

const source: Builtin = async (shell, [typed = "", ...args]) => {
  const { state, files, session } = shell;
  const here = files.resolvePath(state.cwd, typed);
  const path = typed.startsWith("/dev/")
    ? typed
    : (session.kernel.findScript(typed, state.cwd) ?? onPath(shell, typed));
  // There is one Python, so a virtual environment has nothing to switch.
  if (!path && here.endsWith("/bin/activate")) return evaluate(shell, ["deactivate() { :; }"], "eval");
  if (!path) throw new Error(`${typed}: No such file or directory`);
  const { currentSource, env } = state;
  const outerArgs = Array.from({ length: Number(env.get("#")) }, (_, at) => env.get(String(at + 1)) ?? "");
  if (args.length > 0) await inherited(shell, ["--", ...args], "set");
  state.currentSource = path === here ? typed : path;
  state.sourceStack?.unshift(state.currentSource);
  try {
    return await evaluate(shell, [scriptText(files.read(path))], "eval");
  } catch (error) {
    if ((error as Error).name === "ReturnError") return (error as ExitError).exitCode;
    throw error;
  } finally {
    state.sourceStack?.shift();
    state.currentSource = currentSource;
    if (args.length > 0) await inherited(shell, ["--", ...outerArgs], "set");
  }
};

/** `read` and `mapfile` take their text from the state, and leave there what they did not use. */
const readInput: Builtin = async (shell, args, name) => {
  const spec = name === "read" ? "+r s e a= d= i= n= N= p= t= u=" : "+t d= n= O= s= u= C= c=";
  const { all, operands, get } = parseOptions(args, spec);
  const rest = all.flatMap(([option, value]) =>
    option === "u" ? [] : value === undefined ? [`-${option}`] : [`-${option}`, value],
  );
  const input = shell.input(Number(get("u") ?? 0));
  const text = input.peekText();
  shell.state.groupStdin = text;
  try {
    return await inherited(shell, [...rest, ...operands], name);
  } finally {
    input.skipText(text.length - shell.state.groupStdin.length);
    shell.state.groupStdin = undefined;
  }
};

/** `..` is tried by the path's text, then from where a link leads, as in bash. */
const changeDirectory: Builtin = async (shell, args, name) => {
  const { files, state } = shell;
  const target = args.at(-1) ?? "";
  if (!target.includes("..")) return inherited(shell, args, name);
  const byText = resolvePath(state.cwd, target);
  const path = files.find(byText) && !args.includes("-P") ? byText : files.resolvePath(state.cwd, target);
  return inherited(shell, files.find(path) ? [...args.slice(0, -1), path] : args, name);
};

const trap: Builtin = async (shell, args) => {
  const [action, ...signals] = args[0] === "--" ? args.slice(1) : args;
  if (action === undefined || action === "-p") {
    for (const [signal, text] of shell.traps)
      print(shell.output(), `trap -- '${text.replaceAll("'", `'\\''`)}' ${signal}\n`);
  } else if (signals.length === 0) shell.traps.delete(signalName(action));
  else if (action === "-") for (const signal of signals) shell.traps.delete(signalName(signal));
  else for (const signal of signals) shell.traps.set(signalName(signal), action);
  return 0;
};

const jobId = ({ jobs }: Shell, typed: string) =>
  typed.startsWith("%") ? ([...jobs.keys()].at(Number(typed.slice(1)) - 1) ?? 0) : Number(typed);

const wait: Builtin = async (shell, args) => {
  const { jobs } = shell;
  if (args[0] === "-n") {
    if (jobs.size === 0) return 127;
    const [id, code] = await Promise.race([...jobs].map(async ([id, job]) => [id, await job.done] as const));
    jobs.delete(id);
    return code;
  }
  let code = 0;
  for (const typed of args) code = (await jobs.get(jobId(shell, typed))?.done) ?? 127;
  if (args.length > 0) return code;
  await Promise.all([...jobs.values()].map(({ done }) => done));
  jobs.clear();
  return 0;
};

const kill: Builtin = async (shell, args) => {
  const [first = "", ...rest] = args[0] === "-s" ? [`-${args[1]}`, ...args.slice(2)] : args;
  const [signal, targets] = first.startsWith("-") ? [first.slice(1), rest] : ["TERM", args];
  let code = 0;
  for (const typed of targets) {
    const id = jobId(shell, typed);
    const job = shell.jobs.get(id);
    if (!job?.running && id !== shell.state.virtualPid) {
      shell.warn(`bash: kill: (${typed}) - No such process\n`);
      code = 1;
    } else if (signal === "0") continue;
    else if (job) job.stop.abort();
    else if (shell.traps.has(signalName(signal))) await shell.runTrap(signalName(signal));
    else throw new ExitError(143);
  }
  return code;
};

const listJobs: Builtin = async (shell) => {
  for (const [id, { running }] of shell.jobs) if (running) print(shell.output(), `${id}\n`);
  return 0;
};

const exec: Builtin = async (shell, args) => {
  shell.traps.clear();
  throw new ExitError(await launch(shell, args));
};

const set: Builtin = (shell, args, name) => {
  for (const [index, arg] of args.entries()) {
    if (arg === "--") break;
    if (/^[-+][a-zA-Z]*E/.test(arg)) shell.errtrace = arg.startsWith("-");
    if (arg === "errtrace") shell.errtrace = args[index - 1]?.startsWith("-") ?? false;
  }
  return inherited(shell, args, name);
};

const exportNames: Builtin = async (shell, args, name) => {
  if (args[0] !== "-f") return inherited(shell, args, name);
  for (const functionName of args.slice(1)) shell.exportedFunctions.add(functionName);
  return 0;
};

/**
 * just-bash's `local` knows no attributes, such as `-A`, but its `declare` does. A local name that it made
 * read-only would stay so after the function, so that flag is dropped.
 */
const declare: Builtin = (shell, args, name) => {
  const [flags = "", ...rest] = args;
  if (shell.state.callDepth === 0 || !/^-[^gpfF]*[Ailrux][^gpfF]*$/.test(flags))
    return inherited(shell, args, name);
  return inherited(shell, flags === "-r" ? rest : [flags.replace("r", ""), ...rest], "declare");
};

/** just-bash's `command -v` knows only its own programs. */
const command: Builtin = async (shell, args, name) => {
  if (args[0] !== "-v") return inherited(shell, args, name);
  let code = 1;
  for (const typed of args.slice(1)) {
    const isProgram =
      !shell.state.functions.has(typed) && !/^(echo|printf|pwd|test|true|false)$|\//.test(typed);
    const path = isProgram && onPath(shell, typed);
    if (path) print(shell.output(), `${path}\n`);
    if (path || (await inherited(shell, ["-v", typed], name)) === 0) code = 0;
  }
  return code;
};

/** just-bash's finds nothing for `-G`, with which scripts ask whether a pattern matches. */
const compgen: Builtin = (shell, args, name) => {
  if (args[0] !== "-G") return inherited(shell, args, name);
  const child = shell.fork();
  child.state.env.set("IFS", "").set("pattern", args[1] ?? "");
  const list = 'code=1; for path in $pattern; do [ -e "$path" ] && echo "$path" && code=0; done; exit $code';
  return child.live(() => child.run(child.parse(list).statements));
};

/** There is one user, so a mask or a resource limit changes nothing. */
const fixedSetting =
  (value: string): Builtin =>
  async (shell, args) => {
    if (args.every((arg) => arg.startsWith("-"))) print(shell.output(), `${value}\n`);
    return 0;
  };

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    ".": source,
    cd: changeDirectory,
    command,
    compgen,
    declare,
    disown: async () => 0,
    eval: evaluate,
    exec,
    export: exportNames,
    jobs: listJobs,
    kill,
    local: declare,
    mapfile: readInput,
    read: readInput,
    readarray: readInput,
    set,
    source,
    trap,
    ulimit: fixedSetting("unlimited"),
    umask: fixedSetting("0022"),
    wait,
  }),
);

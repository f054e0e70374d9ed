/** The `bash` program. It is a bundle of its own, so `instanceof` fails on the kernel's classes here. */
import { Bash, type CommandName, type Settings, type State } from "just-bash/browser";
import { resolvePath } from "../../../src/files/paths.ts";
import type { Kernel } from "../kernel.ts";
import type { Process } from "../process.ts";
import { scriptText } from "./bytes.ts";
import { ShellFiles } from "./files.ts";
import { Task } from "./jobs.ts";
import { shellLimits } from "./limits.ts";
import { BUNDLED_PROGRAMS } from "./names.ts";
import { nextId, Shell } from "./shell.ts";
import { Input } from "./streams.ts";

// biome-ignore lint/suspicious/noTemplateCurlyInString: this is shell syntax.
const SET_VERSION = "BASH_VERSINFO=(${BASH_VERSION//[^0-9]/ })";
const EXPORTED_FUNCTION = /^BASH_FUNC_(.+)%%$/;

function createShell(kernel: Kernel, { env, cwd, depth, stdin, stdout, stderr }: Process): Shell {
  const variables = Object.entries(env).filter(([name]) => /^[A-Za-z_]\w*$/.test(name));
  const { state, commands, limits } = new Bash({
    fs: new ShellFiles(kernel.fs, () => undefined),
    cwd,
    env: { ...Object.fromEntries(variables), PWD: cwd },
    commands: BUNDLED_PROGRAMS as CommandName[],
    processInfo: { pid: nextId() },
  }) as unknown as Settings & { state: State };
  return new Shell(
    { kernel, depth, commands, limits: shellLimits(limits, kernel.job.limits) },
    { ...state, sourceStack: [] },
    new Map([
      [0, { input: new Input(stdin) }],
      [1, { write: stdout }],
      [2, { write: stderr }],
    ]),
  );
}

/** Splits the shell's own options into the letters that say where the script is, and words for `set`. */
function readInvocation([, ...operands]: string[]) {
  const settings: string[] = [];
  let letters = "";
  while (/^[-+]/.test(operands[0] ?? "")) {
    const option = operands.shift() as string;
    if (option === "--" || option === "-") break;
    if (option === "--version")
      return { letters: "c", settings, operands: ['echo "GNU bash, version $BASH_VERSION"'] };
    if (option.startsWith("--")) continue;
    letters += option;
    for (const letter of option.slice(1).replace(/[cils]/g, ""))
      settings.push(option[0] + letter, ...(letter === "o" ? operands.splice(0, 1) : []));
  }
  return { letters, settings, operands };
}

export function runShell(kernel: Kernel, process: Process): Promise<number> {
  return createShell(kernel, process).live(async (shell) => {
    const { state, files } = shell;
    shell.task = new Task(process.signal);
    const { letters, settings, operands } = readInvocation(process.argv);
    let name = process.argv[0] ?? "bash";
    let source: string;
    if (letters.includes("c")) {
      source = (operands.shift() ?? "").replaceAll("\r\n", "\n");
      name = operands.shift() ?? name;
    } else if (letters.includes("s") || operands.length === 0) source = scriptText(shell.input().take());
    else {
      const typed = operands.shift() as string;
      const path = typed.startsWith("/dev/") ? typed : kernel.findScript(typed, process.cwd);
      if (!path) {
        shell.warn(`bash: ${typed}: No such file or directory\n`);
        return 127;
      }
      // Where the file really lies, if that is elsewhere, so that `dirname "$0"` finds its neighbours.
      name = path === resolvePath(process.cwd, typed) ? typed : path;
      state.currentSource = name;
      state.sourceStack = [name];
      source = scriptText(files.read(path));
    }
    for (const [variable, definition] of Object.entries(process.env)) {
      const exported = EXPORTED_FUNCTION.exec(variable)?.[1];
      if (!exported) continue;
      await shell.run(shell.parse(definition).statements);
      shell.exportedFunctions.add(exported);
    }
    state.env.set("0", name);
    await shell.run(shell.parse(SET_VERSION).statements);
    if ((await shell.call("set", [...settings, "--", ...operands])) !== 0) return 2;
    return shell.run(shell.parse(source).statements);
  });
}

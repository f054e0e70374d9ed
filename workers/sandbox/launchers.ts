/** Programs that the kernel starts without the shell. A name added here appears in /usr/bin, for the shell and Python alike. */
import { messageOf } from "../../src/core/errors.ts";
import { resolvePath } from "../../src/files/paths.ts";
import { interpreterByEnding, TYPED_RUNNER } from "../../src/sandbox/layout.ts";
import { callTool } from "./call-tool.ts";
import { curl, wget } from "./curl.ts";
import type { Kernel } from "./kernel.ts";
import { type Process, print } from "./process.ts";
import { parseOptions } from "./shell/options.ts";
import { runTyped } from "./typed.ts";

type Launcher = (kernel: Kernel, process: Process) => Promise<number> | number;

const UV_OPTIONS = `+m|module s|script directory= w|with= with-requirements= with-editable= p|python= project=
  extra= group= package= index= index-url= default-index= extra-index-url= exclude-newer= no-project no-sync
  no-dev dev all-extras all-groups isolated active frozen locked offline no-config no-cache no-progress q|quiet v|verbose`;

function uvRun(kernel: Kernel, process: Process, args: string[]): Promise<number> {
  const { all, has, get, operands } = parseOptions(args, UV_OPTIONS);
  const [program] = operands;
  if (!program) throw new Error("name a script or a command to run");
  const isScript = has("s") || program === "-" || interpreterByEnding(program) === "python";
  const interpreter = has("m") ? ["python", "-m"] : isScript ? ["python"] : [];
  const cwd = kernel.fs.resolve(resolvePath(process.cwd, get("directory") ?? ".")).path;
  // As the lines of a requirements file, for _skilltab/packages/finder.py.
  const extra = all.flatMap(([name, value = ""]) => {
    if (name === "with-requirements") return `-r ${resolvePath(cwd, value)}`;
    return name === "w" ? value.split(/,(?=\s*[a-z])(?![^[]*\])/i) : [];
  });
  const env = extra.length > 0 ? { ...process.env, SKILLTAB_REQUIREMENTS: extra.join("\n") } : process.env;
  // One deeper, since a script whose shebang says `uv run` could otherwise start itself for ever.
  return kernel.run({ ...process, argv: [...interpreter, ...operands], env, cwd, depth: process.depth + 1 });
}

const pip: Launcher = (kernel, process) =>
  kernel.run({ ...process, argv: ["python", "-P", "-m", "pip", ...process.argv.slice(1)] });

/** There is one Python, so the options that choose an environment are dropped. */
const uv: Launcher = (kernel, process) => {
  try {
    const [command, ...args] = parseOptions(process.argv.slice(1), UV_OPTIONS).operands;
    if (command === "run") return uvRun(kernel, process, args);
    if (command === "pip") return pip(kernel, { ...process, argv: ["pip", ...args] });
    if (command === "venv") return 0;
    throw new Error("only `uv run` and `uv pip` work in this sandbox");
  } catch (error) {
    print(process.stderr, `uv: ${messageOf(error)}\n`);
    return 2;
  }
};

const node: Launcher = async (kernel, process) => (await kernel.programs.node()).runNode(kernel, process);
const npm: Launcher = async (kernel, process) => (await kernel.programs.node()).runNpm(kernel, process);
const npx: Launcher = async (kernel, process) => (await kernel.programs.node()).runNpx(kernel, process);

export const LAUNCHERS: ReadonlyMap<string, Launcher> = new Map(
  Object.entries({
    bun: node,
    "call-tool": callTool,
    curl,
    node,
    npm,
    npx,
    pip,
    pip3: pip,
    "ts-node": node,
    tsx: node,
    [TYPED_RUNNER]: runTyped,
    uv,
    wget,
  }),
);

/** `run-typed SCRIPT [JSON]` calls the script's `execute(params)`. Only its result reaches standard output. */
import { interpreterByEnding, TYPED_RUNNER } from "../../src/sandbox/layout.ts";
import type { Kernel } from "./kernel.ts";
import { Pipe, type Process, print, type Write } from "./process.ts";

const NEWLINE = 10;
const HAS_EXPORTS = /^\s*export\b.*\b(execute|default)\b|\bmodule\.exports\b|\bexports\.execute\b/m;

/** `find` is an expression for the function, or for a promise of it. */
const callInNode = (find: string, mark: string) => `;(async () => {
  const params = JSON.parse(process.getBuiltinModule("fs").readFileSync(0, "utf8"));
  const found = await (${find});
  if (typeof found !== "function") throw new Error("The script must define execute(params).");
  const result = JSON.stringify((await found(params)) ?? null);
  process.stdout.write("${mark}");
  process.stdout.write(result + "\\n");
  process.exit(0);
})().catch((error) => {
  process.stderr.write((error?.stack ?? "") + "\\n" + error + "\\n");
  process.exit(1);
});`;

function nodeCommand(kernel: Kernel, path: string, mark: string): string[] {
  const file = kernel.fs.resolve(path);
  const source = new TextDecoder().decode(kernel.fs.read(file, 0, Number.MAX_SAFE_INTEGER));
  // A module is imported, so that its "am I the main script?" branch stays shut.
  const imported = "import(process.argv[1]).then((it) => it.execute ?? it.default?.execute ?? it.default)";
  return HAS_EXPORTS.test(source)
    ? ["node", "--input-type=commonjs", "-e", callInNode(imported, mark), path]
    : ["node", "--append", callInNode('typeof execute === "function" && execute', mark), path];
}

export async function runTyped(kernel: Kernel, process: Process): Promise<number> {
  const [, typed = "", json] = process.argv;
  const path = kernel.findScript(typed, process.cwd);
  const interpreter = interpreterByEnding(typed);
  if (!path || (interpreter !== "python" && interpreter !== "node")) {
    print(process.stderr, `${TYPED_RUNNER}: name a Python or JavaScript file, then its parameters as JSON\n`);
    return 2;
  }
  const given = json === undefined ? process.stdin() : new TextEncoder().encode(json);
  const params = given.length > 0 ? given : new TextEncoder().encode("{}");

  // The result is the one line that follows the mark, which is written by itself. All else is the script's log.
  const mark = `result-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  const result = new Pipe();
  let isResult = false;
  const stdout: Write = (data) => {
    if (isResult) {
      result.write(data);
      isResult = data.at(-1) !== NEWLINE;
    } else if (data.length === mark.length && new TextDecoder().decode(data) === mark) isResult = true;
    else process.stderr(data);
  };
  const start =
    interpreter === "python"
      ? { argv: ["python", "-u", path], env: { ...process.env, SKILLTAB_RESULT_MARK: mark } }
      : { argv: nodeCommand(kernel, path, mark) };
  const code = await kernel.run({
    ...process,
    ...start,
    stdin: () => params,
    stdout,
    depth: process.depth + 1,
  });
  if (code !== 0) return code;
  if (result.bytes.length === 0) {
    print(process.stderr, `${TYPED_RUNNER}: the script ended before execute(params) returned\n`);
    return 1;
  }
  process.stdout(result.bytes);
  return 0;
}

#!/usr/bin/env node
import { parseArgs } from "node:util";
import { version } from "../../package.json" with { type: "json" };
import { messageOf } from "../core/errors.ts";
import { type Command, EXIT, usageError } from "./command.ts";
import { Output } from "./output.ts";

/** A command's code loads only when it is named. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<{ default: Command }>]> = {
  index: ["List a folder of skills, for a page that loads it", () => import("./commands/index.ts")],
  lint: ["Check skills against the specification, and give advice", () => import("./commands/lint.ts")],
  pack: ["Write a static site that runs your skills with no network", () => import("./commands/pack.ts")],
  run: ["Run one command of a skill in the browser sandbox", () => import("./commands/run.ts")],
  serve: ["Serve the app with your skills, or a packed site", () => import("./commands/serve.ts")],
  test: ["Run skills' tests in the browser sandbox", () => import("./commands/test.ts")],
};

const HELP = `Run Agent Skills, unmodified, in a browser tab.

Usage: skilltab <command> [options]

${Object.entries(COMMANDS)
  .map(([name, [summary]]) => `  ${name.padEnd(8)}${summary}`)
  .join("\n")}

  --json          Print the result, or the error, as JSON
  -h, --help      Show this, or a command's own help
  -v, --version   Show the version

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 done with something left out, 130 interrupted.`;

async function run(argv: string[], output: Output, signal: AbortSignal): Promise<number> {
  const show = (data: object, text: string) => {
    output.result(data, text);
    return EXIT.ok;
  };
  const at = argv.findIndex((arg) => arg !== "--json");
  const name = argv[at];
  const rest = argv.toSpliced(at, 1);
  if (name === undefined) throw usageError(`Name a command.\n\n${HELP}`);
  if (name === "-v" || name === "--version") return show({ version }, version);
  if (name === "help" && rest[0] && rest[0] !== "--json") return run([rest[0], "--help"], output, signal);
  if (["-h", "--help", "help"].includes(name)) return show({ help: HELP }, HELP);
  const load = Object.hasOwn(COMMANDS, name) && COMMANDS[name]?.[1];
  if (!load)
    throw usageError(`There is no command "${name}". There are: ${Object.keys(COMMANDS).join(", ")}.`);

  const { default: command } = await load();
  const { values, positionals } = parseArgs({
    args: rest,
    allowPositionals: true,
    options: { ...command.options, json: { type: "boolean" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) return show({ help: command.help }, command.help);
  return command.run({ options: values, args: positionals, output, signal });
}

const argv = process.argv.slice(2);
const output = new Output(
  argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined).includes("--json"),
);
// A reader such as `head` may leave early. The command still has to clean up, and gives its own exit code.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});
const interrupt = new AbortController();
// A second signal finds no listener, and ends the process at once.
for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => interrupt.abort());

run(argv, output, interrupt.signal)
  .catch((error) => {
    if (interrupt.signal.aborted) {
      output.error("interrupted", "Interrupted.");
      return EXIT.interrupted;
    }
    const code = String(error?.code ?? "failed");
    const isUsage = code === "usage" || code.startsWith("ERR_PARSE_ARGS");
    output.error(isUsage ? "usage" : code, messageOf(error));
    return isUsage ? EXIT.usage : EXIT.failed;
  })
  .then((code) => {
    process.exitCode = code;
  });

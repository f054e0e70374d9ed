/** `call-tool`: a host or MCP tool, for scripts. The page checks the arguments and asks the user. */
import { messageOf } from "../../src/core/errors.ts";
import { numbered, WORKSPACE } from "../../src/files/paths.ts";
import type { Kernel } from "./kernel.ts";
import { type Process, print } from "./process.ts";
import { parseOptions } from "./shell/options.ts";

const USAGE = `usage: call-tool [--json] NAME [ARGUMENTS]
       call-tool [--json] --list

ARGUMENTS is a JSON object, or - to read one from standard input, or NAME=VALUE words.
`;
const FOLDER = "tool-output";

function inputOf(words: string[], process: Process): string {
  const [first = "{}"] = words;
  if (words.length <= 1 && first === "-") return new TextDecoder().decode(process.stdin());
  if (words.length <= 1 && first.trimStart().startsWith("{")) return first;
  const pairs = words.map((word) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (!name) throw new Error(`${word} is neither a JSON object nor NAME=VALUE`);
    return [name, value];
  });
  return JSON.stringify(Object.fromEntries(pairs));
}

function save({ fs }: Kernel, name: string, data: Uint8Array): string {
  const folder = fs.find(`${WORKSPACE}/${FOLDER}`) ?? fs.create(fs.resolve(WORKSPACE), FOLDER, "dir");
  let free = name;
  for (let number = 2; fs.child(folder, free); number++) free = numbered(name, number);
  fs.write(fs.create(folder, free, "file"), 0, data);
  return `${WORKSPACE}/${FOLDER}/${free}`;
}

export async function callTool(kernel: Kernel, process: Process): Promise<number> {
  try {
    const { has, operands } = parseOptions(process.argv.slice(1), "json list h|help");
    const [name, ...words] = operands;
    if (has("list")) {
      const tools = await kernel.page.request({ kind: "tools" });
      const lines = tools.map((tool) => `${tool.name}\t${tool.description.replace(/\s+/g, " ")}\n`);
      print(process.stdout, has("json") ? `${JSON.stringify(tools)}\n` : lines.join(""));
      return 0;
    }
    if (!name || has("h")) {
      print(has("h") ? process.stdout : process.stderr, USAGE);
      return has("h") ? 0 : 2;
    }
    const reply = await kernel.page.request({ kind: "tool", name, input: inputOf(words, process) });
    const { text, isError } = reply;
    const files = reply.files.map((file) => save(kernel, file.name, file.data));
    if (has("json") && !isError) {
      print(process.stdout, `${JSON.stringify({ text, value: JSON.parse(reply.value), files })}\n`);
      return 0;
    }
    print(isError ? process.stderr : process.stdout, text === "" || text.endsWith("\n") ? text : `${text}\n`);
    for (const path of files) print(process.stderr, `Saved ${path}\n`);
    return isError ? 1 : 0;
  } catch (error) {
    print(process.stderr, `call-tool: ${messageOf(error)}\n`);
    return 2;
  }
}

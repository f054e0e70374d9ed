import { quoteCommand } from "../../core/exec.ts";
import type { Script, ScriptParameter } from "../../core/script.ts";
import type { Skill } from "../../core/skill.ts";
import { validInput } from "../../core/validate.ts";
import { nameOf } from "../../files/paths.ts";
import { interpreterByEnding } from "../../sandbox/layout.ts";
import type { SkillReader } from "../toolkit.ts";
import { scriptOf, typedOf } from "../typed.ts";
import { Parser, readArgparse } from "./argparse.ts";
import { inputSchemaOf, PLAIN_ARGUMENTS, wordsOf } from "./command-line.ts";

/** A longer script is generated or bundled; it still runs, with a plain list of arguments. */
const MOST_SOURCE_BYTES = 300_000;
const MOST_DESCRIPTION_CHARS = 300;
const NOT_A_PROGRAM =
  /(^|\/)(tests?|node_modules|assets|templates|examples|references)\/|(^|\/)(test_|_)[^/]*$/;
const STARTS_ITSELF = /__name__\s*==\s*["']__main__|\bsys\.argv\b|\.parse_args\(|^#!/;

type Found = Pick<Script, "path" | "command" | "description" | "parameters"> & { further?: ScriptParameter };

const firstParagraph = (text: string): string =>
  (text.trim().split(/\n\s*\n/)[0] ?? "").replace(/\s+/g, " ").slice(0, MOST_DESCRIPTION_CHARS);

function commandsOf(parser: Parser, above: Found): Found[] {
  const depth = above.command.length;
  const taken = (name: string) => above.parameters.some((parameter) => parameter.name === name);
  const own = parser.arguments.flatMap((argument) => (taken(argument.name) ? [] : { ...argument, depth }));
  const description = firstParagraph(parser.description) || above.description;
  const found = { ...above, description, parameters: [...above.parameters, ...own] };
  const commands = [...parser.commands].flatMap(([word, inner]) =>
    commandsOf(inner, { ...found, command: [...above.command, word] }),
  );
  if (parser.complete) return commands.length > 0 ? commands : [found];
  const further: ScriptParameter = {
    name: found.parameters.some(({ name }) => name === "args") ? "more_args" : "args",
    type: "string",
    description: PLAIN_ARGUMENTS,
    required: false,
    list: "together",
    depth,
  };
  return [...commands, { ...found, parameters: [...found.parameters, further], further }];
}

async function read(path: string, blob: Blob | undefined, body: string): Promise<Found[]> {
  const source = blob && blob.size <= MOST_SOURCE_BYTES ? (await blob.text()).replace(/\r\n?/g, "\n") : "";
  const isPython = interpreterByEnding(path) === "python";
  const isNamed = body.includes(nameOf(path));
  if (!isNamed && !STARTS_ITSELF.test(source) && !/\.(sh|bash)$/.test(path)) return [];
  const { docstring, parser } = isPython
    ? await readArgparse(source)
    : { docstring: /^(?:#!.*\n)?\s*(?:#|\/\/|\/\*+\s*\*?) *(.+)/.exec(source)?.[1] ?? "", parser: undefined };
  const unknown = Object.assign(new Parser(), { complete: false });
  return commandsOf(parser ?? unknown, {
    path,
    command: [],
    description: firstParagraph(docstring),
    parameters: [],
  });
}

/** The ways to run a skill's scripts, read from their source. Modules that only others import are left out. */
export async function readScripts(skill: Skill, library: SkillReader): Promise<Script[]> {
  const body = await library.body(skill.name);
  const typed = typedOf(skill).map(scriptOf);
  const paths = skill.files.filter(
    (path) =>
      interpreterByEnding(path) &&
      !typed.some((it) => it.path === path) &&
      (!NOT_A_PROGRAM.test(path) || body.includes(` ${path}`)),
  );
  const each = await Promise.all(
    paths.map(async (path) => read(path, await library.read(skill.name, path), body)),
  );
  const names = new Set(typed.map(({ name }) => name));
  const plain = each.flat().map(({ further, ...found }) => {
    const words = [nameOf(found.path).replace(/\.\w+$/, ""), ...found.command];
    const stem = words.join("_").replace(/\W/g, "_").slice(-56);
    let name = stem;
    for (let number = 2; names.has(name); number++) name = `${stem}_${number}`;
    names.add(name);
    const inputSchema = inputSchemaOf(found.parameters);
    const commandLine = (values: Record<string, unknown>) =>
      quoteCommand([
        `${skill.dir}/${found.path}`,
        ...wordsOf(found, validInput({ name, inputSchema }, values), further),
      ]);
    return { ...found, name, inputSchema, commandLine };
  });
  return [...typed, ...plain];
}

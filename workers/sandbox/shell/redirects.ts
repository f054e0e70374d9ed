import type { SimpleCommandNode } from "just-bash";
import { expandRedirectTarget, expandWord } from "just-bash/browser";
import { encode } from "./bytes.ts";
import { explain } from "./files.ts";
import type { Shell } from "./shell.ts";
import { deviceAt, Input, type Stream } from "./streams.ts";

export type Redirection = SimpleCommandNode["redirections"][number];

const FIRST_NAMED_DESCRIPTOR = 10;

const reading = (text: string): Stream => ({ input: new Input(() => encode(text), "pipe") });

async function expandTarget({ ctx }: Shell, { operator, target }: Redirection): Promise<string> {
  if (target.type === "HereDoc") {
    const text = await expandWord(ctx, target.content);
    return target.stripTabs ? text.replace(/^\t+/gm, "") : text;
  }
  if (operator === "<<<") return `${await expandWord(ctx, target)}\n`;
  const expanded = await expandRedirectTarget(ctx, target);
  if ("error" in expanded) throw new Error(expanded.error.replace("bash: ", "").trim());
  return expanded.target;
}

/** The stream that a redirection opens, or nothing if it closes one. */
function open(shell: Shell, operator: Redirection["operator"], target: string): Stream | undefined {
  if (operator.startsWith("<<")) return reading(target);
  if (operator.endsWith("&") && /^(\d+-?|-)$/.test(target)) {
    const stream = shell.descriptors.get(Number.parseInt(target, 10));
    if (!stream && target !== "-") throw new Error(`${target}: Bad file descriptor`);
    return stream;
  }
  if (!target) throw new Error(": No such file or directory");
  const { files, state } = shell;
  const path = files.resolvePath(state.cwd, target);
  const device = deviceAt(path, shell.descriptors);
  if (device) return device;
  const append = operator.endsWith(">>") || operator === "<>";
  const guarded = state.options.noclobber && !append && operator !== "<" && operator !== ">|";
  if (guarded && files.find(path)) throw new Error(`${target}: cannot overwrite existing file`);
  try {
    const write = operator === "<" ? undefined : files.openForWriting(path, append);
    return { write, input: operator.startsWith("<") ? files.openForReading(path) : undefined };
  } catch (error) {
    throw new Error(explain(Object.assign(error as Error, { path: target })));
  }
}

function descriptorOf(shell: Shell, { fd, fdVariable, operator }: Redirection, closing: boolean): number {
  if (!fdVariable) return fd ?? (operator.startsWith("<") ? 0 : 1);
  if (closing) return Number(shell.state.env.get(fdVariable));
  const free = Math.max(FIRST_NAMED_DESCRIPTOR - 1, ...shell.descriptors.keys()) + 1;
  shell.state.env.set(fdVariable, String(free));
  return free;
}

/** Applies one redirection to the shell, and notes in `replaced` what each descriptor led to before. */
export async function redirect(
  shell: Shell,
  redirection: Redirection,
  replaced: Map<number, Stream | undefined>,
): Promise<void> {
  const { operator, fd } = redirection;
  const target = await expandTarget(shell, redirection);
  const stream = open(shell, operator, target);
  const both = operator.startsWith("&") || (operator === ">&" && fd === null && !/^[\d-]+$/.test(target));
  for (const descriptor of both ? [1, 2] : [descriptorOf(shell, redirection, !stream)]) {
    if (!replaced.has(descriptor)) replaced.set(descriptor, shell.descriptors.get(descriptor));
    shell.connect(descriptor, stream);
  }
}

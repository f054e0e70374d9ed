import { quoteCommand } from "../core/exec.ts";
import { formatBytes } from "../core/limits.ts";
import type { Tool, ToolContext, ToolResult } from "../core/tool.ts";
import { sha256 } from "../files/contents.ts";
import { resolvePath, WORKSPACE, workspacePath } from "../files/paths.ts";
import type { Workspace } from "../files/workspace.ts";
import { OFFSET, objectOf, pageOf, STRING, someNames, type Workbench } from "./toolkit.ts";

const relative = (path: string): string => workspacePath(path).slice(WORKSPACE.length + 1);

function checkSize(bench: Workbench, path: string, { size }: Blob): void {
  if (size <= bench.limits.outputBytes) return;
  throw new Error(`${path} is too large for this tool (${formatBytes(size)}). Use head, grep or a script.`);
}

/** One page of a text file, with secrets masked. */
export async function showFile(
  bench: Workbench,
  { path, blob, offset = 0 }: { path: string; blob: Blob; offset?: number },
  { budget }: ToolContext,
): Promise<ToolResult> {
  checkSize(bench, path, blob);
  const text = await blob.text();
  if (text.includes("\0"))
    throw new Error(`${path} is not UTF-8 text. Read it with a skill's script or Python.`);
  return { output: pageOf(bench.mask(text), offset, budget.output) || "(empty)", paged: true };
}

/** Reads a path as a command would: in /tmp, in a skill, or in the folder that a collection shares. */
async function showSandboxFile(
  bench: Workbench,
  { path, offset }: { path: string; offset?: number },
  context: ToolContext,
): Promise<ToolResult | undefined> {
  const command = quoteCommand(["cat", path.replace(/^-/, "./-")]);
  const { exitCode, stdout, readFromSkill } = await bench.exec(command, { signal: context.signal });
  if (exitCode !== 0) return undefined;
  const page = await showFile(bench, { path, blob: new Blob([stdout]), offset }, context);
  if (readFromSkill.length === 0) return page;
  return { ...page, output: `[The skill's own file, not the user's]\n${page.output}`, readFromSkill };
}

/** Named by content, so that the same output gives the same result and is kept once. */
export async function keepOutput(bench: Workbench, text: string, signal: AbortSignal): Promise<string> {
  const path = `tool-output/${(await sha256(text)).slice(0, 8)}.txt`;
  await bench.withFiles((workspace) => workspace.write([[path, text]]), signal);
  return path;
}

function replaceOnce(text: string, oldText: string, newText: string): string {
  // A model writes \n, whatever the file has.
  const asInFile = (part: string) => (text.includes("\r\n") ? part.replace(/\r?\n/g, "\r\n") : part);
  const pieces = text.split(text.includes(oldText) ? oldText : asInFile(oldText));
  if (pieces.length === 2) return pieces.join(asInFile(newText));
  throw new Error(
    pieces.length === 1
      ? "old_text is not in the file. Read the file and copy the text exactly."
      : `old_text is in the file ${pieces.length - 1} times. Include more of the text around it.`,
  );
}

async function exactText(path: string, blob: Blob): Promise<string> {
  const bytes = await blob.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8 text, and editing would damage it. Change it with Python.`);
  }
}

export function fileTools(bench: Workbench): Tool[] {
  const save = async (workspace: Workspace, path: string, text: string): Promise<ToolResult> => {
    const changeId = await workspace.commit(await workspace.stage([[path, text]]));
    return { output: `Saved ${relative(path)}.`, changed: [relative(path)], ...(changeId && { changeId }) };
  };
  const read: Tool<{ path: string; offset?: number }> = {
    name: "read_file",
    description: "Read a text file.",
    inputSchema: objectOf({ path: STRING }, { offset: OFFSET }),
    async run({ path, offset }, context) {
      const blob = resolvePath(WORKSPACE, path).startsWith(`${WORKSPACE}/`)
        ? await bench.withFiles(async (workspace) => workspace.find(path), context.signal)
        : undefined;
      if (blob) return showFile(bench, { path, blob, offset }, context);
      const elsewhere = await showSandboxFile(bench, { path, offset }, context);
      if (elsewhere) return elsewhere;
      const files = await bench.withFiles(async (workspace) => workspace.list(), context.signal);
      throw new Error(
        `There is no file ${path}. The workspace has: ${someNames(files.map((file) => file.path))}.`,
      );
    },
  };
  const write: Tool<{ path: string; content: string }> = {
    name: "write_file",
    description: "Create or replace a file in /workspace.",
    inputSchema: objectOf({ path: STRING, content: STRING }),
    run: ({ path, content }, { signal }) =>
      bench.withFiles((workspace) => save(workspace, path, content), signal),
  };
  const edit: Tool<{ path: string; old_text: string; new_text: string }> = {
    name: "edit_file",
    description: "Replace text that occurs once in a file.",
    inputSchema: objectOf({ path: STRING, old_text: { ...STRING, minLength: 1 }, new_text: STRING }),
    run: ({ path, old_text, new_text }, { signal }) =>
      bench.withFiles(async (workspace) => {
        const blob = workspace.read(path);
        checkSize(bench, path, blob);
        return save(workspace, path, replaceOnce(await exactText(path, blob), old_text, new_text));
      }, signal),
  };
  const list: Tool<{ offset?: number }> = {
    name: "list_files",
    description: "List /workspace.",
    inputSchema: objectOf({}, { offset: OFFSET }),
    async run({ offset = 0 }, { signal, budget }) {
      const files = await bench.withFiles(async (workspace) => workspace.list(), signal);
      const lines = files.map(({ path, size }) => `${path} (${formatBytes(size)})`).join("\n");
      return {
        output: pageOf(bench.mask(lines), offset, budget.output) || "The workspace is empty.",
        paged: true,
      };
    },
  };
  return [read, write, edit, list];
}

import type { CallToolResult } from "@modelcontextprotocol/client";
import { mimes } from "mrmime";
import type { ToolOutcome } from "../core/tool.ts";

/** The table has rarer endings for these first. */
const USUAL_ENDINGS: Record<string, string> = {
  "image/jpeg": "jpg",
  "audio/mpeg": "mp3",
  "text/plain": "txt",
};

function fileOf(base64: string, type: string | undefined, wanted: string): File {
  const essence = type?.split(";")[0]?.trim().toLowerCase() ?? "";
  const ending = Object.hasOwn(USUAL_ENDINGS, essence)
    ? USUAL_ENDINGS[essence]
    : (Object.keys(mimes).find((known) => mimes[known] === essence) ?? "bin");
  const name =
    wanted
      .replace(/[^\p{L}\p{N}._-]+/gu, "_")
      .slice(-80)
      .replace(/^[.-]+/, "") || "file";
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new File([bytes], /\.\w{1,5}$/.test(name) ? name : `${name}.${ending}`, { type: essence });
}

/** Text stays text, and anything binary becomes a file: base64 would only fill a model's window. */
export function outcomeOf(result: CallToolResult, tool: string, mask: (text: string) => string): ToolOutcome {
  const files: File[] = [];
  const texts: string[] = [];
  for (const block of result.content ?? []) {
    if (block.type === "text") texts.push(block.text);
    else if (block.type === "resource_link") {
      texts.push(`[Link: ${block.name}, ${block.uri}]${block.description ? ` ${block.description}` : ""}`);
    } else if (block.type !== "resource")
      files.push(fileOf(block.data, block.mimeType, tool.replaceAll(".", "_")));
    else if ("text" in block.resource)
      texts.push(`[Resource: ${block.resource.uri}]\n${block.resource.text}`);
    else {
      const { blob, mimeType, uri } = block.resource;
      files.push(
        fileOf(
          blob,
          mimeType,
          uri
            .replace(/[?#].*/s, "")
            .split("/")
            .at(-1) || tool,
        ),
      );
    }
  }
  const json = JSON.stringify(result.structuredContent, (_, part) =>
    typeof part === "string" ? mask(part) : part,
  );
  const text = mask(texts.join("\n"));
  return {
    text: text || (json ?? ""),
    value: json === undefined ? text : JSON.parse(json),
    isError: result.isError === true,
    files,
  };
}

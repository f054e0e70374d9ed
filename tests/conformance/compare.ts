import { isUtf8 } from "node:buffer";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import type { Outcome } from "./manifest.ts";

const SHOWN_LINES = 40;

/** All that is compared, as text by name. A zip stands for its members, since it also holds the time of day. */
function comparable({ exitCode, stdout, files, folders }: Outcome, mask: RegExp[]): Map<string, string> {
  const normal = (text: string) =>
    mask.reduce(
      (rest, pattern) => rest.replace(pattern, "<masked>"),
      folders.reduce((rest, folder) => rest.replaceAll(folder, "<folder>"), text),
    );
  const parts = new Map([
    ["exit code", `${exitCode}\n`],
    ["stdout", normal(stdout)],
  ]);
  const add = (name: string, data: Buffer) => {
    if (data.toString("latin1", 0, 4) === "PK\x03\x04") {
      for (const [member, bytes] of Object.entries(unzipSync(data)))
        add(`${name}:${member}`, Buffer.from(bytes));
    } else if (isUtf8(data)) parts.set(name, normal(data.toString()));
    else
      parts.set(name, `${data.length} bytes, SHA-256 ${createHash("sha256").update(data).digest("hex")}\n`);
  };
  for (const [path, data] of files) add(`file ${path}`, data);
  return parts;
}

/** A diff for each part that differs. */
export function differences(expected: Outcome, actual: Outcome, mask: RegExp[], scratch: string): string[] {
  const [before, after] = [comparable(expected, mask), comparable(actual, mask)];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [left, right] = [before.get(name), after.get(name)];
    if (left === right) return [];
    if (left === undefined || right === undefined)
      return [`${name} is ${right === undefined ? "missing" : "extra"}`];
    writeFileSync(join(scratch, "expected"), left);
    const { stdout } = spawnSync("diff", ["-a", "-U1", join(scratch, "expected"), "-"], {
      input: right,
      encoding: "utf8",
    });
    const lines = stdout.trimEnd().split("\n").slice(2);
    const cut = lines.length > SHOWN_LINES ? [`(${lines.length - SHOWN_LINES} more lines)`] : [];
    return [[`${name}:`, ...lines.slice(0, SHOWN_LINES), ...cut].join("\n")];
  });
}

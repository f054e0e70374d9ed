import { type StructuredPatch, structuredPatch } from "diff";
import type { FileUpdate } from "../../index.ts";
import { useStyles } from "../context.ts";
import { Card } from "../parts/card.tsx";
import { Problem, Waiting } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { useLoaded } from "../parts/use-loaded.ts";
import css from "./library.css?inline";
import { useStrings } from "./strings.ts";

const OPEN_FILES = 3;
const MAX_BYTES = 1024 * 1024;
const MAX_EDITS = 3000;

export function Diffs({ files }: { files: FileUpdate[] }) {
  useStyles(css);
  const s = useStrings();
  return (
    <Paged class="stack" items={files} first={30}>
      {(file, index) => (
        <li key={file.path}>
          <Card
            icon="file"
            label={s.changes[!file.before ? "added" : !file.after ? "removed" : "changed"]}
            subject={file.path}
            startsOpen={index < OPEN_FILES}
          >
            <Diff file={file} />
          </Card>
        </li>
      )}
    </Paged>
  );
}

async function hunksOf({ before, after }: FileUpdate): Promise<StructuredPatch["hunks"] | null> {
  if (Math.max(before?.size ?? 0, after?.size ?? 0) > MAX_BYTES) return null;
  const [old = "", now = ""] = await Promise.all([before?.text(), after?.text()]);
  if (old.includes("\0") || now.includes("\0")) return null;
  return structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength: MAX_EDITS })?.hunks ?? null;
}

function Diff({ file }: { file: FileUpdate }) {
  const s = useStrings();
  const { value: hunks, error } = useLoaded(() => hunksOf(file), [file]);
  if (hunks === undefined) return error ? <Problem text={error} /> : <Waiting />;
  if (hunks === null) return <p class="tool-note">{s.noDiff}</p>;
  return (
    <pre class="diff">
      {hunks.map(({ oldStart, newStart, lines }) => [
        <span key={oldStart} class="hunk">{`@@ -${oldStart} +${newStart}`}</span>,
        lines.map((line, index) => {
          const Tag = line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span";
          return <Tag key={index}>{`${line[0]} ${line.slice(1)}`}</Tag>;
        }),
      ])}
    </pre>
  );
}

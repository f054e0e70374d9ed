import Papa from "papaparse";
import { useMemo } from "preact/hooks";
import { useStrings } from "./strings.ts";
import type { TextFile } from "./viewer.tsx";

const MAX_CELLS = 5000;
const MAX_COLUMNS = 100;
const MAX_ROWS = 500;
const MAX_CHARS = 2_000_000;
const NUMBER = /^[-+(]?\p{Sc}?\d[\d.,]*[%)]?$/u;

export function TablePreview({ text }: TextFile) {
  const s = useStrings();
  const { rows, width, cut } = useMemo(() => {
    const { data, meta } = Papa.parse<string[]>(text.slice(0, MAX_CHARS), {
      preview: MAX_ROWS,
      skipEmptyLines: true,
    });
    const widest = Math.max(1, ...data.map((row) => row.length));
    const width = Math.min(widest, MAX_COLUMNS);
    const rows = data.slice(0, Math.floor(MAX_CELLS / width));
    const cut = meta.truncated || rows.length < data.length || width < widest || text.length > MAX_CHARS;
    return { rows, width, cut };
  }, [text]);
  const columns = Array.from({ length: width }, (_, column) => column);
  const [head = [], ...body] = rows;
  const align = columns.map((column) =>
    body.every((row) => !row[column] || NUMBER.test(row[column])) ? "align-right" : undefined,
  );
  return (
    <>
      <p class="viewer-note">{cut ? s.cut : s.size(body.length, width)}</p>
      <table class="grid">
        <thead>
          <tr>
            {columns.map((column) =>
              head[column]?.trim() ? (
                <th key={column} class={align[column]}>
                  {head[column]}
                </th>
              ) : (
                <td key={column} />
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {body.map((row, index) => (
            <tr key={index}>
              {columns.map((column) => (
                <td key={column} class={align[column]}>
                  {row[column]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

import { BlobReader, type Entry, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";

const MOST_SHEETS = 4;
const SHEET_CHARS = 60_000;
const STRINGS_CHARS = 1_000_000;

/** The start of a part. A sheet may unpack to gigabytes, so reading stops there. */
async function headOf(entry: Entry | undefined, chars: number): Promise<string> {
  if (!entry || entry.directory) return "";
  const { readable, writable } = new TextDecoderStream();
  const stop = new AbortController();
  const reader = readable.getReader();
  // Stopping early fails the unpacking, and a damaged part just ends the text.
  entry.getData(writable, { signal: stop.signal }).catch(() => reader.cancel().catch(() => {}));
  let text = "";
  for (let part = await reader.read(); !part.done && text.length < chars; part = await reader.read())
    text += part.value;
  stop.abort();
  await reader.cancel();
  return text.slice(0, chars);
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const decode = (xml: string): string =>
  xml.replace(/&(?:#(x?[\da-f]{1,5})|(\w+));/gi, (all, code, name) =>
    code ? String.fromCodePoint(Number(`0${code}`) || 63) : (ENTITIES[name] ?? all),
  );
/** What follows each opening of `tag`. Patterns rather than a parser, since the text ends in mid-document. */
const piecesOf = (xml: string, tag: string): string[] =>
  xml.split(new RegExp(`<(?:\\w+:)?${tag}(?=[ >/])`)).slice(1);
const attribute = (piece: string, name: string): string =>
  decode(new RegExp(`^[^>]* ${name}="([^"]*)"`).exec(piece)?.[1] ?? "");
const textIn = (xml: string, tag: string): string =>
  decode(
    piecesOf(xml, tag)
      .map((piece) => /^[^>]*>([^<]*)/.exec(piece)?.[1] ?? "")
      .join(""),
  );

/** The first rows of a workbook's sheets, or the first paragraphs of a document. */
export async function officeLines(blob: Blob, rows: number): Promise<string[]> {
  const entries = await new ZipReader(new BlobReader(blob), { useWebWorkers: false }).getEntries();
  const part = (path: string, chars = SHEET_CHARS) =>
    headOf(
      entries.find(({ filename }) => filename === path),
      chars,
    );
  const paragraphs = piecesOf(await part("word/document.xml"), "p").map((piece) => textIn(piece, "t"));
  if (paragraphs.length > 0) return paragraphs.filter(Boolean).slice(0, rows);

  const sheets = piecesOf(await part("xl/workbook.xml"), "sheet");
  const links = piecesOf(await part("xl/_rels/workbook.xml.rels"), "Relationship");
  const strings = piecesOf(await part("xl/sharedStrings.xml", STRINGS_CHARS), "si");
  const cellText = (cell: string) => {
    const value = textIn(cell, "v") || textIn(cell, "t");
    if (attribute(cell, "t") !== "s") return value;
    const shared = strings[Number(value)];
    return shared === undefined ? "…" : textIn(shared, "t");
  };
  const rowText = (row: string) => {
    const cells: string[] = [];
    for (const cell of piecesOf(row, "c")) {
      // Empty cells are not stored, so a cell's address gives its column.
      const letters = [...(/^[A-Z]{1,3}/.exec(attribute(cell, "r"))?.[0] ?? "")];
      const column = letters.reduce((total, letter) => total * 26 + letter.charCodeAt(0) - 64, 0);
      cells[column > 0 ? column - 1 : cells.length] = cellText(cell);
    }
    return cells.some(Boolean) ? cells.join(" | ") : "";
  };
  const lines =
    sheets.length > 1 ? [`Sheets: ${sheets.map((sheet) => attribute(sheet, "name")).join(", ")}`] : [];
  for (const sheet of sheets.slice(0, MOST_SHEETS)) {
    const link = links.find((piece) => attribute(piece, "Id") === attribute(sheet, "\\w+:id")) ?? "";
    const xml = await part(attribute(link, "Target").replace(/^(\/xl\/)?/, "xl/"));
    const range = attribute(piecesOf(xml, "dimension")[0] ?? "", "ref");
    lines.push(
      `Sheet ${JSON.stringify(attribute(sheet, "name"))}${range && ` (${range})`}:`,
      ...piecesOf(xml, "row")
        .slice(0, rows * 5)
        .map(rowText)
        .filter(Boolean)
        .slice(0, rows),
    );
  }
  return lines;
}

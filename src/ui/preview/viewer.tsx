import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { formatBytes } from "../../index.ts";
import { useStyles, useUi } from "../context.ts";
import { Code } from "../markdown/code.tsx";
import { CopyButton, IconButton } from "../parts/buttons.tsx";
import { Modal } from "../parts/dialog.tsx";
import { lazy, Problem, Waiting } from "../parts/lazy.tsx";
import { Segments } from "../parts/segments.tsx";
import { useLoaded } from "../parts/use-loaded.ts";
import { dataUrl, extensionOf, imageTypeOf, type Place } from "../state/folder.ts";
import { saveFile } from "../transfer/save-file.ts";
import { PagePreview, SvgPreview } from "./frame.tsx";
import css from "./preview.css?inline";
import { useStrings } from "./strings.ts";

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_CHARS = 200_000;

export type TextFile = Place & { text: string };

const Table = lazy(async () => (await import("./table.tsx")).TablePreview);
const Document = lazy(async () => (await import("./document.tsx")).DocumentPreview);
const Pdf = lazy(async () => (await import("./pdf.tsx")).PdfPreview);

/** The text formats that look other than their source. */
const RENDERED = new Map<string, (file: TextFile) => preact.ComponentChildren>([
  ["csv", (file) => <Table {...file} />],
  ["tsv", (file) => <Table {...file} />],
  ["md", (file) => <Start text={file.text}>{(text) => <Document {...file} text={text} />}</Start>],
  ["html", (file) => <PagePreview {...file} />],
  ["htm", (file) => <PagePreview {...file} />],
  ["svg", (file) => <SvgPreview {...file} />],
  ["json", ({ text }) => <Source text={indented(text)} language="json" />],
]);

export function Viewer({ folder, path }: Place) {
  useStyles(css);
  const ui = useUi();
  const s = useStrings();
  const mode = useSignal<keyof typeof s.modes>("preview");
  const { value: bytes, error } = useLoaded(() => folder.read(path), [folder.version?.(path)]);
  const extension = extensionOf(path);
  const type = imageTypeOf(path);
  const isBinary = extension === "pdf" || (type !== undefined && extension !== "svg");
  const text = useMemo(
    () =>
      bytes && bytes.length <= MAX_BYTES && !isBinary && !bytes.subarray(0, 8000).includes(0)
        ? new TextDecoder().decode(bytes)
        : undefined,
    [bytes],
  );
  const render = RENDERED.get(extension);
  const close = () => (ui.previewed.value = undefined);

  const body = () => {
    if (!bytes) return error ? <Problem text={error} /> : <Waiting />;
    if (bytes.length === 0) return <p class="empty">{s.empty}</p>;
    if (bytes.length > MAX_BYTES) return <p class="empty">{s.tooLarge}</p>;
    if (isBinary) return type ? <Raster bytes={bytes} type={type} path={path} /> : <Pdf bytes={bytes} />;
    if (text === undefined) return <p class="empty">{s.none}</p>;
    if (render && mode.value === "preview") return render({ folder, path, text });
    return <Source text={text} language={extension} />;
  };
  return (
    <Modal class="dialog viewer" label={path} onClose={close}>
      <div class="viewer-head">
        <h2 class="clip">
          {path} <span class="meta">{bytes && formatBytes(bytes.length)}</span>
        </h2>
        <IconButton class="viewer-close" icon="close" label={ui.t.close} onClick={close} />
        {render && text && (
          <Segments
            label={s.view}
            options={s.modes}
            value={mode.value}
            onChange={(to) => (mode.value = to)}
          />
        )}
        <div class="viewer-actions">
          {text && <CopyButton text={() => text} />}
          {bytes && <IconButton icon="download" label={s.download} onClick={() => saveFile(path, bytes)} />}
        </div>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard. */}
      <div class="viewer-body" tabIndex={0}>
        {body()}
      </div>
    </Modal>
  );
}

function Raster({ bytes, type, path }: { bytes: BlobPart; type: string; path: string }) {
  const s = useStrings();
  const broken = useSignal(false);
  const { value: url } = useLoaded(() => dataUrl(bytes, type), [bytes]);
  if (broken.value) return <p class="empty">{s.badImage}</p>;
  return url ? (
    <img class="raster" src={url} alt={path} onError={() => (broken.value = true)} />
  ) : (
    <Waiting />
  );
}

function Start({ text, children }: { text: string; children(start: string): preact.ComponentChildren }) {
  const s = useStrings();
  return (
    <>
      {text.length > MAX_CHARS && <p class="viewer-note">{s.cut}</p>}
      {children(text.slice(0, MAX_CHARS))}
    </>
  );
}

function Source({ text, language }: { text: string; language: string }) {
  return <Start text={text}>{(start) => <Code text={start} language={language} />}</Start>;
}

/** JSON on one line gets line breaks. Numbers keep their digits, which a double would round. */
function indented(text: string): string {
  const { rawJSON } = JSON as { rawJSON?(source: string): unknown };
  if (!rawJSON || text.length > MAX_CHARS || text.trim().includes("\n")) return text;
  const keepDigits = (_key: string, value: unknown, context?: { source: string }) =>
    typeof value === "number" && context ? rawJSON(context.source) : value;
  try {
    return JSON.stringify(JSON.parse(text, keepDigits), null, 2);
  } catch {
    return text;
  }
}

import { GlobalWorkerOptions, getDocument, type PDFDocumentProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import workerUrl from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?worker&url";
import { useRef } from "preact/hooks";
import { Problem, Waiting } from "../parts/lazy.tsx";
import { Paged } from "../parts/paged.tsx";
import { useLoaded } from "../parts/use-loaded.ts";
import { useSeen } from "../parts/use-seen.ts";
import { useStrings } from "./strings.ts";

GlobalWorkerOptions.workerSrc = workerUrl;

const MAX_PIXELS = 8_000_000;

/** Character maps (Chinese text needs them), symbol fonts and image decoders, each fetched only if a PDF asks. */
const ASSETS = import.meta.glob<string>(
  "/node_modules/pdfjs-dist/{cmaps/*.bcmap,standard_fonts/Foxit{Symbol,Dingbats}.pfb,wasm/{jbig2,openjpeg}.wasm}",
  { query: "?url", import: "default", eager: true, exhaustive: true },
);

async function asset(path: string): Promise<Uint8Array> {
  const url = ASSETS[`/node_modules/pdfjs-dist/${path}`];
  const response = url ? await fetch(url) : undefined;
  if (!response?.ok) throw new Error(`${path} could not be loaded.`);
  return new Uint8Array(await response.arrayBuffer());
}

const FACTORIES = {
  CMapReaderFactory: class {
    fetch = async ({ name }: { name: string }) => ({
      cMapData: await asset(`cmaps/${name}.bcmap`),
      isCompressed: true,
    });
  },
  StandardFontDataFactory: class {
    fetch = ({ filename }: { filename: string }) => asset(`standard_fonts/${filename}`);
  },
  WasmFactory: class {
    fetch = ({ filename }: { filename: string }) => asset(`wasm/${filename}`);
  },
};

/** Pages are drawn as pictures. A PDF's scripts, links and forms are never run or shown. */
export function PdfPreview({ bytes }: { bytes: Uint8Array }) {
  const s = useStrings();
  const { value, error } = useLoaded(
    async (signal) => {
      // The worker takes the buffer, and Download still needs it.
      const task = getDocument({
        data: bytes.slice(),
        isEvalSupported: false,
        useWorkerFetch: false,
        ...FACTORIES,
      });
      signal.addEventListener("abort", () => task.destroy());
      const pdf = await task.promise.catch((error) => {
        throw error?.name === "PasswordException" ? new Error(s.locked) : error;
      });
      const { width, height } = (await pdf.getPage(1)).getViewport({ scale: 1 });
      return { pdf, ratio: width / height };
    },
    [bytes],
  );
  if (!value) return error ? <Problem text={error} /> : <Waiting />;
  const numbers = Array.from({ length: value.pdf.numPages }, (_, index) => index + 1);
  return (
    <Paged class="pdf" items={numbers} first={50}>
      {(number) => <PdfPage key={number} {...value} number={number} />}
    </Paged>
  );
}

/** Only pages near the screen hold pixels. */
function PdfPage({ pdf, ratio, number }: { pdf: PDFDocumentProxy; ratio: number; number: number }) {
  const s = useStrings();
  const ref = useRef<HTMLCanvasElement>(null);
  const near = useSeen(ref, false);
  const { value: text, error } = useLoaded(
    async (signal) => {
      const canvas = ref.current as HTMLCanvasElement;
      canvas.width = 0;
      if (!near) return "";
      const page = await pdf.getPage(number);
      signal.throwIfAborted();
      const { width, height } = page.getViewport({ scale: 1 });
      const scale = Math.min(
        (canvas.clientWidth * Math.max(devicePixelRatio, 2)) / width,
        Math.sqrt(MAX_PIXELS / width / height),
      );
      Object.assign(canvas, { width: width * scale, height: height * scale });
      canvas.style.aspectRatio = String(width / height);
      const drawing = page.render({ canvas, viewport: page.getViewport({ scale }) });
      signal.addEventListener("abort", () => drawing.cancel());
      const [{ items }] = await Promise.all([page.getTextContent(), drawing.promise]);
      return items.map((item) => ("str" in item ? item.str : "")).join(" ");
    },
    [near, pdf],
  );
  return (
    <li>
      <canvas ref={ref} style={{ aspectRatio: String(ratio) }} />
      <Problem text={error} />
      <p class="hint">{s.page(number, pdf.numPages)}</p>
      <p class="visually-hidden">{text}</p>
    </li>
  );
}

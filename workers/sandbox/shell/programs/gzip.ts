import { type GzipOptions, gzipSync } from "fflate";
import type { Program } from "./call.ts";
import { sink } from "./members.ts";

const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

export const compress = (bytes: Uint8Array, level = 6): Uint8Array =>
  gzipSync(bytes, { level: level as GzipOptions["level"], mtime: 0 });

/** The browser's inflater checks the CRC and the length, which fflate's does not. */
export function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  const stream = new ReadableStream({
    start(controller) {
      // In pieces, since each is inflated whole.
      for (let at = 0; at < bytes.length; at += 65536) controller.enqueue(bytes.subarray(at, at + 65536));
      controller.close();
    },
  });
  return isGzip(bytes) ? stream.pipeThrough(new DecompressionStream("gzip")) : stream;
}

export const gzip: Program = (call) => {
  const { all, has, operands } = call.options(
    "c|stdout d|decompress k|keep f|force t|test n|no-name q|quiet v 1|fast 2 3 4 5 6 7 8 9|best",
  );
  const unpacks = call.name !== "gzip" || has("d") || has("t");
  const level = all.findLast(([name]) => /\d/.test(name))?.[0];
  return call.each(operands, async (typed) => {
    const bytes = call.input(typed).take();
    const inPlace = !(call.name === "zcat" || has("c") || has("t") || typed === "-");
    if (unpacks && !isGzip(bytes) && (inPlace || !has("f"))) throw new Error(`${typed}: not in gzip format`);
    const target = unpacks ? typed.replace(/\.tgz$/, ".tar").replace(/\.gz$/, "") : `${typed}.gz`;
    if (inPlace && target === typed) throw new Error(`${typed}: unknown suffix`);
    if (inPlace && !has("f") && call.files.find(call.path(target)))
      throw new Error(`${target} already exists`);
    const write = has("t") ? () => {} : call.output(inPlace ? target : "-");
    try {
      if (unpacks) await streamOf(bytes).pipeTo(sink(write));
      else write(compress(bytes, Number(level ?? 6)));
    } catch {
      if (inPlace) await call.files.rm(call.path(target));
      throw new Error(`${typed}: the data is damaged, cut short or made of several gzip files`);
    }
    if (inPlace && !has("k")) await call.files.rm(call.path(typed));
  });
};

/** `zlib` on fflate. Its output is valid, but not byte for byte what zlib itself would make. */
import { messageOf } from "../../../../src/core/errors.ts";
import { coded, unavailable } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any, Callback } from "../types.ts";
import { withCallback } from "./fs.ts";

/** Node's name for each, and fflate's. */
const CODECS = {
  gzip: "gzip",
  gunzip: "gunzip",
  deflate: "zlib",
  inflate: "unzlib",
  deflateRaw: "deflate",
  inflateRaw: "inflate",
  unzip: "decompress",
};
const CONSTANTS = {
  Z_NO_FLUSH: 0,
  Z_SYNC_FLUSH: 2,
  Z_FINISH: 4,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
};

export function createZlib(runtime: Runtime): Any {
  const zlib: Any = { ...CONSTANTS, constants: CONSTANTS };
  for (const [name, theirs] of Object.entries(CODECS)) {
    const convert = (data: unknown, options?: { level?: number }) => {
      const [bytes, level = -1] = [runtime.bytesOf(data), options?.level];
      try {
        return runtime.present(
          runtime.builtins
            .library("fflate")
            [`${theirs}Sync`](bytes, { level: level < 0 ? 6 : level, mtime: 0 }),
        );
      } catch (error) {
        throw coded("Z_DATA_ERROR", messageOf(error));
      }
    };
    const later = withCallback(runtime, convert);
    zlib[`${name}Sync`] = convert;
    zlib[name] = later;
    zlib[`create${name[0]?.toUpperCase()}${name.slice(1)}`] = (options?: object) => {
      const chunks: Uint8Array[] = [];
      return new runtime.streams.Transform({
        transform: (chunk: Uint8Array, _encoding: string, done: Callback) => done(void chunks.push(chunk)),
        flush: (done: Callback) => later(runtime.Buffer.concat(chunks), options, done),
      });
    };
  }
  for (const name of ["brotliCompress", "brotliCompressSync", "brotliDecompress", "brotliDecompressSync"])
    zlib[name] = unavailable("Brotli", "Use gzip.");
  return zlib;
}

/** Emscripten's glue around jq, as build/sandbox/real-programs.ts exports it. */
declare module "virtual:jq-runtime" {
  interface Stream {
    stream_ops: Partial<
      Record<"read" | "write", (stream: Stream, heap: Int8Array, offset: number, length: number) => number>
    >;
  }

  export interface JqRuntime {
    FS: {
      currentPath: string;
      streams: Stream[];
      ErrnoError: new (errno: number) => object;
      create(path: string): object;
      open(path: string, flags: number): Stream;
      stat(path: string): object;
    };
    callMain(args: string[]): number;
  }

  export default function createJq(options: {
    ENV: Record<string, string>;
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
  }): Promise<JqRuntime>;
}

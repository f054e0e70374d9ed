import { formatBytes } from "../../../src/core/limits.ts";
import type { Kernel } from "../kernel.ts";
import type { Process } from "../process.ts";
import { Children, inheritances } from "./children.ts";
import { createHost } from "./host.ts";
import { mountFileSystem } from "./mount.ts";
import { Scheduler } from "./scheduler.ts";
import type { StreamFs } from "./stdio.ts";

interface Main {
  (host: object): number;
  callPromising(host: object): Promise<number>;
}

const KILLED = 137;

/** Runs `python …` in an interpreter of its own. */
export async function runPython(kernel: Kernel, process: Process): Promise<number> {
  const { module, pyodide, stdio } = await kernel.programs.python();
  const { memoryBytes } = kernel.job.limits;
  module.heapLimit = memoryBytes;
  // As `loadPyodide` does. Emscripten would try the network, and report that failure instead.
  module.locateFile = (name) => {
    throw new Error(`Failed to find dynamic library "${name}"`);
  };
  const { stdin, stdout, stderr, signal } = process;
  if (signal?.aborted) return KILLED;
  Object.assign(stdio, { stdin, stdout, stderr, liveInput: inheritances.get(stdin)?.liveInput });
  mountFileSystem(module, kernel.fs, process.cwd);
  const scheduler = new Scheduler();
  const children = new Children(kernel, process, module.FS as StreamFs, scheduler.wakeForIo);
  // A new stack need only wait for the running one to leave, not for a turn of the event loop.
  Object.assign(module.API, { scheduleCallback: (start: () => void) => queueMicrotask(start) });

  const code = await new Promise<number>((resolve, reject) => {
    signal?.addEventListener("abort", () => {
      scheduler.stop();
      children.killAll();
      resolve(KILLED);
    });
    // After a fatal error the call below never settles.
    module.API.on_fatal = (error) => {
      if (error.status !== undefined) return resolve(error.status);
      const cause = /stack|recursion/i.test(error.message)
        ? "its calls were nested too deeply"
        : error.message;
      reject(new Error(`Python failed fatally: ${cause}.`));
    };
    const main: Main = pyodide.pyimport("_skilltab.main").main;
    const host = createHost(kernel, process, { module, pyodide, scheduler, children });
    // With JSPI, Python can wait for the page and for other programs.
    if (module.jspiSupported) main.callPromising(host).then(resolve, reject);
    else resolve(main(host));
  });
  scheduler.stop();
  await children.outlive();
  if (module.heapRefused)
    kernel.notes.add(
      `Python reached the memory limit of ${formatBytes(memoryBytes)}. Work on smaller pieces.`,
    );
  return code;
}

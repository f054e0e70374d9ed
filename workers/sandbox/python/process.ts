import { formatBytes } from "../../../src/core/limits.ts";
import type { Kernel } from "../kernel.ts";
import type { Process } from "../process.ts";
import { createHost } from "./host.ts";
import { mountFileSystem } from "./mount.ts";

interface Main {
  (host: object): number;
  callPromising(host: object): Promise<number>;
}

/** Runs `python …` in an interpreter of its own. */
export async function runPython(kernel: Kernel, process: Process): Promise<number> {
  const { module, pyodide, stdio } = await kernel.programs.python();
  const { memoryBytes } = kernel.job.limits;
  module.heapLimit = memoryBytes;
  Object.assign(stdio, { stdin: process.stdin, stdout: process.stdout, stderr: process.stderr });
  mountFileSystem(module, kernel.fs, process.cwd);

  const code = await new Promise<number>((resolve, reject) => {
    // After a fatal error the call below never settles.
    module.API.on_fatal = (error) => {
      if (error.status !== undefined) return resolve(error.status);
      const cause = /stack|recursion/i.test(error.message)
        ? "its calls were nested too deeply"
        : error.message;
      reject(new Error(`Python failed fatally: ${cause}.`));
    };
    const main: Main = pyodide.pyimport("_skilltab.main").main;
    const host = createHost(kernel, process, module);
    // With JSPI, Python can wait for the page and for other programs.
    if (module.jspiSupported) main.callPromising(host).then(resolve, reject);
    else resolve(main(host));
  });
  if (module.heapRefused)
    kernel.notes.add(
      `Python reached the memory limit of ${formatBytes(memoryBytes)}. Work on smaller pieces.`,
    );
  return code;
}

/** What Python may ask of its worker. `_skilltab/host.py` is the other side. */
import type { Kernel } from "../kernel.ts";
import type { Process } from "../process.ts";
import type { PyodideModule } from "./module.ts";

const O_ACCMODE = 3;

export function createHost(kernel: Kernel, process: Process, module: PyodideModule): object {
  const { skillDir, asSkill } = kernel.job;
  return {
    start: JSON.stringify({ argv: process.argv, env: process.env, skillDir, asSkill }),
    findScript: (typed: string) => kernel.findScript(typed, process.cwd),
    hasFilesOpenForWriting: () =>
      module.FS.streams.some((stream, descriptor) => descriptor > 2 && stream && stream.flags & O_ACCMODE),
  };
}

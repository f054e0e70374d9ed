import type { Kernel } from "../kernel.ts";
import type { Process } from "../process.ts";

export async function runShell(_kernel: Kernel, _process: Process): Promise<number> {
  throw new Error("The shell is not built yet.");
}

/** A sandbox worker: it boots Python, runs one job, reports, and is killed. */
import { messageOf } from "../../src/core/errors.ts";
import type { Boot, ProgramName } from "../../src/sandbox/protocol.ts";
import { Kernel } from "./kernel.ts";
import { Page } from "./page.ts";
import { Programs } from "./programs.ts";
import { makeSnapshot } from "./python/boot.ts";
import { rehearse } from "./rehearsal.ts";

/** How long a spare waits for a job before it spends the time on getting readier. */
const IDLE_MS = 300;

async function serve(boot: Boot, page: Page, programs: Programs): Promise<void> {
  if (boot.role === "snapshot") {
    const snapshot = await makeSnapshot(boot);
    return page.send({ type: "snapshot", snapshot }, [snapshot]);
  }
  await programs.preparePython();
  page.send({ type: "ready" });
  await new Kernel(await page.job, page, programs).runJob();
}

self.onmessage = ({ data: boot, ports: [port] }: MessageEvent<Boot>) => {
  self.onmessage = null;
  let isSpare = true;
  const preparations = new Map<ProgramName | "python", () => Promise<unknown>>([
    ["python", () => rehearse(boot)],
    ["shell", () => programs.shell()],
    ["node", () => programs.node().then(({ warmUp }) => isSpare && warmUp())],
  ]);
  const prepare = (name: ProgramName | "python") => {
    const preparation = isSpare ? preparations.get(name) : undefined;
    preparations.delete(name);
    return preparation?.();
  };
  const page = new Page(port as MessagePort, (expected) => {
    setTimeout(() => Promise.allSettled(["python" as const, ...expected].map(prepare)), IDLE_MS);
  });
  const programs: Programs = new Programs(boot, page);
  void page.job.then(() => (isSpare = false));
  serve(boot, page, programs).catch((error) =>
    page.send({ type: "killed", reason: `The sandbox crashed: ${messageOf(error)}` }),
  );
};

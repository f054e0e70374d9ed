/** A sandbox worker: it boots Python, runs one job, reports, and is killed. */
import { messageOf } from "../../src/core/errors.ts";
import type { Boot, Job } from "../../src/sandbox/protocol.ts";
import { Kernel } from "./kernel.ts";
import { Page } from "./page.ts";
import { Programs } from "./programs.ts";
import { makeSnapshot } from "./python/boot.ts";

/** How long a spare waits for a job before it spends the time on getting readier. */
const IDLE_MS = 150;
/** Later still, since fewer commands need Node, and one that arrives meanwhile waits for it. */
const NODE_IDLE_MS = 450;

async function serve(boot: Boot, page: Page): Promise<void> {
  if (boot.role === "snapshot") {
    const snapshot = await makeSnapshot(boot);
    return page.send({ type: "snapshot", snapshot }, [snapshot]);
  }
  const programs = new Programs(boot, page);
  await programs.preparePython();
  page.send({ type: "ready" });
  const idle = setTimeout(() => Promise.allSettled([programs.shell()]), IDLE_MS);
  let job: Job | undefined;
  const warmNode = () => programs.node().then(({ warmUp }) => job ?? warmUp());
  const longIdle = setTimeout(() => Promise.allSettled([warmNode()]), NODE_IDLE_MS);
  job = await page.job;
  clearTimeout(idle);
  clearTimeout(longIdle);
  await new Kernel(job, page, programs).runJob();
}

self.onmessage = ({ data, ports: [port] }: MessageEvent<Boot>) => {
  self.onmessage = null;
  const page = new Page(port as MessagePort);
  serve(data, page).catch((error) =>
    page.send({ type: "killed", reason: `The sandbox crashed: ${messageOf(error)}` }),
  );
};

import type { Entry } from "../../src/core/files.ts";
import { DEFAULT_LIMITS } from "../../src/core/limits.ts";
import type { Boot } from "../../src/sandbox/protocol.ts";
import { buildVolume } from "../../src/sandbox/volume.ts";
import { Kernel } from "./kernel.ts";
import { Page } from "./page.ts";
import { Programs } from "./programs.ts";

const SCRIPT = new Blob(["import os\nopen('copy', 'w').write(open(__file__).read())\nprint(os.listdir())"]);

/**
 * Runs a script of our own in an interpreter that is then thrown away. The JavaScript that every command
 * passes through is compiled on first use, which would otherwise be a third of a short command's time.
 */
export async function rehearse(boot: Boot): Promise<void> {
  if (!boot.snapshot) return;
  const entry: Entry = { kind: "file", hash: "", size: SCRIPT.size, blob: "script", offset: 0 };
  const volume = buildVolume(new Map([["/workspace/script.py", entry]]), new Map([["script", SCRIPT]]));
  const job = {
    command: ["python", "script.py"],
    env: {},
    stdin: new Uint8Array(),
    volumes: { conversation: volume, principal: volume, library: volume },
    asSkill: false,
    hidden: [],
    room: { bytes: SCRIPT.size, files: 1 },
    limits: DEFAULT_LIMITS,
  };
  const nobody = new Page(new MessageChannel().port1, () => {});
  await new Kernel(job, nobody, new Programs(boot, nobody)).runJob();
}

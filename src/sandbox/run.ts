/** One job in one worker, from its first message to its last. */
import { messageOf, SkilltabError } from "../core/errors.ts";
import { formatBytes, LONGEST_TIMER_MS } from "../core/limits.ts";
import type { SandboxWorker } from "./pool.ts";
import type { Exit, Job, Request } from "./protocol.ts";

export const EXIT = { timedOut: 124, notAllowed: 126, missing: 127, aborted: 130, killed: 137 } as const;

type Ending =
  | Exit
  | { type: "missing"; path: string }
  | { type: "unanswered"; question: string }
  | { type: "killed"; code: number; reason: string };

export interface Outcome {
  ending: Ending;
  stdout: string;
  stderr: string;
}

export interface RunControl {
  /** Aborts when the command ends. */
  signal: AbortSignal;
  /** The time limit stands still during this wait. */
  untimed<T>(wait: Promise<T>): Promise<T>;
}

export interface RunOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  serve(request: Request, run: RunControl): Promise<unknown>;
}

const ABORTED: Ending = { type: "killed", code: EXIT.aborted, reason: "The command was stopped." };

/** Never rejects, and always kills the worker. */
export function runJob(
  worker: SandboxWorker,
  job: Job,
  { timeoutMs, signal, serve }: RunOptions,
): Promise<Outcome> {
  return new Promise((resolve) => {
    const ended = new AbortController();
    const streams = {
      stdout: { decoder: new TextDecoder("utf-8", { ignoreBOM: true }), text: "" },
      stderr: { decoder: new TextDecoder("utf-8", { ignoreBOM: true }), text: "" },
    };
    let outputRoom = job.limits.outputBytes;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let timeLeft = timeoutMs;
    let runningSince = 0;
    let pauses = 0;

    const end = (ending: Ending) => {
      if (ended.signal.aborted) return;
      ended.abort();
      clearTimeout(timer);
      worker.kill();
      const { stdout, stderr } = streams;
      resolve({
        ending,
        stdout: stdout.text + stdout.decoder.decode(),
        stderr: stderr.text + stderr.decoder.decode(),
      });
    };
    const kill = (code: number, reason: string) => end({ type: "killed", code, reason });
    const timeOut = () =>
      kill(EXIT.timedOut, `The command was stopped at its time limit of ${timeoutMs / 1000} s.`);
    const startClock = () => {
      runningSince = performance.now();
      timer = setTimeout(timeOut, Math.min(timeLeft, LONGEST_TIMER_MS));
    };
    const untimed = async <T>(wait: Promise<T>): Promise<T> => {
      if (pauses++ === 0) {
        clearTimeout(timer);
        timeLeft -= performance.now() - runningSince;
        // A stream of short waits would otherwise clear every timer before it fires.
        if (timeLeft < 0) timeOut();
      }
      try {
        return await wait;
      } finally {
        if (--pauses === 0 && !ended.signal.aborted) startClock();
      }
    };

    if (worker.failure) return kill(EXIT.killed, worker.failure);
    if (signal?.aborted) return end(ABORTED);
    signal?.addEventListener("abort", () => end(ABORTED), { signal: ended.signal });
    worker.onMessage = (message) => {
      if (ended.signal.aborted) return;
      switch (message.type) {
        case "output": {
          const stream = streams[message.stream];
          stream.text += stream.decoder.decode(message.data.subarray(0, outputRoom), { stream: true });
          outputRoom -= message.data.length;
          if (outputRoom < 0) {
            const limit = formatBytes(job.limits.outputBytes);
            kill(
              EXIT.killed,
              `The command printed more than the limit of ${limit}. Write large results to a file.`,
            );
          }
          return;
        }
        case "request":
          serve(message.request, { signal: ended.signal, untimed }).then(
            (value) => worker.send({ type: "reply", id: message.id, value }),
            (error) => {
              const code = error instanceof SkilltabError ? error.code : "request-failed";
              worker.send({ type: "reply", id: message.id, error: { code, message: messageOf(error) } });
            },
          );
          return;
        case "exit":
        case "missing":
        case "unanswered":
          return end(message);
        case "killed":
          return kill(EXIT.killed, message.reason.slice(0, 2000));
        default:
          return kill(EXIT.killed, "The sandbox sent a message out of turn.");
      }
    };
    startClock();
    worker.send({ type: "job", job });
  });
}

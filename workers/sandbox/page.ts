import type {
  Job,
  ProgramName,
  Replies,
  Request,
  ToWorker,
  WorkerMessage,
} from "../../src/sandbox/protocol.ts";

/** The worker's line to the page. */
export class Page {
  readonly #port: MessagePort;
  readonly #waiting = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  #nextId = 0;
  readonly job: Promise<Job>;

  constructor(port: MessagePort, onExpect: (programs: ProgramName[]) => void) {
    this.#port = port;
    this.job = new Promise((resolve) => {
      port.onmessage = ({ data }: MessageEvent<ToWorker>) => {
        if (data.type === "job") return resolve(data.job);
        if (data.type === "expect") return onExpect(data.programs);
        if (data.type === "ping") return this.send({ type: "ready" });
        const waiting = this.#waiting.get(data.id);
        this.#waiting.delete(data.id);
        if (data.error)
          waiting?.reject(Object.assign(new Error(data.error.message), { code: data.error.code }));
        else waiting?.resolve(data.value as never);
      };
    });
  }

  send(message: WorkerMessage, transfer: Transferable[] = []): void {
    this.#port.postMessage(message, transfer);
  }

  /** Rejects with an error that has the page's `code` and message. */
  request<R extends Request>(request: R): Promise<Replies[R["kind"]]> {
    return new Promise((resolve, reject) => {
      const id = this.#nextId++;
      this.#waiting.set(id, { resolve, reject });
      this.send({ type: "request", id, request });
    });
  }
}

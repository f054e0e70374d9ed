/** Work that can be stopped from outside: a background job, or a command under `timeout`. */
export class Task {
  readonly #parent: Task | undefined;
  readonly #deadline: number;
  readonly #stopped = Promise.withResolvers<void>();
  readonly #asleep = Promise.withResolvers<void>();
  #killed = false;

  constructor(parent?: Task, timeoutMs = Number.POSITIVE_INFINITY) {
    this.#parent = parent;
    this.#deadline = performance.now() + timeoutMs;
  }

  /** Asked before each command, since a busy loop lets no timer run. */
  get isStopped(): boolean {
    return this.#killed || performance.now() >= this.#deadline || (this.#parent?.isStopped ?? false);
  }

  /** Settles when the task first sleeps. */
  get asleep(): Promise<void> {
    return this.#asleep.promise;
  }

  kill(): void {
    this.#killed = true;
    this.#stopped.resolve();
  }

  /** Ends early if the task is stopped. */
  async sleep(ms: number): Promise<void> {
    this.#asleep.resolve();
    // One more, as timers round down; no more than a timer can hold.
    const wait = Math.min(ms, this.#deadline - performance.now() + 1, 2 ** 31 - 1);
    const timer = this.#parent?.sleep(wait) ?? new Promise((resolve) => setTimeout(resolve, wait));
    await Promise.race([timer, this.#stopped.promise]);
  }
}

export interface BackgroundJob {
  task: Task;
  done: Promise<number>;
  running: boolean;
}

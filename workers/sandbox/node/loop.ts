/** A process's event loop. The journal holds the order of its turns, so a replay repeats them without waiting. */
import type { Journal } from "./journal.ts";

const TURN = "a turn of the event loop";
const DRAINED = -1;

export interface Task {
  readonly id: number;
  readonly run: () => void;
  due: number;
  keepsAlive: boolean;
}

export interface LoopHost {
  readonly stopped: boolean;
  /** Runs a callback as a turn of the process. Never throws. */
  enter(callback: () => void): void;
  /** Nothing is left to wait for. */
  drained(): void;
  /** Resolves once the browser has reported the promises that were rejected so far. */
  settle(): Promise<void>;
}

const channel = new MessageChannel();
const yielded: (() => void)[] = [];
channel.port1.onmessage = () => yielded.shift()?.();

/** Resolves after all microtasks, without the 4 ms of a nested timer. */
function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    yielded.push(resolve);
    channel.port2.postMessage(0);
  });
}

export class Loop {
  readonly #journal: Journal;
  readonly #tasks = new Map<number, Task>();
  /** By due time, from `#head` on. Cancelled tasks stay until their turn. */
  #queue: Task[] = [];
  #head = 0;
  #nextId = 0;
  #keepingAlive = 0;
  /** Promises of the browser's own that are still open. */
  #native = 0;
  wake = (): void => {};

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  schedule(run: () => void, delayMs = 0): Task {
    const task = this.#add(run);
    this.#enqueue(task, this.#journal.time(() => performance.now()) + delayMs);
    return task;
  }

  /** Starts `work` once, and calls back in a later turn. */
  perform<T>(key: string, work: () => Promise<T>, done: (error: unknown, value: T) => void): Task {
    const operation = this.#journal.once(key, () => {
      const state = { outcome: undefined as [unknown, T] | undefined, settled: Promise.resolve() };
      state.settled = work().then(
        (value) => void Object.assign(state, { outcome: [undefined, value] }),
        (error) => void Object.assign(state, { outcome: [error] }),
      );
      return state;
    });
    const task = this.#add(() => done(...(operation.outcome as [unknown, T])));
    void operation.settled.then(() => this.#enqueue(task, performance.now()));
    return task;
  }

  /** Keeps the process alive for a promise of the browser's, such as `response.json()`. */
  hold(promise: Promise<unknown>): void {
    const release = () => {
      this.#native--;
      this.wake();
    };
    this.#native++;
    promise.then(release, release);
  }

  cancel(task: Task): void {
    this.keepAlive(task, false);
    this.#tasks.delete(task.id);
  }

  keepAlive(task: Task, keepsAlive: boolean): void {
    if (this.#tasks.has(task.id)) this.#keepingAlive += Number(keepsAlive) - Number(task.keepsAlive);
    task.keepsAlive = keepsAlive;
    this.wake();
  }

  get isEmpty(): boolean {
    return this.#keepingAlive === 0 && this.#native === 0;
  }

  async run(host: LoopHost): Promise<void> {
    const journal = this.#journal;
    const take = (next: number) =>
      host.enter(() => {
        const id = journal.once(TURN, () => next);
        if (id === DRAINED) return host.drained();
        const task = this.#tasks.get(id) ?? journal.diverge(TURN);
        this.cancel(task);
        task.run();
      });
    for (await nextTurn(); !host.stopped; await nextTurn()) {
      if (journal.nextKey !== undefined) {
        // The browser's promises have no place in the journal, so they get a moment to catch up.
        if (this.#native > 0) await this.#sleep(journal.nextKey === TURN ? 20 : undefined).then(nextTurn);
        if (journal.nextKey === TURN || (journal.nextKey && this.#native === 0)) take(DRAINED);
      } else if (this.isEmpty) {
        await host.settle();
        if (this.isEmpty && !host.stopped) take(DRAINED);
      } else {
        const task = this.#first();
        const wait = task && task.due - performance.now();
        if (task && (wait as number) <= 0) take(task.id);
        else await this.#sleep(wait);
      }
    }
  }

  #add(run: () => void): Task {
    const task = { id: this.#nextId++, run, due: 0, keepsAlive: true };
    this.#tasks.set(task.id, task);
    this.#keepingAlive++;
    return task;
  }

  #enqueue(task: Task, due: number): void {
    task.due = due;
    let [low, high] = [this.#head, this.#queue.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#queue[middle] as Task).due <= task.due) low = middle + 1;
      else high = middle;
    }
    this.#queue.splice(low, 0, task);
    this.wake();
  }

  #first(): Task | undefined {
    while (this.#head < this.#queue.length && !this.#tasks.has((this.#queue[this.#head] as Task).id))
      this.#head++;
    if (this.#head * 2 > this.#queue.length) {
      this.#queue = this.#queue.slice(this.#head);
      this.#head = 0;
    }
    return this.#queue[this.#head];
  }

  #sleep(ms: number | undefined): Promise<void> {
    return new Promise((resolve) => {
      const timer = ms === undefined ? undefined : setTimeout(resolve, Math.ceil(ms));
      this.wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

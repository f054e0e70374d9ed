/** Runs jobs one at a time, in the order asked. A failed job does not stop the next. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = Promise.allSettled([result]);
    return result;
  }
}

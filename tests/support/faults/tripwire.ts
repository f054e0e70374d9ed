/**
 * An init script. It counts the page's steps (store writes, messages to workers, requests, hashes) and sets a fault
 * off at a given one, so that a seed names a point in the work however busy the machine is.
 */
export function installTripwire() {
  const workers: Worker[] = [];
  const killWorkers = () => {
    top.postMessage({ killed: workers.length }, "*");
    for (const worker of workers.splice(0)) worker.terminate();
  };
  window.Worker = class extends Worker {
    constructor(...args: ConstructorParameters<typeof Worker>) {
      super(...args);
      workers.push(this);
    }
  };
  if (window !== top) return addEventListener("message", ({ data }) => data === "kill" && killWorkers());

  const frame = () => document.querySelector("iframe");
  const faults = {
    "sandbox worker": () => frame().contentWindow.postMessage("kill", "*"),
    "sandbox frame": () => frame().remove(),
    "model worker": killWorkers,
    "tab reload": () => location.reload(),
    // The page stands still in this request while the test ends it.
    "tab close": halt,
    "tab crash": halt,
  };
  function halt() {
    const request = new XMLHttpRequest();
    request.open("GET", tripwire.haltUrl, false);
    request.send();
  }
  const tripwire = {
    steps: 0,
    killedWorkers: undefined as number | undefined,
    haltUrl: "",
    armed: undefined as { fault: keyof typeof faults; at: number } | undefined,
    /** While set, the limits of a minute or more, which end the wait for what has gone silent, last this long. */
    longestWaitMs: undefined as number | undefined,
    trip() {
      const { armed } = tripwire;
      tripwire.armed = undefined;
      if (armed) faults[armed.fault]();
    },
  };
  window.tripwire = tripwire;
  addEventListener("message", ({ data }) => (tripwire.killedWorkers = data.killed));

  const steps = [
    [IDBDatabase.prototype, "transaction"],
    [IDBObjectStore.prototype, "put"],
    [IDBTransaction.prototype, "commit"],
    [MessagePort.prototype, "postMessage"],
    [Object.getPrototypeOf(Worker.prototype), "postMessage"],
    [SubtleCrypto.prototype, "digest"],
    [window, "fetch"],
  ];
  for (const [owner, name] of steps) {
    const original = owner[name];
    owner[name] = function (...args) {
      const result = original.apply(this, args);
      if (tripwire.steps++ === tripwire.armed?.at) tripwire.trip();
      return result;
    };
  }
  const { setTimeout } = window;
  window.setTimeout = (job, ms, ...rest) =>
    setTimeout(job, ms >= 60_000 ? (tripwire.longestWaitMs ?? ms) : ms, ...rest);
}

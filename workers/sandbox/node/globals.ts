/** Node's globals. Time and chance come from the journal, so that a script that starts over sees the same again. */
import { createFetch } from "./builtins/http.ts";
import type { Runtime } from "./runtime.ts";
import { useTimeZone } from "./time-zone.ts";
import type { Any } from "./types.ts";

/** sfc32. */
function seededRandom([a = 0, b = 0, c = 0, d = 0]: Uint32Array): () => number {
  const next = () => {
    const sum = (a + b + d++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return sum >>> 0;
  };
  return () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

export function installGlobals(runtime: Runtime): void {
  const { builtins, realm, life } = runtime;
  const now = () => life.journal.time(Date.now);
  const parse = (text: unknown) => runtime.localTime?.([String(text)]) ?? Date.parse(text as string);
  const JournalledDate = new Proxy(Date, {
    construct: (target, args, derived) =>
      Reflect.construct(
        target,
        args.length === 0 ? [now()] : runtime.localTime ? [runtime.localTime(args)] : args,
        derived,
      ),
    get: (target, key) => (key === "now" ? now : key === "parse" ? parse : Reflect.get(target, key)),
  });
  if (life.start.env.TZ) runtime.localTime = useTimeZone(life.start.env.TZ);
  Date.prototype.constructor = JournalledDate;
  Math.random = seededRandom(life.journal.seed);

  const origin = life.journal.time(() => performance.now());
  const own: Any = { now: () => life.journal.time(() => performance.now()) - origin, timeOrigin: now() };
  const clock = new Proxy(performance as Any, {
    get: (target, key) => (Object.hasOwn(own, key) ? own[key] : (target[key]?.bind?.(target) ?? target[key])),
  });

  Object.assign(realm.globals, builtins.get("timers"), {
    Date: JournalledDate,
    performance: clock,
    atob: atob.bind(globalThis),
    btoa: btoa.bind(globalThis),
    structuredClone: structuredClone.bind(globalThis),
    queueMicrotask: queueMicrotask.bind(globalThis),
    fetch: createFetch(runtime),
    crypto: new Proxy({}, { get: (_, key) => builtins.get("crypto").webcrypto[key] }),
    console: builtins.get("console"),
  });
  realm.global.process = builtins.get("process");
  realm.global.Buffer = runtime.Buffer;
}

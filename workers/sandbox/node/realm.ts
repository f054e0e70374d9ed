/**
 * A command's processes share one JavaScript realm with the shell and Python. Node's globals never go on the real
 * global object: each module gets them as variables. What a script adds to the real one, or to the language's
 * prototypes, is taken off whenever another process runs. This keeps processes apart; it is no security boundary.
 */
import type { Any, Callback } from "./types.ts";

/** Node's own globals, then the worker's, which would make a library take this for a browser. */
const SCOPED =
  `process,console,Buffer,global,globalThis,Date,performance,crypto,fetch,queueMicrotask,setTimeout,
setInterval,setImmediate,clearTimeout,clearInterval,clearImmediate,atob,btoa,structuredClone,self,importScripts,
postMessage,addEventListener,location,XMLHttpRequest,Worker,WorkerGlobalScope`.replaceAll("\n", "");
const SCOPED_NAMES: ReadonlySet<PropertyKey> = new Set(SCOPED.split(","));

const CLASSES = [
  Object,
  Function,
  Array,
  String,
  Number,
  BigInt,
  Symbol,
  Promise,
  Error,
  RegExp,
  Date,
  Map,
  Set,
];
const INTRINSICS: object[] = [
  JSON,
  Math,
  Reflect,
  Intl,
  ...CLASSES,
  ...CLASSES.map(({ prototype }) => prototype),
];

type Change = [owner: object, key: PropertyKey, descriptor: PropertyDescriptor | undefined];

const { getOwnPropertyDescriptor, ownKeys, defineProperty, deleteProperty } = Reflect;
const pristine = new Map<object, Map<PropertyKey, PropertyDescriptor | undefined>>(
  INTRINSICS.map((owner) => [
    owner,
    new Map(ownKeys(owner).map((key) => [key, getOwnPropertyDescriptor(owner, key)])),
  ]),
);
/** Only those that a script has replaced: reading all of them would make the browser build every interface. */
const pristineGlobals = new Map<PropertyKey, PropertyDescriptor | undefined>();
pristine.set(globalThis, pristineGlobals);
let globalKeys: ReadonlySet<PropertyKey> = new Set();

function apply([owner, key, descriptor]: Change): void {
  if (descriptor) defineProperty(owner, key, descriptor);
  else if (!deleteProperty(owner, key)) Reflect.set(owner, key, undefined);
}

/** Undoes all changes, and returns them. */
function takeChanges(): Change[] {
  const changes: Change[] = [];
  for (const key of ownKeys(globalThis)) if (!globalKeys.has(key)) pristineGlobals.set(key, undefined);
  for (const [owner, originals] of pristine) {
    for (const key of new Set([...originals.keys(), ...(owner === globalThis ? [] : ownKeys(owner))])) {
      const [now, original] = [getOwnPropertyDescriptor(owner, key), originals.get(key)];
      if (!now === !original && Object.is(now?.value, original?.value) && now?.get === original?.get)
        continue;
      changes.push([owner, key, now]);
      apply([owner, key, original]);
    }
  }
  pristineGlobals.clear();
  return changes;
}

export interface RealmOwner {
  uncaught(error: unknown, origin: "uncaughtException" | "unhandledRejection"): void;
  hold(promise: Promise<unknown>): void;
}

let current: Realm | undefined;
const markers = new Map<unknown, () => void>();

self.addEventListener("unhandledrejection", (event) => {
  const marker = markers.get(event.reason);
  if (marker || current) event.preventDefault();
  if (marker) marker();
  else current?.owner.uncaught(event.reason, "unhandledRejection");
});
self.addEventListener("error", (event) => {
  if (current) event.preventDefault();
  current?.owner.uncaught(event.error ?? new Error(event.message), "uncaughtException");
});

/** The browser reports rejections in order, so one of our own shows when it is through with the others. */
export function rejectionsReported(): Promise<void> {
  return new Promise((resolve) => {
    // Firefox logs it before any listener can prevent that, so it says what it is.
    const marker = new Error("This is no fault: Skilltab's node is checking for unhandled rejections.");
    markers.set(marker, () => {
      markers.delete(marker);
      resolve();
    });
    void Promise.reject(marker);
  });
}

for (const [owner, names] of [
  [Response.prototype, "arrayBuffer blob bytes formData json text"],
  [Request.prototype, "arrayBuffer blob bytes formData json text"],
  [Blob.prototype, "arrayBuffer bytes text"],
  [WebAssembly, "compile instantiate"],
] as [Record<string, Callback | undefined> | Any, string][]) {
  for (const name of names.split(" ")) {
    const original: Callback | undefined = owner[name];
    if (!original) continue;
    owner[name] = function (this: unknown, ...args: unknown[]) {
      const promise: Promise<unknown> = original.apply(this, args);
      current?.owner.hold(promise);
      // A promise of its own, so that a failure which nobody handles is still reported.
      return current ? promise.then((value) => value) : promise;
    };
  }
}

/** Kept across processes and restarts: a compiled module holds no state until it is called. */
const compiled = new Map<string, { expression: string; factory: Callback }>();

export class Realm {
  readonly owner: RealmOwner;
  readonly globals: Record<PropertyKey, Any> = Object.create(null);
  /** What a script knows as `globalThis`. */
  readonly global: Any;
  readonly #refreshers: (() => void)[] = [];
  #changes: Change[] = [];

  constructor(owner: RealmOwner) {
    this.owner = owner;
    const holder = (key: PropertyKey): object => (SCOPED_NAMES.has(key) ? this.globals : globalThis);
    const change = (key: PropertyKey, write: (holder: object) => boolean) => {
      const scoped = SCOPED_NAMES.has(key);
      if (!scoped && !pristineGlobals.has(key))
        pristineGlobals.set(key, getOwnPropertyDescriptor(globalThis, key));
      const done = write(holder(key));
      if (scoped) for (const refresh of this.#refreshers) refresh();
      return done;
    };
    const shape = {};
    this.global = new Proxy(shape, {
      get: (_, key) => Reflect.get(holder(key), key),
      has: (_, key) => key in holder(key),
      set: (_, key, value) => change(key, (to) => Reflect.set(to, key, value)),
      deleteProperty: (_, key) => change(key, (from) => deleteProperty(from, key)),
      defineProperty: (_, key, descriptor) =>
        // A proxy may call a property fixed only if its target has it too.
        (descriptor.configurable !== false || defineProperty(shape, key, descriptor)) &&
        change(key, (on) => defineProperty(on, key, { ...descriptor, configurable: true })),
      getOwnPropertyDescriptor: (_, key) => {
        const descriptor = getOwnPropertyDescriptor(holder(key), key);
        return getOwnPropertyDescriptor(shape, key) ?? (descriptor && { ...descriptor, configurable: true });
      },
      ownKeys: () => [...new Set([...ownKeys(this.globals), ...ownKeys(globalThis)])],
    });
    this.globals.global = this.globals.globalThis = this.global;
  }

  enter(): void {
    if (current === this) return;
    current?.leave();
    current = this;
    globalKeys = new Set(ownKeys(globalThis));
    for (const change of this.#changes) {
      const [owner, key] = change;
      if (owner === globalThis) pristineGlobals.set(key, getOwnPropertyDescriptor(owner, key));
      apply(change);
    }
  }

  leave(): void {
    if (current !== this) return;
    current = undefined;
    this.#changes = takeChanges();
  }

  /** Evaluates an expression among Node's globals, and those of `live` that it names. It starts on line 1. */
  evaluate(expression: string, url: string, live?: object): Any {
    let entry = compiled.get(url);
    if (entry?.expression !== expression) {
      const body = `let{${SCOPED}}=$globals;$watch(()=>({${SCOPED}}=$globals));return ${expression}\n`;
      const source = `(function($globals,$watch,$live){${live ? `with($live){${body}}` : body}})\n//# sourceURL=${url.replace(/[\s"']/g, "_")}`;
      // biome-ignore lint/security/noGlobalEval: running the script is this program's job, inside the sandbox.
      entry = { expression, factory: globalThis.eval(source) };
      compiled.set(url, entry);
    }
    return entry.factory(this.globals, (refresh: () => void) => this.#refreshers.push(refresh), live);
  }
}

/** Starts one of our trusted module workers, given its `?worker&url` import. */
export function startWorker(url: string): Worker {
  const script = new URL(url, import.meta.url);
  if (script.origin === location.origin) return new Worker(script, { type: "module" });
  // A worker's script must be same-origin, but what it imports need not be.
  const stub = URL.createObjectURL(
    new Blob([`import ${JSON.stringify(script)}`], { type: "text/javascript" }),
  );
  const worker = new Worker(stub, { type: "module" });
  URL.revokeObjectURL(stub);
  return worker;
}

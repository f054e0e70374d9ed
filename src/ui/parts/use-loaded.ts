import { useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../../index.ts";

export interface Loaded<T> {
  /** The last result stays while the next is on its way. */
  value?: T;
  error?: string;
  reload(): void;
}

/** Runs `load` now and whenever `inputs` change. A result that has been overtaken is dropped. */
export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>, inputs: unknown[]): Loaded<T> {
  const [state, setState] = useState<Omit<Loaded<T>, "reload">>({});
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    const controller = new AbortController();
    load(controller.signal).then(
      (value) => controller.signal.aborted || setState({ value }),
      (error) => controller.signal.aborted || setState({ error: messageOf(error) }),
    );
    return () => controller.abort();
  }, [...inputs, round]);
  return { ...state, reload: () => setRound((n) => n + 1) };
}

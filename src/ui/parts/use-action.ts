import { useState } from "preact/hooks";
import { messageOf } from "../../index.ts";

export interface Action {
  busy: boolean;
  error?: string;
  /** What the job resolved to, if that was a text. */
  message?: string;
  /** Does nothing while the last job runs. */
  run(job: () => Promise<unknown>): Promise<void>;
}

/** For work whose outcome is shown beside its button: a dialog hides the notices. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const run = async (job: () => Promise<unknown>) => {
    if (state.busy) return;
    setState({ busy: true });
    try {
      const result = await job();
      setState({ busy: false, message: typeof result === "string" ? result : undefined });
    } catch (error) {
      setState({ busy: false, error: messageOf(error) });
    }
  };
  return { ...state, run };
}

import { type ComponentType, h } from "preact";
import { useUi } from "../context.ts";
import type { Action } from "./use-action.ts";
import { useLoaded } from "./use-loaded.ts";

/** A component whose code is fetched when it is first drawn. A `quiet` one (a dialog) takes no room meanwhile. */
export function lazy<P extends object>(
  load: () => Promise<ComponentType<P>>,
  quiet = false,
): ComponentType<P> {
  let View: ComponentType<P> | undefined;
  return function Lazy(props: P) {
    const { t, notices } = useUi();
    const { error } = useLoaded(async () => {
      try {
        View ??= await load();
      } catch (error) {
        if (!quiet) throw error;
        notices.show({ tone: "error", text: t.cannotLoad });
      }
    }, []);
    if (View) return h(View, props);
    if (error) return <Problem text={`${t.cannotLoad} ${error}`} />;
    return quiet ? null : <Waiting />;
  };
}

export function Waiting() {
  return <span class="spinner waiting" role="img" aria-label={useUi().t.working} />;
}

export function Problem({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <p class="form-error" role="alert">
      {text}
    </p>
  );
}

/** What came of an action. */
export function Outcome({ of }: { of: Action }) {
  return (
    <>
      <Problem text={of.error} />
      <p class="outcome" role="status">
        {of.message}
      </p>
    </>
  );
}

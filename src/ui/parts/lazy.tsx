import { type ComponentType, h } from "preact";
import { useUi } from "../context.ts";
import { useLoaded } from "./use-loaded.ts";

/** A component whose code is fetched when it is first drawn. A `quiet` one shows nothing meanwhile. */
export function lazy<P extends object>(
  load: () => Promise<ComponentType<P>>,
  quiet = false,
): ComponentType<P> {
  let View: ComponentType<P> | undefined;
  return function Lazy(props: P) {
    const { t } = useUi();
    const { error } = useLoaded(async () => (View ??= await load()), []);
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

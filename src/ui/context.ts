import { createContext } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { Ui } from "./state/ui.ts";

export interface Mounted {
  ui: Ui;
  /** Adds CSS to the shadow root, once. */
  adopt(css: string): void;
}

export const MountContext = createContext<Mounted | undefined>(undefined);

export function useUi(): Ui {
  return (useContext(MountContext) as Mounted).ui;
}

/** For a lazily loaded component: `useStyles(css)`, with `import css from "./x.css?inline"`. */
export function useStyles(css: string): void {
  const { adopt } = useContext(MountContext) as Mounted;
  useMemo(() => adopt(css), [css]);
}

/** Makes the hook that gives a lazily loaded component its own strings. The types keep both tables in step. */
export function defineStrings<T>(en: T, zh: NoInfer<T>): () => T {
  return () => (useUi().language.value === "en" ? en : zh);
}

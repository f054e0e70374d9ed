import { useUi } from "../context.ts";

/** Shows the text plain until the renderer has loaded. */
export function Markdown({ text, growing = false }: { text: string; growing?: boolean }) {
  const Rendered = useUi().markdown.value;
  return Rendered ? <Rendered text={text} growing={growing} /> : <div class="prose plain">{text}</div>;
}

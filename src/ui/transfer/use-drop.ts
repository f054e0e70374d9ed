import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { readDrop } from "./read-files.ts";
import { receive } from "./receive.ts";

/** Handlers that make an element the drop target for files. Dragged text is left to the browser. */
export function useDrop() {
  const ui = useUi();
  /** Entering a child comes before leaving its parent, so this counts. */
  const depth = useSignal(0);
  const forFiles = (handle: (transfer: DataTransfer) => void) => (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    handle(event.dataTransfer);
  };
  const handlers = {
    onDragEnter: forFiles(() => depth.value++),
    onDragLeave: forFiles(() => (depth.value = Math.max(0, depth.value - 1))),
    onDragOver: forFiles((transfer) => (transfer.dropEffect = "copy")),
    onDrop: forFiles((transfer) => {
      depth.value = 0;
      void ui.notices.guard(async () => {
        const files = await readDrop(transfer);
        if (files) await receive(ui, files);
        else ui.notices.show({ tone: "error", text: ui.t.tooManyFiles });
      });
    }),
  };
  return { dragging: depth.value > 0, handlers };
}

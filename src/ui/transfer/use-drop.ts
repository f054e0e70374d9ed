import { useSignal } from "@preact/signals";
import { useUi } from "../context.ts";
import { receiveTransfer } from "./receive.ts";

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
      receiveTransfer(ui, transfer);
    }),
  };
  return { dragging: depth.value > 0, handlers };
}

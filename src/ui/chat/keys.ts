/** Safari ends the composition before the Enter that confirms it, and marks that key with this code. */
const IME_KEY_CODE = 229;

export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Whether the key sends the message. If so, it adds no line. */
export function sends(event: KeyboardEvent): boolean {
  if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return false;
  event.preventDefault();
  return true;
}

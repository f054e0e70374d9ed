/** An error with a stable `code` for programs and a message that says what to do next. */
export class SkilltabError extends Error {
  override readonly name = "SkilltabError";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

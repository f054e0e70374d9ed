const MAX_NAME_LENGTH = 64;

function cut(name: string, length: number): string {
  return [...name].slice(0, length).join("").replace(/^-|-$/g, "");
}

/** The nearest name that is safe as a folder, a shell word and a slash command. It may be empty. */
export function safeName(text: string): string {
  const words = text.normalize("NFKC").toLowerCase();
  return cut(words.replace(/[^\p{L}\p{M}\p{N}_]+/gu, "-"), MAX_NAME_LENGTH);
}

/** Hands out `name-2`, `name-3` and so on, never one that `isTaken`. */
export function suffixer(isTaken: (name: string) => boolean): (name: string) => string {
  const lastUsed = new Map<string, number>();
  return (name) => {
    for (let number = (lastUsed.get(name) ?? 1) + 1; ; number++) {
      const candidate = `${cut(name, MAX_NAME_LENGTH - `-${number}`.length)}-${number}`;
      if (isTaken(candidate)) continue;
      lastUsed.set(name, number);
      return candidate;
    }
  };
}

/** Unwinds a script whose process has exited or is starting over. Whatever it tries after that throws this again. */
export const STOPPED = new Error("The process has ended.");

export function coded(
  code: string,
  message: string,
  Kind: ErrorConstructor | TypeErrorConstructor = Error,
): Error {
  return Object.assign(new Kind(message), { code });
}

/** A stand-in for a function that cannot work in a browser tab. */
export function unavailable(name: string, advice = ""): () => never {
  return function fail() {
    throw coded(
      "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM",
      `${name} is not available in this sandbox. ${advice}`.trim(),
    );
  };
}

/** Drops the frames of the runtime itself, and gives Firefox's stacks the heading and form that V8's have. */
export function tidyStack(error: Error): void {
  if (typeof error.stack !== "string") return;
  const lines = error.stack.trimEnd().split("\n");
  const isGecko = /^[^\s@]*@\S+/.test(lines[0] ?? "");
  const asV8 = isGecko
    ? [String(error), ...lines.map((line) => line.replace(/^(.*?)@(.*)/, "    at $1 ($2)"))]
    : lines;
  const stack = asV8
    .filter((line) => !/^ {4}at .*(:internal|blob:null|<anonymous>\)$)/.test(line))
    .map((line) => line.replace(/^ {4}at (?:Object\.eval|eval)? \((.*)\)$/, "    at $1"));
  Reflect.set(error, "stack", stack.join("\n"));
}

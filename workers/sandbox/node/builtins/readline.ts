/** `readline` for input that is no terminal. */
import type { Runtime } from "../runtime.ts";
import type { Any, Callback } from "../types.ts";

export function createReadline({ builtins, loop }: Runtime): Any {
  const EventEmitter = builtins.get("events");

  function createInterface(first: Any, second?: Any): Any {
    const { input = first, output = second, prompt: firstPrompt = "> " } = first.input ? first : {};
    const decoder = new (builtins.get("string_decoder").StringDecoder)("utf8");
    const questions: Callback[] = [];
    let [prompt, rest] = [firstPrompt, ""];
    const deliver = (line: string) =>
      questions.length > 0 ? questions.shift()?.(line) : lines.emit("line", line);
    const onData = (chunk: string | Uint8Array) => {
      const text = typeof chunk === "string" ? chunk : decoder.write(chunk);
      // A carriage return at the end may be half of a line ending.
      const parts = /[\r\n]/.test(text) ? (rest + text).split(/\r\n|\n|\r(?!$)/) : [rest + text];
      rest = parts.pop() as string;
      for (const line of parts) deliver(line);
    };
    const onEnd = () => {
      if (rest) deliver(rest.replace(/\r$/, ""));
      lines.close();
    };
    const lines = Object.assign(new EventEmitter(), {
      input,
      output,
      closed: false,
      question(query: string, ...args: Any[]) {
        output?.write(query);
        if (typeof args.at(-1) === "function") return void questions.push(args.at(-1));
        return new Promise((resolve) => questions.push(resolve));
      },
      setPrompt(text: string) {
        prompt = text;
      },
      prompt: () => void output?.write(prompt),
      pause: () => input.pause(),
      resume: () => input.resume(),
      close() {
        if (lines.closed) return;
        lines.closed = true;
        input.removeListener("data", onData).removeListener("end", onEnd).pause();
        lines.emit("close");
      },
      [Symbol.asyncIterator]() {
        const queue = new (builtins.get("stream").Readable)({ objectMode: true, read() {} });
        lines
          .on("line", (line: string) => queue.push(line))
          .on("error", (error: unknown) => queue.destroy(error));
        if (lines.closed) queue.push(null);
        lines.on("close", () => queue.push(null));
        return queue[Symbol.asyncIterator]();
      },
    });
    input
      .on("data", onData)
      .on("end", onEnd)
      .on("error", (error: unknown) => lines.emit("error", error));
    input.resume();
    return lines;
  }

  const ignored = (...args: unknown[]) =>
    Boolean(loop.schedule((args.find((value) => typeof value === "function") as Callback) ?? (() => {})));
  return {
    createInterface,
    promises: { createInterface },
    ...Object.fromEntries(
      ["clearLine", "clearScreenDown", "cursorTo", "moveCursor", "emitKeypressEvents"].map((name) => [
        name,
        ignored,
      ]),
    ),
  };
}

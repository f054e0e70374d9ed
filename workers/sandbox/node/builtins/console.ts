import { tidyStack } from "../errors.ts";
import type { Runtime } from "../runtime.ts";
import type { Any } from "../types.ts";

type Sink = (text: string) => void;

function drawTable(header: string[], rows: string[][], widthOf: (text: string) => number): string {
  const widths = header.map((title, column) =>
    rows.reduce((width, row) => Math.max(width, widthOf(row[column] ?? "")), widthOf(title)),
  );
  const rule = (left: string, middle: string, right: string) =>
    left + widths.map((width) => "─".repeat(width + 2)).join(middle) + right;
  const line = (row: string[]) =>
    `│ ${row.map((cell, column) => cell + " ".repeat((widths[column] as number) - widthOf(cell))).join(" │ ")} │`;
  return [
    rule("┌", "┬", "┐"),
    line(header),
    rule("├", "┼", "┤"),
    ...rows.map(line),
    rule("└", "┴", "┘"),
  ].join("\n");
}

function consoleOver(runtime: Runtime, stdout: Sink, stderr: Sink): Any {
  const inspector = () => runtime.builtins.library("inspect");
  const counts = new Map<string, number>();
  const started = new Map<string, number>();
  const now = (): number => runtime.realm.globals.performance.now();
  let indent = "";
  const printer =
    (sink: Sink) =>
    (...args: unknown[]) => {
      for (const value of args) if (value instanceof Error) tidyStack(value);
      const isPlain =
        args.every((value) => typeof value === "string") && (args.length < 2 || !args[0]?.includes("%"));
      const text: string = isPlain ? args.join(" ") : inspector().format(...args);
      sink(`${indent ? indent + text.replaceAll("\n", `\n${indent}`) : text}\n`);
    };
  const [log, error] = [printer(stdout), printer(stderr)];
  const group = (...label: unknown[]) => {
    if (label.length > 0) log(...label);
    indent += "  ";
  };
  const timeLog = (label = "default", ...rest: unknown[]) =>
    log(`${label}: ${(now() - (started.get(label) ?? 0)).toFixed(3)}ms`, ...rest);
  return {
    log,
    info: log,
    debug: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    groupEnd() {
      indent = indent.slice(2);
    },
    dir: (value: unknown, options: object) =>
      log(inspector().inspect(value, { customInspect: false, ...options })),
    trace: (...args: unknown[]) =>
      error(Object.assign(new Error(inspector().format(...args)), { name: "Trace" })),
    assert(holds: unknown, ...args: unknown[]) {
      if (!holds)
        error(args.length > 0 ? `Assertion failed: ${inspector().format(...args)}` : "Assertion failed");
    },
    count: (label = "default") =>
      log(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
    countReset: (label = "default") => void counts.delete(label),
    time: (label = "default") => void started.set(label, now()),
    timeLog,
    timeEnd: timeLog,
    clear() {},
    table(data: Any, only?: string[]) {
      if (typeof data !== "object" || data === null) return log(data);
      const { inspect, getStringWidth } = inspector();
      const show = (value: unknown) =>
        inspect(value, { depth: 0, maxArrayLength: 3, breakLength: Number.POSITIVE_INFINITY });
      const isRow = (value: unknown): boolean => typeof value === "object" && value !== null;
      const entries: [string, Any][] = Object.entries(
        data instanceof Set || data instanceof Map ? [...data] : data,
      );
      const columns = only ?? [
        ...new Set(entries.flatMap(([, row]) => (isRow(row) ? Object.keys(row) : []))),
      ];
      const hasValues = entries.some(([, row]) => !isRow(row));
      const rows = entries.map(([index, row]) => [
        index,
        ...columns.map((column) => (isRow(row) && column in row ? show(row[column]) : "")),
        ...(hasValues ? [isRow(row) ? "" : show(row)] : []),
      ]);
      log(drawTable(["(index)", ...columns, ...(hasValues ? ["Values"] : [])], rows, getStringWidth));
    },
  };
}

export function createConsole(runtime: Runtime): Any {
  // Through the stream only once a script has touched it, since it may have replaced `write`.
  const sink =
    (name: "stdout" | "stderr"): Sink =>
    (text) => {
      const stream = Object.getOwnPropertyDescriptor(runtime.process, name)?.value;
      if (stream) stream.write(text);
      else runtime.write(name, text);
    };
  function Console(first: Any, second?: Any) {
    const { stdout = first, stderr = second ?? stdout } = first;
    return consoleOver(
      runtime,
      (text) => stdout.write(text),
      (text) => stderr.write(text),
    );
  }
  return Object.assign(consoleOver(runtime, sink("stdout"), sink("stderr")), { Console });
}

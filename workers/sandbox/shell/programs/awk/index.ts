import { explain } from "../../files.ts";
import type { Program } from "../call.ts";
import { compile } from "./compile.ts";
import { EXIT, Runtime } from "./runtime.ts";

type Phases = Record<"begin" | "main" | "end", () => Promise<void>> & { reads: boolean };

async function untilExit(phase: () => Promise<void>): Promise<void> {
  try {
    await phase();
  } catch (error) {
    if (error !== EXIT) throw error;
  }
}

export const awk: Program = async (call) => {
  const { values, has, get, operands } = call.options("+F= v= f=");
  const source = has("f")
    ? values("f")
        .map((file) => call.text(file))
        .join("\n")
    : (operands.shift() ?? "");
  const runtime = new Runtime(call, operands);
  if (has("F")) runtime.assign(`FS=${get("F")}`);
  for (const assignment of values("v")) runtime.assign(assignment);
  const assigned = [...values("v"), ...operands].flatMap((word) => /^(\w+)=/.exec(word)?.[1] ?? []);
  try {
    const { begin, main, end, reads } = new Function("r", compile(source, assigned))(runtime) as Phases;
    await untilExit(async () => {
      await begin();
      if (reads) await main();
    });
    await untilExit(end);
    return runtime.exitCode;
  } catch (error) {
    runtime.flush();
    call.warn(explain(error).replace(/^f_(\w+) is not defined/, "the function $1 is not defined"));
    return 2;
  } finally {
    await runtime.closeAll();
  }
};

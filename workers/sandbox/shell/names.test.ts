import { getCommandNames } from "just-bash/browser";
import { expect, test, vi } from "vitest";
import { BUNDLED_PROGRAMS, SHELL_PROGRAMS } from "./names.ts";
import { PROGRAMS } from "./programs/index.ts";

vi.mock("./programs/jq.ts", () => ({ jq: () => 0 }));

test("/usr/bin lists exactly the programs that the shell has", () => {
  expect(getCommandNames()).toEqual(expect.arrayContaining(BUNDLED_PROGRAMS));
  const registered = new Set(["bash", "sh", ...BUNDLED_PROGRAMS, ...PROGRAMS.keys()]);
  expect(SHELL_PROGRAMS.toSorted()).toEqual([...registered].sort());
});

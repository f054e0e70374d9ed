import { expect, test } from "vitest";
import { Secrets } from "./secrets.ts";

test("masking a file leaves its other bytes alone, in any encoding", async () => {
  const secrets = new Secrets({ skill: { SHORT: "key", LONG: "key-2" } });
  const file = new Blob([Buffer.from("\xef\xbb\xbfkey café key-2keyke", "latin1")]);
  const masked = await (await secrets.maskFile(file)).arrayBuffer();
  expect(Buffer.from(masked).toString("latin1")).toBe("\xef\xbb\xbf*** café ******ke");
});

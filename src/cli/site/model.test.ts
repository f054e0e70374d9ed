import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Output } from "../output.ts";
import { Draft } from "./folder.ts";
import { modelSourceOf, packModel } from "./model.ts";
import { filesIn } from "./seal.ts";

const ID = "Qwen3-0.6B-q4f32_1-MLC";
let out: string;
let hub: Record<string, string>;
let asked: string[];

beforeEach(async () => {
  out = await mkdtemp(join(tmpdir(), "skilltab-test-"));
  asked = [];
  hub = {
    "tensor-cache.json": JSON.stringify({ records: [{ dataPath: "shard_0.bin" }] }),
    "mlc-chat-config.json": JSON.stringify({ tokenizer_files: ["tokenizer.json", "vocab.json"] }),
    "tokenizer.json": "{}",
    "shard_0.bin": "weights",
    "Qwen3-0.6B-q4f32_1_cs1k-webgpu.wasm": "library",
    "small.gguf": "GGUF one",
  };
  vi.stubEnv("HF_ENDPOINT", "http://mirror.invalid/");
  vi.stubGlobal("fetch", async ({ href }: URL) => {
    asked.push(href);
    const body = hub[href.split("/").at(-1) as string];
    return new Response(body, { status: body ? 200 : 404 });
  });
  vi.spyOn(Output.prototype, "progress").mockReturnValue();
});
afterEach(() => rm(out, { recursive: true, force: true }));

async function pack(given: string) {
  const draft = await Draft.open(out);
  try {
    const work = { output: new Output(true), signal: new AbortController().signal };
    const model = await packModel(await modelSourceOf(given), draft, work);
    await draft.publish();
    return model;
  } finally {
    await draft.discard();
  }
}

test("a WebLLM model lies where WebLLM looks, and is downloaded once", async () => {
  const { config } = await pack(ID);
  if (config.provider !== "webllm") throw new Error("Not a WebLLM model.");
  const names = [
    "library.wasm",
    "mlc-chat-config.json",
    "shard_0.bin",
    "tensor-cache.json",
    "tokenizer.json",
  ];
  const paths = names.map((name) => `${config.weightsURL}resolve/main/${name}`);
  expect(await filesIn(out)).toEqual([...paths, "skilltab-pack.json"]);
  expect(config.libraryURL).toBe(paths[0]);
  asked = [];
  await pack(ID);
  expect(asked).toEqual([`http://mirror.invalid/mlc-ai/${ID}/resolve/main/tensor-cache.json`]);
});

test("a manifest cannot write outside the site", async () => {
  hub["tensor-cache.json"] = JSON.stringify({ records: [{ dataPath: "../../../../../../shard_0.bin" }] });
  await expect(pack(ID)).rejects.toMatchObject({ code: "unsafe-path" });
});

test("other weights under the same name get another address", async () => {
  const first = await pack("hf:owner/repository/small.gguf");
  hub["small.gguf"] = "GGUF two";
  const second = await pack("hf:owner/repository/small.gguf");
  expect(second.config).not.toEqual(first.config);
  expect(await filesIn(out)).toEqual([second.id, "skilltab-pack.json"]);
});

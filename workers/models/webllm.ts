import { MLCEngine } from "@mlc-ai/web-llm";
import { expose } from "comlink";
import { messageOf } from "../../src/core/errors.ts";
import { fetchOrGiveUp } from "../../src/core/stall.ts";
import { Engine } from "./webllm-engine.ts";

// WebLLM downloads with this. The browser's own waits for ever on a dead connection, and names no HTTP status.
Cache.prototype.add = async function (input) {
  const { url, signal } = new Request(input);
  try {
    const response = await fetchOrGiveUp(url, { signal });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    await this.put(url, response);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof DOMException && error.name === "QuotaExceededError") throw error;
    throw new Error(`Could not fetch ${new URL(url).pathname}: ${messageOf(error)}`);
  }
};

expose(new Engine(new MLCEngine()));

import { MLCEngine } from "@mlc-ai/web-llm";
import { expose } from "comlink";
import { Engine } from "./webllm-engine.ts";

expose(new Engine(new MLCEngine()));

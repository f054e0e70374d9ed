import { expose } from "comlink";
import { buildShard } from "../src/routing/shard.ts";

expose(buildShard);

import { expose } from "comlink";
import { unpack } from "../src/skills/unpack.ts";

expose(unpack);

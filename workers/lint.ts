import { expose } from "comlink";
import { lintFiles } from "../src/authoring/lint/index.ts";

expose(lintFiles);

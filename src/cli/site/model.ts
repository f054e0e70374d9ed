/** Puts a model into a site's `models/`. A browser keeps weights by address, so other weights get another one. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync, openAsBlob } from "node:fs";
import { readFile, rename, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { SiteModel } from "../../app/offline/release.ts";
import { SkilltabError } from "../../core/errors.ts";
import { checkHeader, checkSize, nameOf, sourceOf } from "../../models/gguf/file.ts";
import { filesOf } from "../../models/webllm/catalogue.ts";
import { download, request, type Work } from "../download.ts";
import type { Draft } from "./folder.ts";
import { hashOf } from "./seal.ts";

const WEBLLM_ID = /^[\w.-]+-MLC(-\w+)?$/;
const HUB_FILE = /^([\w.-]+\/[\w.-]+)\/(.+\.gguf)$/i;
const HUB = "https://huggingface.co";

export type ModelSource = { file: string } | { url: string } | { webllm: string };

/** `HF_ENDPOINT` names a mirror, as it does for Hugging Face's own tools. */
const mirrored = (url: string) => url.replace(HUB, (process.env.HF_ENDPOINT || HUB).replace(/\/$/, ""));

async function checkGguf(path: string, name: string): Promise<void> {
  const info = await stat(path);
  if (!info.isFile()) throw new SkilltabError("model-config", `${name} is a folder. Name a .gguf file.`);
  checkSize(info.size, name);
  await checkHeader(await openAsBlob(path), name);
}

/** Fails before any other work is done. */
export async function modelSourceOf(given: string): Promise<ModelSource> {
  if (existsSync(given)) {
    await checkGguf(given, given);
    return { file: given };
  }
  if (/^https?:\/\//.test(given)) return { url: String(sourceOf({ provider: "gguf", source: given })) };
  if (WEBLLM_ID.test(given)) return { webllm: given };
  const [, repository, file] = (given.startsWith("hf:") && HUB_FILE.exec(given.slice(3))) || [];
  if (file) return { url: mirrored(`${HUB}/${repository}/resolve/main/${file}`) };
  throw new SkilltabError(
    "model-not-found",
    `There is no file ${given}. A model is a .gguf file, its URL, hf:<owner>/<repository>/<file>.gguf, or a WebLLM id such as Qwen3-1.7B-q4f32_1-MLC.`,
  );
}

async function packGguf(
  source: { file: string } | { url: string },
  draft: Draft,
  work: Work,
): Promise<SiteModel> {
  const name = "file" in source ? basename(source.file) : nameOf(source.url);
  const label = name.replace(/\.gguf$/i, "");
  const copy = await draft.place("models/model");
  if ("url" in source) {
    await download({ label: name, url: source.url, maxBytes: 2 ** 31 }, copy, work);
    await checkGguf(copy, name);
  } else {
    work.output.progress(`Copying ${name}`);
    await draft.copy("models/model", source.file);
  }
  const hash = createHash("sha256");
  await pipeline(createReadStream(copy), hash, { signal: work.signal });
  const path = `models/${label.replace(/[^\w.-]+/g, "-")}-${hash.digest("hex").slice(0, 12)}.gguf`;
  const { size } = await stat(copy);
  await rename(copy, await draft.place(path));
  return { id: path, label, downloadBytes: size, config: { provider: "gguf", source: path } };
}

async function packWebLlm(id: string, draft: Draft, work: Work): Promise<SiteModel> {
  const { model, model_lib } = filesOf(id);
  const remote = `${mirrored(model)}/resolve/main/`;
  const manifest = await (await request(`${remote}tensor-cache.json`, work)).text();
  const folder = `models/${id}-${hashOf(manifest + model_lib).slice(0, 12)}`;
  const pathOf = (name: string) => `${folder}/resolve/main/${name}`;
  let downloadBytes = 0;
  const add = async (name: string, url = remote + name) => {
    const previous = draft.previous(pathOf(name));
    const to = await draft.place(pathOf(name));
    if (previous) await draft.copy(pathOf(name), previous);
    else await download({ label: name, url }, to, work);
    downloadBytes += (await stat(to)).size;
  };
  await draft.write(pathOf("tensor-cache.json"), manifest);
  await add("library.wasm", model_lib);
  await add("mlc-chat-config.json");
  const config = JSON.parse(await readFile(join(draft.dir, pathOf("mlc-chat-config.json")), "utf8"));
  await add(config.tokenizer_files.includes("tokenizer.json") ? "tokenizer.json" : "tokenizer.model");
  for (const { dataPath } of JSON.parse(manifest).records) await add(dataPath);
  const urls = { weightsURL: `${folder}/`, libraryURL: pathOf("library.wasm") };
  return {
    id,
    label: id.replace(/-MLC$/, ""),
    downloadBytes,
    config: { provider: "webllm", model: id, ...urls },
  };
}

export function packModel(source: ModelSource, draft: Draft, work: Work): Promise<SiteModel> {
  return "webllm" in source ? packWebLlm(source.webllm, draft, work) : packGguf(source, draft, work);
}

/** A package index and a Pyodide distribution on loopback, with real wheels and made ones. */
import { strToU8, zipSync } from "fflate";
import { digest } from "../../build/sandbox/cache.ts";
import { fetchWheel } from "../../build/wheels.ts";
import real from "./package-index.json" with { type: "json" };
import { listen } from "./site.ts";

export type File = [name: string, bytes: Uint8Array];
type Content = Record<string, string | Uint8Array>;
export type Fault = "fail" | "cut" | "swap" | "drop";

/** Downloaded once, into .cache/. */
export function realWheels(): Promise<File[]> {
  return Promise.all(Object.entries(real).map(async ([name, hash]) => [name, await fetchWheel(name, hash)]));
}

export function zip(content: Content): Uint8Array {
  const entries = Object.entries(content).map(([path, data]) => [
    path,
    typeof data === "string" ? strToU8(data) : data,
  ]);
  return zipSync(Object.fromEntries(entries));
}

/** By default it holds one module of its name, with `VERSION`. */
export function wheel(
  name: string,
  version: string,
  { requires = [] as string[], content = {} as Content, tag = "py3-none-any" } = {},
): File {
  const stem = name.replaceAll("-", "_");
  const headers = [
    `Name: ${name}`,
    `Version: ${version}`,
    ...requires.map((line) => `Requires-Dist: ${line}`),
  ];
  const metadata = `Metadata-Version: 2.1\n${headers.join("\n")}\n`;
  return [
    `${stem}-${version}-${tag}.whl`,
    zip({
      [`${stem}.py`]: `VERSION = "${version}"`,
      [`${stem}-${version}.dist-info/METADATA`]: metadata,
      ...content,
    }),
  ];
}

const projectOf = (file: string) => (file.split("-")[0] as string).toLowerCase().replaceAll("_", "-");

/** `locked` names the files of the lock file, each with fields of its entry. */
export async function servePackages(files: File[], locked: Record<string, object> = {}) {
  const requests: string[] = [];
  /** By the start of a path. */
  const faults = new Map<string, Fault>();
  const listed = files.map(([filename, bytes]) => ({
    filename,
    url: `../../files/${filename}`,
    hashes: { sha256: digest(bytes) },
  }));
  const packages = listed
    .filter(({ filename }) => projectOf(filename) in locked)
    .map(({ filename: file_name, hashes }) => {
      const name = projectOf(file_name);
      const version = file_name.replace(/\.zip$/, "").split("-")[1];
      return [name, { version, file_name, ...hashes, imports: [name.replaceAll("-", "_")], ...locked[name] }];
    });
  const server = await listen(({ url = "" }, response) => {
    requests.push(url);
    const [, area, name = ""] = url.split("/");
    const fault = [...faults].find(([start]) => url.startsWith(start))?.[1];
    const bytes = files.find(([file]) => file === name)?.[1];
    const project = listed.filter(({ filename }) => projectOf(filename) === name);
    const send = (type: string, body: string) => response.writeHead(200, { "content-type": type }).end(body);
    response.setHeader("access-control-allow-origin", "*");
    if (fault === "drop") response.destroy();
    else if (fault === "fail") response.writeHead(503).end();
    else if (area === "lock.json")
      send("application/json", JSON.stringify({ packages: Object.fromEntries(packages) }));
    else if (area === "simple" && project.length > 0)
      send("application/vnd.pypi.simple.v1+json", JSON.stringify({ files: project }));
    else if (area === "html" && project.length > 0)
      send(
        "text/html",
        project.map(({ url, hashes }) => `<a href="${url}#sha256=${hashes.sha256}">file</a>`).join(""),
      );
    else if (!bytes) response.writeHead(404).end();
    else if (fault === "cut")
      response
        .writeHead(200, { "content-length": bytes.length })
        .write(bytes.subarray(0, 100), () => response.socket?.end());
    else
      response
        .writeHead(200, { "content-length": bytes.length })
        .end(fault === "swap" ? bytes.map((byte) => ~byte) : bytes);
  });
  const settings = {
    pypiIndex: `${server.url}simple/`,
    pyodideLockFile: `${server.url}lock.json`,
    pyodidePackages: `${server.url}pyodide/`,
  };
  return { ...server, settings, requests, faults };
}

const sized = (bytes: number[]) => [bytes.length, ...bytes];
const text = (value: string) => sized([...strToU8(value)]);

/** A WebAssembly shared library whose function `name` gives 42, or one more than the function of `linked`. */
export function sharedLibrary(
  name: string,
  linked?: { file: string; name: string; folder?: string },
): Uint8Array {
  const section = (id: number, bytes: number[]) => [id, ...sized(bytes)];
  const needs = linked ? section(2, [1, ...text(linked.file)]) : [];
  const runPath = linked?.folder ? section(5, [1, ...text(linked.folder)]) : [];
  const body = linked ? [0x10, 0, 0x41, 1, 0x6a] : [0x41, 42];
  return new Uint8Array([
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    ...section(0, [...text("dylink.0"), ...section(1, [0, 0, 0, 0]), ...needs, ...runPath]),
    ...section(1, [1, 0x60, 0, 1, 0x7f]),
    ...(linked ? section(2, [1, ...text("env"), ...text(linked.name), 0, 0]) : []),
    ...section(3, [1, 0]),
    ...section(7, [1, ...text(name), 0, linked ? 1 : 0]),
    ...section(10, [1, ...sized([0, ...body, 0x0b])]),
  ]);
}

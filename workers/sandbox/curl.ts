/** `curl` and `wget`, through the page. The browser follows redirects itself, so `-L` changes nothing. */
import { messageOf } from "../../src/core/errors.ts";
import { nameOf, parentOf, resolvePath } from "../../src/files/paths.ts";
import type { HttpRequest, HttpResponse } from "../../src/sandbox/protocol.ts";
import type { Kernel } from "./kernel.ts";
import { type Process, print } from "./process.ts";
import { type Options, parseOptions } from "./shell/options.ts";

const CURL_OPTIONS = `X|request= H|header= d|data|data-ascii= data-raw= data-binary= data-urlencode= json= F|form=
  T|upload-file= G|get I|head i|include D|dump-header= o|output= O|remote-name create-dirs w|write-out= u|user=
  f|fail fail-with-body s|silent S|show-error m|max-time= url= V|version L|location A|user-agent= e|referer=
  connect-timeout= retry= retry-delay= retry-max-time= retry-all-errors max-redirs= proto= tlsv1.2 compressed
  k|insecure v|verbose N|no-buffer g|globoff #|progress-bar no-progress-meter 4|ipv4 http1.1 http2 q|disable`;
const WGET_OPTIONS = `O|output-document= P|directory-prefix= header= post-data= T|timeout= spider q|quiet
  t|tries= U|user-agent= c|continue no-check-certificate no-verbose show-progress`;
const CURL_EXITS: Record<string, number> = { "network-bad-url": 3, "network-cut": 18, "network-timeout": 28 };

type Bytes = Uint8Array<ArrayBuffer>;
type Header = [name: string, value: string];

/** One run of either program. */
class Transfer {
  readonly #kernel: Kernel;
  readonly #process: Process;

  constructor(kernel: Kernel, process: Process) {
    this.#kernel = kernel;
    this.#process = process;
  }

  read(path: string): Bytes {
    const { fs } = this.#kernel;
    return (path === "-" ? this.#process.stdin() : fs.read(fs.resolve(this.#path(path)))).slice();
  }

  text(path: string): string {
    return new TextDecoder().decode(this.read(path));
  }

  write(path: string, data: Uint8Array, createFolders = false): void {
    if (path === "/dev/null") return;
    if (path === "-" || path === "/dev/stdout") this.#process.stdout(data);
    else if (path === "/dev/stderr") this.#process.stderr(data);
    else {
      const { fs } = this.#kernel;
      const open = (full: string, kind: "file" | "dir"): ReturnType<typeof fs.resolve> => {
        const folder = () => (createFolders ? open(parentOf(full), "dir") : fs.resolve(parentOf(full)));
        return fs.find(full) ?? fs.create(folder(), nameOf(full), kind);
      };
      const file = open(this.#path(path), "file");
      fs.resize(file, 0);
      fs.write(file, 0, data);
    }
  }

  send(request: Omit<HttpRequest, "kind">, seconds: string | undefined): Promise<HttpResponse> {
    const url = request.url.includes("://") ? request.url : `http://${request.url}`;
    const timeoutMs = Number(seconds) * 1000 || undefined;
    return this.#kernel.page.request({ ...request, kind: "http", url, timeoutMs });
  }

  #path(typed: string): string {
    return resolvePath(this.#process.cwd, typed);
  }
}

const encode = (text: string): Bytes => new TextEncoder().encode(text);
const valuesOf = ({ all }: Options, name: string) =>
  all.flatMap(([option, value = ""]) => (option === name ? [value] : []));
const remoteName = (url: string) => nameOf(new URL(url).pathname) || "index.html";

function splitAt(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}

function headersOf(lines: string[], defaults: Record<string, string | undefined>): Header[] {
  const given = lines.map((line) => splitAt(line, ":").map((part) => part.trim()) as Header);
  const rest = Object.entries(defaults).filter(
    ([name]) => !given.some(([own]) => own.toLowerCase() === name),
  );
  return [...given, ...rest].filter((header): header is Header => Boolean(header[1]));
}

function dataPart(option: string, value: string, transfer: Transfer): BlobPart | undefined {
  const file = value.startsWith("@") && value.slice(1);
  if (option === "data-raw") return value;
  if (option === "d") return file ? transfer.text(file).replace(/[\r\n]/g, "") : value;
  if (option === "data-binary" || option === "json") return file ? transfer.read(file) : value;
  if (option !== "data-urlencode") return undefined;
  const [, name, mark, content = value] = /^([^=@]*)([=@])(.*)$/s.exec(value) ?? [];
  const encoded = new URLSearchParams({ "": mark === "@" ? transfer.text(content) : content }).toString();
  return name ? name + encoded : encoded.slice(1);
}

function curlBody(options: Options, transfer: Transfer): Response | undefined {
  const upload = options.get("T");
  if (upload) return new Response(transfer.read(upload));
  if (options.has("F")) {
    const form = new FormData();
    for (const [name, value] of valuesOf(options, "F").map((field) => splitAt(field, "="))) {
      const [path = "", ...settings] = value.slice(1).split(";");
      const { type, filename = nameOf(path) } = Object.fromEntries(
        settings.map((each) => splitAt(each, "=")),
      );
      if (value.startsWith("@")) form.append(name, new Blob([transfer.read(path)], { type }), filename);
      else form.append(name, value.startsWith("<") ? transfer.text(path) : value);
    }
    return new Response(form);
  }
  const parts = options.all.flatMap(([option, value = ""]) => dataPart(option, value, transfer) ?? []);
  if (parts.length === 0) return undefined;
  const [type, separator] = options.has("json") ? ["json", ""] : ["x-www-form-urlencoded", "&"];
  return new Response(
    new Blob(parts.flatMap((part) => [separator, part]).slice(1), { type: `application/${type}` }),
  );
}

async function curlRequest(options: Options, transfer: Transfer) {
  const { has, get } = options;
  const data = curlBody(options, transfer);
  const body = has("G") ? undefined : data;
  const user = get("u");
  return {
    method: get("X") ?? (has("I") ? "HEAD" : has("T") ? "PUT" : body ? "POST" : "GET"),
    headers: headersOf(valuesOf(options, "H"), {
      "content-type": body?.headers.get("content-type") ?? undefined,
      accept: has("json") ? "application/json" : undefined,
      authorization: user && `Basic ${btoa(String.fromCharCode(...encode(user)))}`,
    }),
    body: body && new Uint8Array(await body.arrayBuffer()),
    query: has("G") ? await data?.text() : undefined,
  };
}

function writeOut(format: string, response: HttpResponse | undefined, seconds: number): string {
  const status = String(response?.status ?? "000");
  const values: Record<string, unknown> = {
    http_code: status,
    response_code: status,
    url_effective: response?.url,
    size_download: response?.body.length ?? 0,
    content_type: response?.headers.find(([name]) => name === "content-type")?.[1],
    time_total: seconds.toFixed(6),
  };
  const escapes: Record<string, string> = { "\\n": "\n", "\\t": "\t", "\\r": "\r" };
  return format.replace(/%\{(\w+)\}|\\[ntr]/g, (text, name) => escapes[text] ?? String(values[name] ?? ""));
}

export async function curl(kernel: Kernel, process: Process): Promise<number> {
  const transfer = new Transfer(kernel, process);
  let isSilent = false;
  const fail = (code: number, message: string) => {
    // With -s, curl says nothing; the model still needs the reason.
    if (isSilent) kernel.notes.add(`curl: ${message}`);
    else print(process.stderr, `curl: (${code}) ${message}\n`);
    return code;
  };
  try {
    const options = parseOptions(process.argv.slice(1), CURL_OPTIONS);
    const { has, get } = options;
    if (has("V")) {
      print(process.stdout, "curl 8 (Skilltab: through the browser)\nProtocols: http https\n");
      return 0;
    }
    const urls = [...options.operands, ...valuesOf(options, "url")];
    if (urls.length === 0) return fail(2, "no URL specified");
    const { query, ...request } = await curlRequest(options, transfer);
    const outputs = options.all.filter(([name]) => name === "o" || name === "O");
    isSilent = has("s") && !has("S");
    const deliver = (response: HttpResponse, output: (typeof outputs)[number] | undefined) => {
      const { status, statusText, headers, body, url } = response;
      const head = [
        `HTTP/1.1 ${status} ${statusText}`,
        ...headers.map((each) => each.join(": ")),
        "\r\n",
      ].join("\r\n");
      if (has("D")) transfer.write(get("D") as string, encode(head));
      if (status < 400 || !has("f")) {
        const shown = encode(has("i") || has("I") ? head : "");
        const data = new Uint8Array(shown.length + body.length);
        data.set(shown);
        data.set(body, shown.length);
        transfer.write(output ? (output[1] ?? remoteName(url)) : "-", data, has("create-dirs"));
      }
      const failed = status >= 400 && (has("f") || has("fail-with-body"));
      return failed ? fail(22, `The requested URL returned error: ${status}`) : 0;
    };
    let exitCode = 0;
    for (const [at, typed] of urls.entries()) {
      const url = query ? `${typed}${typed.includes("?") ? "&" : "?"}${query}` : typed;
      const start = performance.now();
      let response: HttpResponse | undefined;
      try {
        response = await transfer.send({ ...request, url }, get("m"));
        exitCode = deliver(response, outputs[at]);
      } catch (error) {
        exitCode = fail(
          response ? 23 : (CURL_EXITS[(error as { code: string }).code] ?? 7),
          messageOf(error),
        );
      }
      print(process.stdout, writeOut(get("w") ?? "", response, (performance.now() - start) / 1000));
    }
    return exitCode;
  } catch (error) {
    return fail(2, messageOf(error));
  }
}

export async function wget(kernel: Kernel, process: Process): Promise<number> {
  const transfer = new Transfer(kernel, process);
  let failure = 2;
  try {
    const options = parseOptions(
      process.argv.slice(1).map((arg) => (arg === "-nv" ? "-q" : arg)),
      WGET_OPTIONS,
    );
    const { has, get, operands } = options;
    if (operands.length === 0) throw new Error("missing URL");
    const data = get("post-data");
    const request = {
      method: has("spider") ? "HEAD" : has("post-data") ? "POST" : "GET",
      headers: headersOf(valuesOf(options, "header"), {
        "content-type": data && "application/x-www-form-urlencoded",
      }),
      body: encode(data ?? ""),
    };
    for (const url of operands) {
      failure = 4;
      const response = await transfer.send({ ...request, url }, get("T"));
      failure = 8;
      if (response.status >= 400)
        throw new Error(`${url}: ERROR ${response.status}: ${response.statusText}.`);
      failure = 3;
      const path = get("O") ?? `${get("P") ?? "."}/${remoteName(response.url)}`;
      if (!has("spider")) transfer.write(path, response.body, has("P"));
    }
    return 0;
  } catch (error) {
    print(process.stderr, `wget: ${messageOf(error)}\n`);
    return failure;
  }
}

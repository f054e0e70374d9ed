/** Scripts whose output and exit code must equal native Node's. The first file of each is the one that runs. */
const js = String.raw;

export const STDIN = "one\r\ntwo é\n\nlast";

export const NODE_CASES: Record<string, Record<string, string>> = {
  "console and util": {
    "main.js": js`const util = require("util");
      console.log("%s has %d", "a", 2, { deep: { a: { b: { c: 1 } } } }, [1, "x"], new Map([[1, new Set([2])]]), null, 5n, -0);
      console.log(Buffer.from("hé"), class A {}, new (class B { x = 1 })(), new Date(0), /x/g, Array(120).fill(7), "100%");
      console.group("g"); console.log("a\nb"); console.groupEnd(); console.count(); console.dir({ a: { b: 1 } }, { depth: 0 });
      const options = { n: { type: "string", short: "n", default: "1" }, f: { type: "boolean" }, m: { type: "string", multiple: true } };
      console.log(util.parseArgs({ args: ["--f", "--m=a", "--m", "b", "x"], options, allowPositionals: true }));
      try { util.parseArgs({ args: ["--bad"] }); } catch (error) { console.log(error.code); }
      console.log(util.isDeepStrictEqual([new Set([1])], [new Set([1])]), util.types.isDate(new Date()), util.format("%j %o", {}, 1));
      try { require("assert/strict").deepEqual({ a: 1 }, { a: "1" }); } catch (error) { console.log(error.code, error.actual); }
      const write = process.stdout.write.bind(process.stdout);
      process.stdout.write = (text) => write("> " + text);
      console.log(typeof self, typeof window, global.process === process, new Date().constructor === Date, String(process));`,
  },
  "the order of the event loop, and its end": {
    "main.js": js`setTimeout(() => { console.log("timeout"); setImmediate(() => console.log("immediate")); }, 5);
      Promise.resolve().then(() => console.log("promise"));
      process.nextTick(() => console.log("tick"));
      setTimeout(() => console.log("never"), 60000).unref();
      clearTimeout(+setTimeout(() => console.log("cleared"), 1));
      process.once("beforeExit", async () => {
        await null;
        let n = 0;
        const timer = setInterval(() => { console.log(++n); if (n === 2) clearInterval(timer); }, 1);
        await require("timers/promises").setTimeout(1);
        process.exitCode = Number(await new Blob(["3"]).text());
      });
      process.on("exit", (code) => console.log("exit", code));`,
  },
  "time zones, Windows paths and addresses": {
    "main.js": js`process.env.TZ = "America/New_York";
      const date = new Date(2024, 6, 1, 12), { win32 } = require("path");
      console.log(date, String(date), date.getHours(), new Date("2024-01-01T10:00"), new Date("2024-01-01"), date.toLocaleDateString("en-US", { timeZoneName: "short" }));
      console.log(date.setMonth(0), win32.basename("C:\\a\\b.c"), win32.isAbsolute("C:/a"), ["::1", "1.2.3.256"].map(require("net").isIP));`,
  },
  "an exit inside try": {
    "main.js": js`(async () => { try { await null; process.exit(4); } catch { console.log("caught"); process.exit(1); } finally { console.log("finally"); } })();`,
  },
  "an unhandled rejection": {
    "main.js": js`process.on("exit", (code) => console.log(code)); (async () => { await null; throw new Error("late"); })();`,
  },
  "handlers for errors": {
    "main.js": js`process.on("unhandledRejection", (reason) => console.log("rejected", reason));
      process.on("uncaughtException", (error) => console.log("thrown", error.message));
      Promise.reject("a"); setTimeout(() => { throw new Error("b"); }, 200);`,
  },
  "an await that never ends": { "main.mjs": "await new Promise(() => {});" },
  "ES modules": {
    "main.mjs": js`#!/usr/bin/env node
      console.log("main", typeof module);
      import { readConfig } from "./cycle.mjs";
      import anonymous, { count, bump as add, /* c } */ b, "a b" as spaced } from "./lib.mjs";
      import * as all from "./barrel.mjs";
      import legacy, { named } from "./legacy.cjs";
      import data from "./data.json" with { type: "json" };
      import { createRequire } from "node:module";
      import { fileURLToPath, pathToFileURL } from "url";
      import own from "#own";
      import dual from "dual/part";
      export const config = "set";
      export function hoisted() { return "hoisted"; }
      const require = createRequire(import.meta.url), __dirname = "mine";
      add();
      console.log(count, b, spaced, anonymous(), Object.keys(all), all.lib.count, legacy.named, named, data, readConfig(), own);
      console.log(dual, require("dual/part"), require("./plain.mjs").value, "import('x') export {}".length, await (await legacy.later()).default());
      console.log(fileURLToPath(import.meta.url) === process.argv[1], import.meta.url === pathToFileURL(process.argv[1]).href);
      await import("./wrong.mjs").catch((error) => console.log(error.name));
      await import("./none.mjs").catch((error) => console.log(error.code));
      await import("dual/hidden").catch((error) => console.log(error.code));
      export {};`,
    "lib.mjs": js`export let count = await Promise.resolve(1);
      export const bump = () => count++, { b } = { b: 2 }
      export { b as "a b" }
      export default function () { return "anonymous"; }
      (console.log)("lib")`,
    "barrel.mjs":
      'export * from "./plain.mjs"; export * as lib from "./lib.mjs"; export { default as Klass } from "./plain.mjs";',
    "plain.mjs": "export const value=7;export default class extends Map{}",
    "legacy.cjs": 'exports.named = typeof require.main; exports.later = () => import("./lib.mjs");',
    "cycle.mjs":
      'import { config, hoisted } from "./main.mjs"; console.log(hoisted()); export const readConfig = () => config;',
    "wrong.mjs": 'import { missing } from "./plain.mjs";',
    "data.json": '\ufeff{"a":[1]}',
    "package.json": '{"imports":{"#own":"./data.cjs"}}',
    "data.cjs": "module.exports = 5;",
    "node_modules/dual/package.json":
      '{"name":"dual","exports":{"./part":{"import":"./a.mjs","require":"./a.js"}}}',
    "node_modules/dual/a.mjs": 'export default "imported";',
    "node_modules/dual/a.js": 'module.exports = "required";',
  },
  files: {
    "main.js": js`const fs = require("fs"), path = require("path"), { pipeline } = require("stream/promises"), zlib = require("zlib");
      const fails = (work) => { try { work(); } catch (error) { console.log(error.code, error.message); } };
      fs.mkdirSync("out/a/b/", { recursive: true });
      fs.writeFileSync("out/a/x.txt", "\ufeffhé"); fs.appendFileSync("out/a/x.txt", Buffer.from([33]));
      fs.cpSync("out/a", "out/c", { recursive: true }); fs.renameSync("out/c/x.txt", "out/c/y.txt"); fs.symlinkSync("a", "out/l");
      console.log(fs.readFileSync("out/l/x.txt", "utf8"), fs.statSync("out/c/y.txt").size, fs.lstatSync("out/l").isSymbolicLink());
      console.log(fs.readdirSync("out/c", { recursive: true }), fs.readdirSync("out", { withFileTypes: true }).map((e) => [e.name, e.isDirectory()]));
      fails(() => fs.readFileSync("none")); fails(() => fs.mkdirSync("out")); fails(() => fs.rmdirSync("out")); fails(() => fs.readFileSync("out"));
      fails(() => fs.writeFileSync("out/a/x.txt", "", { flag: "wx" })); fails(() => fs.writeFileSync("no/x", "")); fails(() => fs.renameSync("n", "m"));
      console.log(fs.existsSync(""), fs.existsSync("out/a/x.txt/y"), path.relative(process.cwd(), fs.realpathSync("out/l")), require.main === module);
      fs.readFile("none", async (error) => {
        console.log(error.code);
        const file = await fs.promises.open("out/h", "w+");
        await file.write("abcdef"); await file.write("X", 1);
        console.log(await file.read(Buffer.alloc(3), 0, 3, 0).then(({ buffer }) => String(buffer)), (await file.stat()).size);
        await file.close();
        fs.writeFileSync("out/big", "line é\n".repeat(30000));
        await pipeline(fs.createReadStream("out/big"), zlib.createGzip(), fs.createWriteStream("out/big.gz"));
        console.log(zlib.gunzipSync(fs.readFileSync("out/big.gz")).length);
        console.log(zlib.createInflate() instanceof zlib.Inflate, zlib.deflateSync("aaaa", { level: zlib.constants.Z_NO_COMPRESSION }));
        const hash = require("crypto").createHash("sha256");
        await pipeline(fs.createReadStream("out/big", { start: 2, end: 70000 }), hash);
        console.log(hash.read().toString("hex"));
        process.chdir("out"); await fs.promises.rm("a", { recursive: true }); console.log(fs.readdirSync("."));
      });`,
  },
  "lines of standard input": {
    "main.mjs": js`import readline from "node:readline";
      for await (const line of readline.createInterface({ input: process.stdin })) console.log(JSON.stringify(line));`,
  },
  "all of standard input": {
    "main.js": 'console.log([require("fs").readFileSync(0, "utf8")], process.stdin.isTTY);',
  },
  "crypto, buffers, URLs and events": {
    "main.js": js`const crypto = require("crypto"), url = require("url"), { EventEmitter, once } = require("events");
      for (const name of ["md5", "SHA1", "sha512", "sha3-256"]) console.log(crypto.createHash(name).update("é").digest("base64url"));
      console.log(crypto.createHmac("sha256", "k").update("m").digest("hex"), crypto.pbkdf2Sync("p", "s", 9, 8, "sha1"), crypto.randomUUID().length);
      console.log(Buffer.from("_-8", "base64url"), Buffer.from("é").toString("latin1"), Buffer.byteLength("é"), Buffer.concat([Buffer.from("ab")]).slice(1) + "");
      console.log(url.parse("http://a/b?c=1", true).query.c, require("querystring").stringify({ a: [1, "é"] }), require("path").parse("/a/b.tar.gz"));
      function Old() { EventEmitter.call(this); } require("util").inherits(Old, EventEmitter);
      const old = new Old(); once(old, "x").then(console.log); old.emit("x", 1);
      console.log(require("vm").runInNewContext("var b = a + 1; [b, typeof process, Math.abs(-1)].join()", { a: 1 }));`,
  },
  "children, with each effect done once": {
    "main.js": js`const { execSync, execFileSync, spawnSync, spawn, exec } = require("child_process"), fs = require("fs");
      const name = "t" + Date.now() + Math.random() + new Date().getTime() + require("crypto").randomUUID();
      fs.appendFileSync(name, "once\n"); console.log("start");
      console.log(execSync("cat " + name + " | tr a-z A-Z; echo child >> " + name).toString(), fs.readFileSync(name, "utf8"));
      try { execSync("echo out; exit 3", { encoding: "utf8" }); } catch (error) { console.log(error.status, error.stdout, error.message); }
      console.log(spawnSync("no-such-program").error.code, execFileSync("python3", ["-c", "print(input() * 2)"], { input: "a", encoding: "utf8" }));
      globalThis.leaked = Array.prototype.leaked = 1;
      spawnSync(process.execPath, ["-p", "[typeof leaked, [].leaked, process.env.X].join()"], { stdio: "inherit", env: { ...process.env, X: 5 } });
      setTimeout(async () => {
        console.log(await require("util").promisify(exec)("echo a; echo b >&2"), leaked, [].leaked);
        await fs.promises.appendFile(name, await new Response("later\n").text());
        console.log(execSync("wc -l < " + name, { encoding: "utf8" }).trim(), spawnSync("sleep", ["9"], { timeout: 50 }).signal);
        const child = spawn("sort");
        child.stdout.on("data", (data) => console.log(String(data)));
        child.on("close", (code) => spawn("no-such-program").on("error", (error) => console.log(code, error.code)));
        child.stdin.end("b\na\n");
      }, 10);`,
  },
};

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cache.ts";
import { deferGlue } from "./defer-glue.ts";
import { type Patch, patchModule } from "./patch.ts";

/**
 * Emscripten prepares all 8,500 exports for dynamic linking at each start, which costs more than the
 * rest of a restore. Most commands load no shared library, so that work waits for the first one.
 */
const lazyLinking: Patch[] = [
  ["defer the symbol table", 'mergeLibSymbols(wasmExports,"main");', ""],
  [
    // The only symbols that the main module leaves to the linker are WebGL's, which need a canvas.
    "defer the offset table",
    "updateGOT(origExports);LDSO.init();loadDylibs();",
    `LDSO.init();for(var name in GOT)GOT[name].value=0;
     Module.prepareLinking=()=>{Module.prepareLinking=()=>{};Module.evalLinked=eval(DEFERRED_GLUE);mergeLibSymbols(origExports,"main");
       wasmImports.open64=wasmImports.open;getFunctionAddress(callMain);
       var fresh=[...new Set(Object.values(origExports))].filter(f=>typeof f=="function"&&!getFunctionAddress(f));
       var base=wasmTable.grow(fresh.length);
       for(var i=fresh.length;i--;)freeTableIndexes.push(base+i);
       updateGOT(origExports);
       for(var n in origExports){var e=wasmExports[n];globalThis["_"+n]=Module["_"+n]??=typeof e=="function"?e:e.value>>>0}};`,
  ],
  [
    "wrap a few exports without copying all",
    "wasmExports=Object.assign({},wasmExports);",
    "var raw=wasmExports;wasmExports=new Proxy({},{get:(wrapped,name)=>wrapped[name]??raw[name]});",
  ],
  [
    "link before a library loads",
    "var loadWebAssemblyModule=(binary,flags,libName,localScope,handle)=>{",
    "var loadWebAssemblyModule=(binary,flags,libName,localScope,handle)=>{Module.prepareLinking();",
  ],
  [
    "let a library's inline code see the deferred glue",
    "ASM_CONSTS[start]=eval(",
    "ASM_CONSTS[start]=Module.evalLinked(",
  ],
  ["and its functions", "moduleExports[name]=eval(", "moduleExports[name]=Module.evalLinked("],
  [
    "link before dlsym",
    "function __dlsym_js(handle,symbol,symbolIndex){",
    "function __dlsym_js(handle,symbol,symbolIndex){Module.prepareLinking();",
  ],
  [
    "find main without the symbol table",
    'resolveGlobalSymbol("main").sym',
    'wasmExports["__main_argc_argv"]',
  ],
  [
    "add the trampoline without indexing the table",
    "return addFunction(trampolineInstance.exports.trampoline_call)",
    "return wasmTable.grow(1,trampolineInstance.exports.trampoline_call)",
  ],
];

const memoryLimit: Patch[] = [
  ["cap the heap", "var getHeapMax=()=>4294901760;", "var getHeapMax=()=>Module.heapLimit;"],
  [
    "report a refused allocation",
    "if(requestedSize>maxHeapSize){return false}",
    "if(requestedSize>maxHeapSize){Module.heapRefused=true;return false}",
  ],
];

const timeZone = ["function __localtime_js(time,tmPtr){", "var __mktime_js=function(tmPtr){"].map(
  (start): Patch => ["follow TZ", start, `${start}var Date=Module.LocalDate??globalThis.Date;`],
);

/** Each would keep a finished interpreter alive, and a worker can hold only about sixty. */
const noListeners: Patch[] = [
  ["no channel for callbacks", '"ensureSharedChannel");ho();', '"ensureSharedChannel");'],
  ["no listener for callbacks", '"installPostMessageHandler");_o();', '"installPostMessageHandler");'],
  ["no listener for setImmediate", 'addEventListener("message",__setImmediate_cb,true);', ""],
];

/** What workers/sandbox/python uses. */
const KEPT_EXPORTS = new Set([
  "mmapAlloc",
  "growMemory",
  "_sbrk",
  "_tzname",
  "_timezone",
  "_daylight",
  "_PyThreadState_Get",
  "_PyUnstable_ThreadState_SetStackProtection",
  "_emscripten_stack_get_current",
]);

/** To place an exception, even a caught one, V8 may parse the whole glue again. */
const noThrowsAtStart: Patch[] = [
  ["find no script folder", 'try{scriptDirectory=new URL(".",_scriptName).href}catch{}', ""],
  [
    "see that a name is free without looking it up",
    "try{var node=FS.lookupNode(dir,name);return 20}catch(e){}",
    "if(dir.mount.type!==MEMFS||name in dir.contents)try{FS.lookupNode(dir,name);return 20}catch(e){}",
  ],
];

const noFetching: Patch = [
  "keep the bundler from inlining the wasm file",
  'new URL("pyodide.asm.wasm",import.meta.url).href',
  '""',
];

/**
 * Half of the glue code copies exports into variables that it never reads, and every worker would parse
 * it. Only the JavaScript inside a shared library may want them, so they appear when one is linked.
 */
function dropUnreadExports(code: string): string {
  const uses = new Map<string, number>();
  for (const [name] of code.matchAll(/[\w$]+/g)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const unread = new Set<string>();
  const assignment = /([\w$]+)=Module\["\1"\]=wasmExports\["[\w$]+"\](?:\.value>>>0)?;/g;
  const trimmed = code.replace(assignment, (text, name: string) => {
    // Three uses are its declaration and this assignment.
    if (uses.get(name) !== 3 || KEPT_EXPORTS.has(name)) return text;
    unread.add(name);
    return "";
  });
  if (unread.size < 3000) throw new Error("Pyodide's glue code has changed; redo dropUnreadExports.");
  return trimmed.replace(/,([\w$]+)(?=,)/g, (text, name: string) => (unread.has(name) ? "" : text));
}

function slimmed(code: string): string {
  const wasm = new WebAssembly.Module(readFileSync(join(ROOT, "node_modules/pyodide/pyodide.asm.wasm")));
  const imported = WebAssembly.Module.imports(wasm).filter(({ kind }) => kind === "function");
  return deferGlue(dropUnreadExports(code), [
    ...KEPT_EXPORTS,
    ...imported.flatMap(({ name }) => [name, `_${name}`]),
  ]);
}

export const pyodidePatches = patchModule(
  "pyodide/pyodide.asm.mjs",
  [...lazyLinking, ...memoryLimit, ...timeZone, ...noListeners, ...noThrowsAtStart, noFetching],
  slimmed,
);

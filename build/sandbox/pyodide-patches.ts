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
     Module.prepareLinking=()=>{Module.prepareLinking=()=>{};mergeLibSymbols(origExports,"main");
       wasmImports.open64=wasmImports.open;getFunctionAddress(callMain);
       var fresh=[...new Set(Object.values(origExports))].filter(f=>typeof f=="function"&&!getFunctionAddress(f));
       var base=wasmTable.grow(fresh.length);
       for(var i=fresh.length;i--;)freeTableIndexes.push(base+i);
       updateGOT(origExports);
       for(var[n,e]of Object.entries(wasmExports))globalThis["_"+n]=Module["_"+n]??=typeof e=="function"?e:e.value>>>0};`,
  ],
  [
    "link before a library loads",
    "var loadWebAssemblyModule=(binary,flags,libName,localScope,handle)=>{",
    "var loadWebAssemblyModule=(binary,flags,libName,localScope,handle)=>{Module.prepareLinking();",
  ],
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
  "_sbrk",
  "_tzname",
  "_timezone",
  "_daylight",
  "_PyThreadState_Get",
  "_PyUnstable_ThreadState_SetStackProtection",
  "_emscripten_stack_get_current",
]);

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

export const pyodidePatches = patchModule(
  "pyodide/pyodide.asm.mjs",
  [...lazyLinking, ...memoryLimit, ...timeZone, ...noListeners, noFetching],
  dropUnreadExports,
);

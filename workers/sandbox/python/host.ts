/** What Python may ask of its worker. `_skilltab/host.py` is the other side. */
import { scrypt } from "@noble/hashes/scrypt.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import type { PyodideAPI } from "pyodide";
import type { Kernel } from "../kernel.ts";
import type { Process } from "../process.ts";
import { Channel } from "./channel.ts";
import { type Children, inheritances, newPid } from "./children.ts";
import type { PyodideModule } from "./module.ts";
import { pageRequests } from "./requests.ts";
import type { Scheduler } from "./scheduler.ts";
import { openPipeEnd, type PipeStream, type StreamFs } from "./stdio.ts";
import { setTimeZone } from "./time-zone.ts";

export interface Interpreter {
  module: PyodideModule;
  pyodide: PyodideAPI;
  scheduler: Scheduler;
  children: Children;
}

interface Internals extends PyodideModule {
  HEAP32: Int32Array;
  _PyThreadState_Get(): number;
  _PyUnstable_ThreadState_SetStackProtection(thread: number, start: number, size: number): number;
  _emscripten_stack_get_current(): number;
}

const O_ACCMODE = 3;
/** The place of `tp_flags` in a type object, in words. */
const TYPE_FLAGS = 21;
/**
 * Python measures the stack in its own memory, but the browser's runs out first, which is fatal. In calls
 * that pass through C, that happens at 330 kB or more, so RecursionError comes a little earlier.
 */
const SOFT_STACK_BYTES = 290_000;
const HARD_STACK_BYTES = 4_000_000;

function pipes(kernel: Kernel, process: Process, { module, scheduler }: Interpreter) {
  const FS = module.FS as StreamFs;
  const liveInput = inheritances.get(process.stdin)?.liveInput;
  liveInput?.listeners.add(scheduler.wakeForIo);
  const inputOf = (descriptor: number) => {
    const stream = FS.streams[descriptor] as PipeStream | undefined;
    return stream?.readRest ? liveInput : stream?.input;
  };
  return {
    pipe(duplex: boolean) {
      const channel = () => {
        const made = new Channel(kernel);
        made.listeners.add(scheduler.wakeForIo);
        return made;
      };
      const [forth, back] = [channel(), duplex ? channel() : undefined];
      return [
        openPipeEnd(FS, { input: forth, output: back }),
        openPipeEnd(FS, { input: back, output: forth }),
      ];
    },
    isPipe: (descriptor: number) => inputOf(descriptor) !== undefined,
    isReadable: (descriptor: number) => inputOf(descriptor)?.readable ?? true,
  };
}

function threads({ module, pyodide, scheduler }: Interpreter) {
  const internals = module as Internals;
  return {
    park: (thread: number, ms: number | undefined, forIo: boolean) => ({
      promise: scheduler.park(thread, ms, forIo),
    }),
    wake: (thread: number) => scheduler.wake(thread),
    tick: (signal: number) => scheduler.tick(pyodide, signal),
    isSliceOver: () => scheduler.isSliceOver,
    extendSlice: () => scheduler.extendSlice(),
    startThread(thread: number) {
      void pyodide.pyimport("_skilltab.tasks").run.callPromising(thread);
    },
    guardStack() {
      const { HEAP32, _PyThreadState_Get, _emscripten_stack_get_current } = internals;
      const [state, top] = [_PyThreadState_Get(), _emscripten_stack_get_current()];
      internals._PyUnstable_ThreadState_SetStackProtection(state, top - HARD_STACK_BYTES, HARD_STACK_BYTES);
      // That call puts the soft limit, which follows the top in the state, too close to the fatal one.
      HEAP32[HEAP32.indexOf(top, state / 4) + 1] = top - SOFT_STACK_BYTES;
    },
  };
}

export function createHost(kernel: Kernel, process: Process, interpreter: Interpreter): object {
  const { skillDir, asSkill } = kernel.job;
  const { module, children } = interpreter;
  const { argv, env } = process;
  const inheritance = inheritances.get(process.stdin);
  return {
    ...pipes(kernel, process, interpreter),
    ...threads(interpreter),
    ...pageRequests(kernel),
    start: JSON.stringify({
      argv,
      env,
      skillDir,
      asSkill,
      canBeStopped: process.signal !== undefined,
      hasLiveInput: inheritance?.liveInput !== undefined,
    }),
    pid: inheritance?.pid ?? newPid(),
    findScript: (typed: string, cwd = process.cwd) => kernel.findScript(typed, cwd),
    hasFilesOpenForWriting: () =>
      module.FS.streams.some((stream, descriptor) => descriptor > 2 && stream && stream.flags & O_ACCMODE),
    startChild: (launch: string) => children.start(JSON.parse(launch)),
    exitCodeOf: (pid: number) => children.ended.get(pid),
    killChild: (pid: number, signal: number) => children.kill(pid, signal),
    setTimeZone: (tz: string | undefined) => setTimeZone(module, tz),
    toggleTypeFlag(type: number, flag: number) {
      const { HEAP32 } = module as Internals;
      HEAP32[type / 4 + TYPE_FLAGS] = (HEAP32[type / 4 + TYPE_FLAGS] as number) ^ flag;
    },
    heapBytes: () => module.HEAPU8.length,
    scrypt: (password: string, salt: string, N: number, r: number, p: number, dkLen: number) =>
      bytesToHex(scrypt(hexToBytes(password), hexToBytes(salt), { N, r, p, dkLen })),
  };
}

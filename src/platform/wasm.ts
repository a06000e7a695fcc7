// Starts the WebAssembly build, in Node or in a browser.

import { DeviceError, OutOfMemoryError } from '../errors.js';
import type { Host } from '../placement/types.js';
import type { Engine, WasmSystem } from './native.js';
import { describeProcessor, fromBase64, monotonicMs, warn, wasmSystem } from './system.js';

const PAGE_BYTES = 2 ** 16;
/** The size must itself fit in 32 bits. */
const MOST_BYTES = 2 ** 32 - PAGE_BYTES;
/** A state from this size on is worth a garbage collection. */
const LARGE_STATE_BYTES = 2 ** 24;

/** As native/wasm/module.cpp defines it. */
interface Wasm extends Engine {
  survey(): { roomBytes: number; hasStates: boolean; hasThreads: boolean };
  doWithoutThreads(): void;
}

declare const WebAssembly: {
  CompileError: ErrorConstructor;
  Memory: new (limits: { initial: number; maximum: number; shared: true }) => object;
};

let wasm: Wasm | undefined;
const ballast: { latest?: ArrayBuffer } = {};

export function loadWasm(): Engine {
  return (wasm ??= start());
}

/** The host as far as the module's memory and threads reach. */
export function withinWasm(host: Host): Host {
  const { roomBytes, hasStates, hasThreads } = (wasm ??= start()).survey();
  return {
    ...host,
    freeBytes: Math.min(host.freeBytes, roomBytes),
    wasm: { limitsMemory: roomBytes <= host.freeBytes, hasStates, hasThreads },
  };
}

/** What must be added to the module's times to give `monotonicMs`. */
export function wasmClockOffsetMs(): number {
  return monotonicMs() - (performance.timeOrigin + performance.now());
}

function start(): Wasm {
  const system = wasmSystem();
  if (!system.isBuilt) {
    throw new DeviceError(
      "this copy of qsim has no WebAssembly build, which `backend: 'wasm'` needs.\n" +
        '  Install a release, or in a checkout run npm run build:wasm.',
    );
  }
  const build = system.load();
  const runtime = instantiate(system, build);
  const context = build.createContext({ onExternalMemoryChange: urgeCollection });
  return runtime.emnapiInit({ context }) as Wasm;
}

function instantiate(system: WasmSystem, build: ReturnType<WasmSystem['load']>) {
  try {
    return build.createModule({
      wasmMemory: reserveMemory(),
      wasmBinary: fromBase64(build.binary),
      Worker: function (_: unknown, { name }: { name: string }) {
        return startThread(system, build.threadScript, name);
      },
    });
  } catch (cause) {
    if (!(cause instanceof WebAssembly.CompileError)) throw cause;
    throw new DeviceError(
      `WebAssembly was not compiled: ${cause.message}\n` +
        "  It needs SIMD, and in a page a policy that allows 'wasm-unsafe-eval'.",
      { cause },
    );
  }
}

/** Gives what Emscripten takes for a `Worker`. */
function startThread(system: WasmSystem, script: string, name: string) {
  let hasStarted = false;
  const worker = {
    onmessage: undefined as ((event: { data: unknown }) => void) | undefined,
    postMessage: system.startWorker(script, name, {
      onMessage(data) {
        hasStarted = true;
        worker.onmessage?.({ data });
      },
      onError(error) {
        if (hasStarted) throw error;
        if (!wasm!.survey().hasThreads) return;
        warn(
          "a worker did not start, as happens if a page's policy lacks worker-src blob:; running on one thread",
        );
        wasm!.doWithoutThreads();
      },
    }),
  };
  return worker;
}

/**
 * The garbage collector does not see a state's memory, and would leave dropped states in it. It does
 * count an array buffer, whose pages cost nothing while they are not touched.
 */
function urgeCollection(_total: bigint, _before: bigint, change: bigint): void {
  if (change >= LARGE_STATE_BYTES)
    ballast.latest = new ArrayBuffer(Math.min(Number(change), 8 * LARGE_STATE_BYTES));
}

/**
 * The memory never grows, since threads learn of that late. The system backs only the pages that are
 * used, but some count them all, so it is at most half of the machine's.
 */
function reserveMemory() {
  const wanted = Math.min(MOST_BYTES, describeProcessor().totalBytes / 2);
  let cause;
  for (let pages = Math.floor(wanted / PAGE_BYTES); pages >= 1024; pages >>= 1) {
    try {
      return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
    } catch (error) {
      cause = error;
    }
  }
  throw new OutOfMemoryError(
    'the system refused WebAssembly even 64 MiB of memory.\n' +
      '  Free some, or lift the limit on address space (ulimit -v).',
    { cause },
  );
}

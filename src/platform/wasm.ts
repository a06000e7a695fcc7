// Starts the WebAssembly build, in Node or in a browser.

import { DeviceError, OutOfMemoryError } from '../errors.js';
import type { Host } from '../placement/types.js';
import type { Engine } from './native.js';
import { describeProcessor, fromBase64, monotonicMs, wasmSystem } from './system.js';

const PAGE_BYTES = 2 ** 16;
/** The size must itself fit in 32 bits. */
const MOST_BYTES = 2 ** 32 - PAGE_BYTES;
/** The share that is left for plans, results and the threads' stacks. */
const RESERVE_SHARE = 0.125;

interface Wasm {
  readonly engine: Engine & { heldBytes(): number };
  readonly bytes: number;
}

declare const WebAssembly: {
  Memory: new (limits: { initial: number; maximum: number; shared: true }) => object;
};

let wasm: Wasm | undefined;

export function loadWasm(): Engine {
  return (wasm ??= start()).engine;
}

/** The host as far as the module's memory and threads reach. */
export function withinWasm(host: Host): Host {
  const { engine, bytes } = (wasm ??= start());
  const room = Math.max(bytes * (1 - RESERVE_SHARE) - engine.heldBytes(), 0);
  // Browsers hide this class from pages that may not share memory with a worker.
  const hasThreads = typeof SharedArrayBuffer === 'function';
  return {
    ...host,
    freeBytes: Math.min(host.freeBytes, room),
    wasm: { limitsMemory: room <= host.freeBytes, hasThreads },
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
  const { memory, bytes } = reserveMemory();
  const runtime = build.createModule({
    wasmMemory: memory,
    wasmBinary: fromBase64(build.binary),
    Worker: function (_: unknown, options: { name: string }) {
      return system.startWorker(build.threadScript, options);
    },
  });
  const engine = runtime.emnapiInit({ context: build.createContext() }) as Wasm['engine'];
  return { engine, bytes };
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
      const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
      return { memory, bytes: pages * PAGE_BYTES };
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

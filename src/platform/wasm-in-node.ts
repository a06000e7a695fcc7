// Gives the WebAssembly build, which is written for the web, its file and its workers in Node.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { WasmBuild, WasmSystem } from './native.js';
import { WASM_MODULE } from './products.js';

/** Makes a thread of Node's look like a web worker, to itself alone. */
const WORKER_SCOPE = `
const { parentPort, workerData } = require('node:worker_threads');
Object.assign(globalThis, { self: globalThis, name: workerData, location: {}, WorkerGlobalScope: {} });
self.postMessage = (message) => parentPort.postMessage(message);
parentPort.on('message', (data) => self.onmessage({ data }));
`;

let system: WasmSystem | undefined;

export function wasmSystem(): WasmSystem {
  return (system ??= {
    isBuilt: existsSync(WASM_MODULE),
    load: () => createRequire(import.meta.url)(WASM_MODULE) as WasmBuild,
    startWorker(script, name, { onMessage, onError }) {
      const { Worker } = process.getBuiltinModule('node:worker_threads');
      const worker = new Worker(WORKER_SCOPE + script, {
        eval: true,
        execArgv: [],
        workerData: name,
      });
      // Pending replies keep the process alive, and idle threads must not.
      worker.on('message', onMessage).on('error', onError).unref();
      return (message) => worker.postMessage(message);
    },
  });
}

// What system.ts and launcher.ts give, in a browser. There are no files, no addon and no ranks.

import build from '#wasm';
import { fromBase64 as decodeBase64 } from '@exodus/bytes/base64.js';
import * as math from 'mathjs';
import { DeviceError } from '../errors.js';
import type * as Launcher from './launcher.js';
import type * as Node from './system.js';

declare const navigator: { hardwareConcurrency?: number; deviceMemory?: number };
declare const Worker: new (
  url: string,
  options: object,
) => {
  onmessage: (event: { data: unknown }) => void;
  onerror: (event: { message?: string; preventDefault(): void }) => void;
  postMessage(message: unknown): void;
};

/** Only some browsers say how many GiB the machine has. */
const totalBytes = () => (navigator.deviceMemory ?? 4) * 2 ** 30;

const NO_ADDON = { error: new DeviceError('a browser has no native addon.'), isExpected: false };

export const findAddon: typeof Node.findAddon = () => NO_ADDON;
export const adviseOnCuda: typeof Node.adviseOnCuda = (unavailable) => ({
  unavailable,
  isFaulty: false,
});

export const wasmSystem: typeof Node.wasmSystem = () => ({
  isBuilt: true,
  load: () => build,
  startWorker(script, name, { onMessage, onError }) {
    const worker = new Worker(
      URL.createObjectURL(new Blob([script], { type: 'text/javascript' })),
      { name },
    );
    worker.onmessage = ({ data }) => onMessage(data);
    worker.onerror = (event) => {
      event.preventDefault();
      onError(new DeviceError(`a thread of WebAssembly failed: ${event.message}`));
    };
    return (message) => worker.postMessage(message);
  },
});

export const surveyHost: typeof Node.surveyHost = () => ({
  freeBytes: totalBytes(),
  limitedByCgroup: false,
  threads: navigator.hardwareConcurrency ?? 1,
});
export const describeProcessor: typeof Node.describeProcessor = () => ({
  name: 'CPU',
  totalBytes: totalBytes(),
});

export const environment: typeof Node.environment = () => undefined;
export const warn: typeof Node.warn = (message) => console.warn(`qsim: ${message}`);
export const monotonicMs: typeof Node.monotonicMs = () => performance.now();
export const fromBase64: typeof Node.fromBase64 = (text) => decodeBase64(text).buffer;

/** A timer would wait for 4 ms, and in a hidden tab for a second. */
export const nextTurn: typeof Node.nextTurn = () =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.addEventListener('message', () => resolve(port1.close()));
    port1.start();
    port2.postMessage(undefined);
  });

let mathjs: math.MathJsInstance | undefined;

/** Only the functions that the library calls, so that a bundler leaves out the rest. */
export const loadMathjs: typeof Node.loadMathjs = () =>
  (mathjs ??= math.create({
    ...math.absDependencies,
    ...math.addDependencies,
    ...math.complexDependencies,
    ...math.ctransposeDependencies,
    ...math.identityDependencies,
    ...math.matrixDependencies,
    ...math.maxDependencies,
    ...math.multiplyDependencies,
    ...math.subtractDependencies,
  }));

export const mpiWorld: typeof Launcher.mpiWorld = () => ({ rank: 0, size: 1 });
export const joinRanks: typeof Launcher.joinRanks = (mpi) =>
  mpi === 'on' ? needsNode() : undefined;

export const READ_AT_ONCE = 0;
export const describeFileError: typeof Node.describeFileError = () => 'a browser has no files';
export const explainFileError: typeof Node.explainFileError = (error) => error;
export const isAbsolute: typeof Node.isAbsolute = () => true;

function needsNode(): never {
  throw new DeviceError(
    'a browser has neither files nor MPI.\n' +
      '  Use toArray and StateVector.fromArray in place of files, or run this in Node.',
  );
}

export {
  needsNode as allowedCores,
  needsNode as closeSync,
  needsNode as dirname,
  needsNode as fstatSync,
  needsNode as inspectPath,
  needsNode as isUtf8,
  needsNode as join,
  needsNode as open,
  needsNode as openSync,
  needsNode as readFileSync,
  needsNode as readSync,
  needsNode as realpathSync,
  needsNode as rename,
  needsNode as sha256,
  needsNode as statSync,
  needsNode as toBase64,
  needsNode as withPartialFile,
};

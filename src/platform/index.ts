// The seam: all that the library uses of the system. Only the command line and the build reach past it.

export * from './addon.js';
export type * from './job.js';
export { joinRanks, mpiWorld } from './launcher.js';
export type * from './native-batch.js';
export type * from './native.js';
export { wasmClockOffsetMs } from './wasm.js';

/** @internal It is left out of the package's types, which would otherwise need Node's. */
export * from './system.js';

// The seam: all that the library uses of Node and of the system. Only the command line and the build
// reach past it, so another platform needs only another folder with these exports.

export * from './addon.js';
export * from './host.js';
export type * from './job.js';
export * from './launcher.js';
export type * from './native-batch.js';
export type * from './native.js';

/** @internal These two are left out of the package's types, which would otherwise need Node's. */
export * from './files.js';
/** @internal */
export * from './process.js';

// The seam: all that the library uses of Node and of the system. Only the command line and the build
// reach past it, so another platform needs only another folder with these exports.

export * from './addon.js';
export * from './files.js';
export * from './host.js';
export type * from './job.js';
export * from './launcher.js';
export type * from './native-batch.js';
export type * from './native.js';
export * from './process.js';

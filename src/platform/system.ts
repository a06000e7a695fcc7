// What the library takes from Node. The browser's bundle has browser.ts in place of this file.

export * from './files.js';
export { adviseOnCuda, findAddon } from './find-addon.js';
export * from './host.js';
export * from './process.js';
export * from './wasm-in-node.js';

// Checkpoints. Import this lazily: most runs need none of it.

export { loadState, precisionOf, readContents } from './load.js';
export { findDestination, saveState } from './save.js';

// What runs a state on the host's processor, and with how many threads.

import { ArgumentError } from '../errors.js';
import { MAX_THREADS, type PlacementOptions } from './options.js';
import type { Host } from './types.js';

/** Each is a JavaScript worker, which takes megabytes. */
const MAX_WASM_THREADS = 64;

export function backendOn(host: Host): 'cpu' | 'wasm' {
  return host.wasm ? 'wasm' : 'cpu';
}

export function threadsOn(host: Host, { threads }: PlacementOptions): number {
  if (!host.wasm) return threads ?? Math.min(host.threads, MAX_THREADS);
  if (!host.wasm.hasThreads) return 1;
  if (threads === undefined || threads <= MAX_WASM_THREADS)
    return threads ?? Math.min(host.threads, MAX_WASM_THREADS);
  throw new ArgumentError(
    `WebAssembly takes at most ${MAX_WASM_THREADS} threads, not ${threads}.\n  Lower \`threads\`.`,
  );
}

/** A line if there are fewer threads than were asked for. */
export function whyFewerThreads(host: Host, { threads = 1 }: PlacementOptions): string[] {
  return host.wasm?.hasThreads === false && threads > 1
    ? [
        `asked for ${threads} threads, which need a cross-origin isolated page that allows workers; running on one`,
      ]
    : [];
}

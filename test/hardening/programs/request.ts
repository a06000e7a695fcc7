import { writeSync } from 'node:fs';
import { isMainThread, workerData } from 'node:worker_threads';
import type { PlacementOptions } from '#internal/placement/options.js';

/** What `runProgram` gave this process, or its parent this worker. */
export function readRequest<Request>(): Request & { options: PlacementOptions } {
  return (isMainThread ? JSON.parse(process.argv[2]) : workerData) as never;
}

/** Prints a line that a crash cannot lose. */
export function say(line: string): void {
  for (;;) {
    try {
      return void writeSync(1, `${line}\n`);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
  }
}

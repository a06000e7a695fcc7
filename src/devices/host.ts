import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { cgroupCores, cgroupFreeBytes, type ReadFile } from './cgroup.js';

/** What this process may use of the machine's memory and cores. */
export interface Host {
  readonly freeBytes: number;
  /** Whether a control group, rather than the machine, sets `freeBytes`. */
  readonly limitedByCgroup: boolean;
  readonly threads: number;
}

/** Looks at the host as it is now. Swap does not count as memory. */
export function surveyHost(read: ReadFile = readSystemFile): Host {
  const availableKibibytes = /^MemAvailable:\s*(\d+)/m.exec(read('/proc/meminfo') ?? '')?.[1];
  // Outside Linux the free figure leaves out the page cache, and would refuse states that fit.
  const machineBytes = availableKibibytes ? 1024 * Number(availableKibibytes) : totalmem();
  const groupBytes = cgroupFreeBytes(read);
  return {
    freeBytes: Math.min(machineBytes, groupBytes),
    limitedByCgroup: groupBytes < machineBytes,
    threads: Math.min(availableParallelism(), Math.ceil(cgroupCores(read))),
  };
}

function readSystemFile(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

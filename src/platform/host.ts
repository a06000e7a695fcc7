import { readFileSync } from 'node:fs';
import { availableParallelism, cpus, totalmem } from 'node:os';
import type { Host } from '../placement/types.js';
import { cgroupCores, cgroupFreeBytes, type ReadFile } from './cgroup.js';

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

export function describeProcessor(): { name: string; totalBytes: number } {
  return { name: cpus().at(0)?.model.trim() ?? 'CPU', totalBytes: totalmem() };
}

/** A text that is the same for processes that may use the same cores. */
export function allowedCores(): string {
  return /^Cpus_allowed_list:.*/m.exec(readSystemFile('/proc/self/status') ?? '')?.[0] ?? '';
}

function readSystemFile(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

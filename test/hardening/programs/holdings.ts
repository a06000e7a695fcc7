// What this process holds.

import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadAddon } from '#internal/platform/addon.js';

interface Report {
  violations: string[];
  /** The allocations, streams and events on pretend GPUs. */
  resources: number;
}

/** Empty unless the addon is the checking one. */
export function checkingReport(): Report {
  const report = (loadAddon() as { report?(): Report }).report?.();
  return { violations: report?.violations ?? [], resources: report?.resources ?? 0 };
}

export function countThreads(): number {
  return readdirSync('/proc/self/task').length;
}

/** Collects garbage until `check` stops throwing, since threads end and free in their own time. */
export async function eventually(check: () => unknown): Promise<void> {
  const PATIENCE_MS = 20_000;
  for (const start = performance.now(); ; await sleep(20)) {
    try {
      gc!();
      return void (await check());
    } catch (error) {
      if (performance.now() - start > PATIENCE_MS) throw error;
    }
  }
}

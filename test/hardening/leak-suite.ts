import { expect, it } from 'vitest';
import { CHECKING_ADDON } from '../support/targets.js';
import { expectDone, runProgram, type Setting } from './programs.js';
import type { LeakCase } from './programs/leaks.js';

/** `seenInALeak` names measures that must grow when states are kept. */
export function leakSuite(setting: Setting, seenInALeak: readonly string[]): void {
  const repeat = (name: LeakCase, cycles: number) =>
    runProgram('leaks', setting, { name, cycles, checkingAddon: CHECKING_ADDON });

  it.each<[number, LeakCase]>([
    [10_000, 'created, run and disposed'],
    [500, 'dropped without dispose'],
    [500, 'of runs that fail or are aborted'],
  ])('%i states %s leave nothing behind', async (cycles, name) => {
    expectDone(await repeat(name, cycles));
  });

  it('states that are kept alive show as a leak', async () => {
    const { stderr } = await repeat('kept alive', 200);
    const leaked = /leaked: (\w.*)/.exec(stderr)?.[1] ?? stderr;
    for (const measure of ['threads', 'mappings', ...seenInALeak])
      expect(leaked).toContain(measure);
  });
}

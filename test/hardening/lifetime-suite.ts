import { expect, it } from 'vitest';
import { expectDone, runProgram, type Ending, type Setting } from './programs.js';
import type { LifetimeCase } from './programs/lifetimes.js';

const endsWith = (expected: Partial<Ending>) => (ending: Ending) =>
  expect(ending).toEqual({ status: null, signal: null, stdout: '', stderr: '', ...expected });

const CHECKS: Record<LifetimeCase, (ending: Ending) => void> = {
  'many states at once': expectDone,
  'dispose during a run': expectDone,
  'a state collected while it owes an answer': expectDone,
  'several workers at once, which load the addon first': expectDone,
  'workers that are terminated, exit and throw during a run': expectDone,
  'process.exit during a run, and in a worker': endsWith({ status: 7 }),
  'process.exit while the devices start': endsWith({ status: 7 }),
  'an uncaught exception during a run': endsWith({
    status: 1,
    stderr: expect.stringMatching(/on purpose[^]*Node\.js v[\d.]+\n$/) as string,
  }),
  'SIGTERM during a run': endsWith({ signal: 'SIGTERM' }),
  'the end of the program during a run that nothing awaits': expectDone,
};

/** `qubits` is the size of the states that are at work when their end comes. */
export function lifetimeSuite(setting: Setting, qubits: number): void {
  it.each(Object.entries(CHECKS))('%s', async (name, check) => {
    // Where the process is cut short, Node frees nothing, which a sanitizer would call a leak.
    const env = { ...setting.env, ...(check !== expectDone && { ASAN_OPTIONS: 'detect_leaks=0' }) };
    check(await runProgram('lifetimes', { ...setting, env }, { name, qubits }));
  });
}

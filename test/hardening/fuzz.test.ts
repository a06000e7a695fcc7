import { describe, it } from 'vitest';
import { scaled, seedFor } from '../conformance/settings.js';
import { ON_CPU, ON_PRETEND_GPUS, expectDone, runProgram, type Setting } from './programs.js';

async function fuzz(program: string, setting: Setting, runs: number): Promise<void> {
  const seed = seedFor(program + JSON.stringify(setting.options));
  expectDone(await runProgram(program, setting, { seed, runs: scaled(runs) }));
}

describe('wrong arguments', () => {
  it('to the library give only its own errors', () => fuzz('fuzz-library', ON_CPU, 1000));
  it('to the addon harm no CPU', () => fuzz('fuzz-addon', ON_CPU, 300));
  it('to the addon harm no GPU', () => fuzz('fuzz-addon', ON_PRETEND_GPUS, 200));
});

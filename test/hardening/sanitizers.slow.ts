// Builds the addons with the sanitizers, and runs them in an ordinary Node with the run time preloaded.

import { execFile, execFileSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, it } from 'vitest';
import { cpuInstructionSets } from '../../src/platform/addon.js';
import { scaled, seedFor } from '../conformance/settings.js';
import { PROJECT_ROOT } from '../support/processes.js';
import { PRECISIONS } from '../support/targets.js';
import { lifetimeSuite } from './lifetime-suite.js';
import { ON_CPU, ON_PRETEND_GPUS, expectDone, runProgram, type Setting } from './programs.js';

const BUILDS = [
  {
    name: 'address',
    sanitizers: 'address,undefined',
    // It must find the real throw when it starts, and so needs the C++ library too.
    libraries: ['libasan.so', 'libstdc++.so'],
    faults: {
      overrun: 'AddressSanitizer: use-after-poison',
      leak: 'LeakSanitizer: detected memory leaks',
      overflow: 'runtime error: signed integer overflow',
    },
  },
  {
    name: 'thread',
    sanitizers: 'thread',
    libraries: ['libtsan.so'],
    faults: { race: 'ThreadSanitizer: data race' },
  },
];

const SANITIZER_OPTIONS = {
  LSAN_OPTIONS: `suppressions=${PROJECT_ROOT}test/hardening/leaks-in-node.txt print_suppressions=0`,
  // The run time misreads how glibc allocates a loaded library's thread-local data, and then crashes.
  ASAN_OPTIONS: 'intercept_tls_get_addr=0',
  UBSAN_OPTIONS: 'print_stacktrace=1',
  // Node is not instrumented, so the sanitizer sees its calls to libc but not the atomics between them.
  TSAN_OPTIONS: 'halt_on_error=1 ignore_noninstrumented_modules=1',
};

const cmakeJs = (...words: string[]) =>
  promisify(execFile)('node_modules/.bin/cmake-js', words, { cwd: PROJECT_ROOT });

function findLibrary(name: string): string {
  return execFileSync('g++', [`-print-file-name=${name}`], { encoding: 'utf8' }).trim();
}

async function findings(setting: Setting, qubits: number): Promise<number[]> {
  const ending = await runProgram('workload', setting, { qubits, layers: qubits > 16 ? 1 : 4 });
  expectDone(ending);
  return JSON.parse(ending.stdout.split('\n')[0]) as number[];
}

/** By the ordinary addon, which the conformance suite checks. */
const rightFindings = new Map<number, Promise<number[]>>();

async function checkWorkload(setting: Setting, qubits: number): Promise<void> {
  if (!rightFindings.has(qubits)) rightFindings.set(qubits, findings(ON_CPU, qubits));
  const right = await rightFindings.get(qubits)!;
  const digits = setting.options.precision === 'f32' ? 4 : 10;
  expect(await findings(setting, qubits)).toEqual(
    right.map((number): unknown => expect.closeTo(number, digits)),
  );
}

describe.each(BUILDS)('with the sanitizers $sanitizers', ({ name, sanitizers, ...build }) => {
  const folder = `${PROJECT_ROOT}build/sanitize-${name}`;
  const sanitized = ({ options, env }: Setting, addon: string): Setting => ({
    options,
    env: {
      ...env,
      ...SANITIZER_OPTIONS,
      LD_PRELOAD: build.libraries.map(findLibrary).join(' '),
      QSIM_ADDON: `${folder}/Release/${addon}.node`,
    },
  });
  const cpu = sanitized(ON_CPU, 'qsim');
  const gpus = sanitized(ON_PRETEND_GPUS, 'qsim_checking');

  beforeAll(async () => {
    const settings = ['CUDA=OFF', 'MPI=OFF', 'CHECKING=ON', `SANITIZE=${sanitizers}`];
    await cmakeJs(
      'configure',
      '--out',
      folder,
      ...settings.map((setting) => `--CDQSIM_${setting}`),
    );
    await cmakeJs('build', '--out', folder, '--parallel', String(availableParallelism()));
  });

  describe.concurrent('a deliberate fault', () => {
    it.each(Object.entries(build.faults))('is reported: %s', async (fault, report) => {
      const { status, stderr } = await runProgram('commit-fault', gpus, { fault });
      expect(stderr).toContain(report);
      expect(stderr).toContain('commitFault');
      expect(status).not.toBe(0);
    });
  });

  describe.concurrent('every kernel', () => {
    for (const precision of PRECISIONS) {
      it.each(cpuInstructionSets())(`in ${precision} with %s`, (set) => {
        const env = { ...cpu.env, QSIM_CPU_ISA: set };
        return checkWorkload({ options: { ...cpu.options, precision }, env }, 14);
      });
      it(`in ${precision} on pretend GPUs`, () =>
        checkWorkload({ ...gpus, options: { ...gpus.options, precision } }, 15));
    }
    it('with shards in host memory', () =>
      checkWorkload(
        { ...gpus, options: { backend: 'cuda', gpus: 2, shards: 8, gpuMemory: 2 ** 19 } },
        15,
      ));
    it('on shards so large that threads share each', () => checkWorkload(cpu, 18));
  });

  it.runIf(name === 'address' && cpuInstructionSets().includes('avx2-compiled'))(
    'wrong programs do no harm as machine code',
    async () => {
      const env = { ...cpu.env, QSIM_CPU_ISA: 'avx2-compiled' };
      const request = { seed: seedFor('machine code'), runs: scaled(400) };
      expectDone(await runProgram('fuzz-addon', { ...cpu, env }, request));
    },
  );

  describe.concurrent.each([
    ['the CPU', cpu],
    ['pretend GPUs', gpus],
  ])('on %s', (where, setting) => {
    it('wrong arguments do no harm', async () => {
      const request = { seed: seedFor(`${name} ${where}`), runs: scaled(400) };
      expectDone(await runProgram('fuzz-addon', setting, request));
    });
    lifetimeSuite(setting, 15);
  });
});

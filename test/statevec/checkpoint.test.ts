import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ArgumentError, Circuit, StateVector, run } from '../../src/index.js';
import { unpack } from '../../src/run/run.js';
import { simulate } from '../support/internals.js';
import { PROJECT_ROOT, runNode, startNode } from '../support/processes.js';
import { randomState } from '../support/random.js';
import { distance } from '../support/reference.js';
import { CHECKING_ADDON, cpuTargets, cudaTargets, select } from '../support/targets.js';
import { withState } from '../support/with-state.js';

const FIXTURES = `${PROJECT_ROOT}test/statevec/fixtures`;
/** What both fixtures hold. */
const KEPT = [
  0.5, 0, 0, -0.5, 0.25, 0.25, -0.25, 0.25, 0, 0, 0.125, -0.375, 0.25, 0.125, -0.125, 0,
];

let folder: string;
beforeEach(() => void (folder = mkdtempSync(`${tmpdir()}/qsim-checkpoint-`)));
afterEach(() => rmSync(folder, { recursive: true }));

const save = (values: ArrayLike<number>, path: string, options = {}) =>
  withState(StateVector.fromArray(values, options), (state) => state.save(path));
const load = (path: string, options = {}) =>
  withState(StateVector.load(path, options), (state) => state.toArray());

describe('save and load', () => {
  it('carry a state from any placement to any other, in both formats', async () => {
    vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
    const target = fc.constantFrom(...cpuTargets('portable'), ...cudaTargets(4, CHECKING_ADDON));
    const cases = fc.tuple(
      fc.integer({ min: 1, max: 15 }),
      target,
      target,
      fc.constantFrom('qsim', 'npy'),
    );
    const property = fc.asyncProperty(cases, async ([qubits, from, to, extension]) => {
      const path = `${folder}/state.${extension}`;
      const creation = StateVector.fromArray(randomState(qubits, qubits), select(from, qubits));
      const saved = await withState(creation, async (state) => {
        await state.apply(
          new Circuit(qubits)
            .x(0)
            .h(qubits - 1)
            .rz(0.3, 0),
        );
        await state.save(path);
        return state.toArray();
      });
      const found = await load(path, select(to, qubits));
      const expected = to.options.precision === 'f32' ? Float32Array.from(saved) : saved;
      expect(distance(found, expected)).toBe(0);
    });
    await fc.assert(property, { seed: 6, numRuns: 60, unbiased: true });
    expect(readdirSync(folder).sort()).toEqual(['state.npy', 'state.qsim']);
  });

  it('stream a state of many blocks, which then samples as it did and resets to zero', async () => {
    const path = `${folder}/state`;
    const values = randomState(20, 1).map((part) => 3 * part);
    const counts = await withState(StateVector.fromArray(values), async (state) => {
      await state.save(path);
      return state.sample(100, { seed: 1 });
    });
    await withState(StateVector.load(path, { shards: 16 }), async (state) => {
      expect(distance(await state.toArray(), values)).toBe(0);
      expect(await state.sample(100, { seed: 1 })).toEqual(counts);
      await state.reset();
      expect(await state.amplitude(0)).toEqual({ re: 1, im: 0 });
    });
  });

  it('read version 1 of the format for good', async () => {
    expect(await load(`${FIXTURES}/version-1.qsim`)).toEqual(Float32Array.from(KEPT));
  });

  it('read and write the bytes that NumPy does', async () => {
    expect(await load(`${FIXTURES}/from-numpy.npy`)).toEqual(Float64Array.from(KEPT));
    await save(KEPT, `${folder}/ours.npy`);
    expect(readFileSync(`${folder}/ours.npy`)).toEqual(readFileSync(`${FIXTURES}/from-numpy.npy`));
  });

  it('refuse a file that is cut anywhere, or has any byte changed', async () => {
    const whole = readFileSync(`${FIXTURES}/version-1.qsim`);
    for (let at = 0; at < whole.length; at++) {
      for (const bytes of [
        whole.subarray(0, at),
        whole.map((byte, i) => (i === at ? byte ^ 1 : byte)),
      ]) {
        writeFileSync(`${folder}/bad`, bytes);
        await expect(load(`${folder}/bad`), `byte ${at}`).rejects.toThrow(ArgumentError);
      }
    }
  });

  it.each([
    ['<c16', '<f8 ', 'type <f8  and shape (8,)'],
    ['(8,), ', '(2,4),', 'shape (2,4)'],
    ['(8,)', '(6,)', 'shape (6,)'],
    ['(8,)', '(4,)', 'too long'],
    ['\xe0\x3f', '\xff\x7f', 'length of its state is NaN'],
  ])('refuse an array that is no state (%#)', async (before, after, message) => {
    const text = readFileSync(`${FIXTURES}/from-numpy.npy`, 'latin1');
    writeFileSync(`${folder}/bad.npy`, text.replace(before, after), 'latin1');
    await expect(load(`${folder}/bad.npy`)).rejects.toThrow(message);
  });

  it('refuse bad paths, and save through a link', async () => {
    await expect(load(`${folder}/absent`)).rejects.toThrow('there is no such file');
    await expect(load(folder)).rejects.toThrow('not a plain file');
    await expect(load(7 as never)).rejects.toThrow('needs the path of a file');
    await expect(save(KEPT, `${folder}/absent/state`)).rejects.toThrow('no such file or folder');
    await expect(save(KEPT, folder)).rejects.toThrow('not a plain file');
    writeFileSync(`${folder}/real`, '', { mode: 0o600 });
    symlinkSync(`${folder}/real`, `${folder}/link`);
    await save(KEPT, `${folder}/link`);
    expect([...(await load(`${folder}/real`))]).toEqual(KEPT);
    expect(statSync(`${folder}/real`).mode & 0o777).toBe(0o600);
  });
});

describe('a run with checkpoints', () => {
  const first = (circuit: Circuit) => circuit.h(0).cx(0, 1).ry(0.7, 3);

  it('goes on as the whole circuit does, also where branches are replayed', async () => {
    const path = `${folder}/half`;
    const second = (circuit: Circuit) => circuit.measure(0, 0).h(0).cx(3, 2).measureAll();
    expect(await run(first(new Circuit(4)).measureAll(), { save: path })).not.toHaveProperty(
      'counts',
    );
    const { counts } = await run(second(first(new Circuit(4))), { seed: 3 });
    for (const copyBytes of [undefined, 0]) {
      const context = { copyBytes };
      const resumed = await simulate(second(new Circuit(4)), { load: path, seed: 3 }, context);
      expect((await unpack(resumed)).counts).toEqual(counts);
    }
  });

  it('refuses a state of another size, and a save where shots branch', async () => {
    const load = `${FIXTURES}/version-1.qsim`;
    await expect(run(new Circuit(4), { load })).rejects.toThrow('3 qubits, and the circuit has 4');
    const branching = new Circuit(1).h(0).measure(0, 0).h(0);
    await expect(run(branching, { save: `${folder}/x` })).rejects.toThrow('one final state');
  });
});

describe('a save that does not finish', () => {
  const input = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[24]; h q;';
  const words = (path: string) => ['dist/cli/main.js', 'run', '-', '--save', path];

  it('leaves the earlier file whole when the process is killed', async () => {
    const path = `${folder}/state`;
    await save(KEPT, path);
    const child = startNode(words(path), { input });
    const closed = once(child, 'close');
    const isWriting = () => readdirSync(folder).some((name) => name.endsWith('.partial'));
    while (!isWriting() && child.exitCode === null) await setTimeout(1);
    child.kill('SIGKILL');
    await closed;
    expect(isWriting()).toBe(true);
    expect([...(await load(path))]).toEqual(KEPT);

    expect((await runNode(words(path), { input })).status).toBe(0);
    const { amplitudes } = await run(new Circuit(24), { load: path, amplitudes: [2 ** 24 - 1] });
    expect(amplitudes![0][1]).toBeCloseTo(2 ** -12, 12);
  });

  it('leaves it whole, and nothing else, when there is no room', async () => {
    const path = `${folder}/state`;
    await save(KEPT, path);
    const limited = ['-c', 'ulimit -f 2048; exec "$@"', 'sh', process.execPath, ...words(path)];
    const { status, stderr } = spawnSync('sh', limited, {
      cwd: PROJECT_ROOT,
      input,
      encoding: 'utf8',
    });
    expect([status, stderr]).toEqual([4, expect.stringContaining('An earlier file is unchanged')]);
    expect(readdirSync(folder)).toEqual(['state']);
    expect([...(await load(path))]).toEqual(KEPT);
  });
});

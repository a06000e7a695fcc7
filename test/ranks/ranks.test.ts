import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, describe, expect, it } from 'vitest';
import { benchmarkProgram } from '../../benchmarks/circuits.js';
import { parseQasm, run, type RunResult } from '../../src/index.js';
import { TOPOLOGIES, environmentFor, pretendMachine } from '../support/checking-device.js';
import { HAS_MPI, runRanks, script } from '../support/launcher.js';
import { PROJECT_ROOT, outcomeOf, runNode } from '../support/processes.js';

const QSIM = 'dist/cli/main.js';
const PROGRAM = `OPENQASM 2.0; include "qelib1.inc"; qreg q[19]; creg c[19];
  ry(0.4) q; cx q[18], q[0]; cx q[1], q[17]; rx(0.3) q; cx q[0], q[18]; cx q[16], q[17];`;
const DYNAMIC = `${PROGRAM} measure q[18] -> c[0]; if (c == 1) h q[17]; reset q[18]; measure q -> c;`;

/** Whether this machine lets a user make network namespaces, and has `tc`. */
const HAS_NAMESPACES =
  spawnSync('unshare', ['-rnu', 'sh', '-c', 'PATH=$PATH:/usr/sbin tc qdisc show']).status === 0;

const folder = mkdtempSync(`${tmpdir()}/qsim-ranks-`);
afterAll(() => rmSync(folder, { recursive: true }));

/** The words that run the command line, after `prelude` has changed what a rank finds. */
function commandWith(prelude: string, words: readonly string[]): string[] {
  const argv = JSON.stringify(['node', 'qsim', ...words]);
  return script(`process.argv = ${argv}; ${prelude}; await import('${PROJECT_ROOT}${QSIM}');`);
}

/** Runs `body` on each rank, and gives what each returned, by rank. */
async function resultsOf<Value>(ranks: number, body: string, env?: NodeJS.ProcessEnv) {
  const file = `${mkdtempSync(`${folder}/results-`)}/`;
  const words = script(`const result = await (async () => { ${body} })();
    (await import('node:fs')).writeFileSync('${file}' + rank, JSON.stringify(result));`);
  const { status, stderr } = await runRanks(ranks, words, { env });
  expect(status, stderr).toBe(0);
  return readdirSync(file)
    .sort()
    .map((name) => JSON.parse(readFileSync(file + name, 'utf8')) as Value);
}

const errorsIn = (stderr: string) => stderr.split('\n').filter((line) => line.includes('error:'));

describe.skipIf(!HAS_MPI)('MPI ranks (needs Open MPI)', () => {
  it.each([3, 6])('print the counts of one process once, as %i ranks', async (ranks) => {
    const { status, stdout, stderr } = await runRanks(ranks, [QSIM, 'run', '-', '--json'], {
      input: DYNAMIC,
    });
    expect([status, stderr]).toEqual([0, '']);
    const { counts, seed, shards } = JSON.parse(stdout) as RunResult;
    expect(counts).toEqual((await run(parseQasm(DYNAMIC), { seed })).counts);
    expect(new Set(shards.map(({ rank }) => rank)).size).toBe(ranks);
  });

  it.runIf(HAS_NAMESPACES)(
    'give the counts of one process on two hosts with a slow link',
    async () => {
      const file = `${folder}/two-hosts.qasm`;
      writeFileSync(file, benchmarkProgram('qv', 20, 1));
      const words = ['4gbit', process.execPath, QSIM, 'run', file, '--seed', '7', '--json'];
      const { status, stdout, stderr } = await outcomeOf(
        spawn('benchmarks/two-hosts.sh', words, { cwd: PROJECT_ROOT }),
      );
      expect(status, stderr).toBe(0);
      const { counts, stats } = JSON.parse(stdout) as RunResult;
      expect(stats.exchanges).toBeGreaterThan(1);
      expect(stats.exchangesBetweenHosts).toBe(stats.exchanges);
      expect(counts).toEqual(
        (await run(parseQasm(readFileSync(file, 'utf8')), { seed: 7 })).counts,
      );
    },
  );

  it.each(['copyRows', 'wait', 'launchPass'])(
    'all reject when %s fails on one in the middle of an exchange',
    async (call) => {
      const body = `const circuit = qsim.parseQasm(${JSON.stringify(benchmarkProgram('qv', 16, 1))});
        const device = (await import('node:module')).createRequire(import.meta.url)(process.env.QSIM_ADDON);
        if (rank === 1) device.disturb({ effect: 'fail', call: '${call}', first: 3, last: 3 });
        const message = await qsim.run(circuit, { backend: 'cuda' }).then(() => 'ran', (error) => error.message);
        return [message, device.report().violations, device.report().resources];`;
      const env = {
        ...environmentFor(pretendMachine(2, TOPOLOGIES['all linked'])),
        QSIM_MPI_ROUTE: 'staged',
      };
      expect(await resultsOf(2, body, env)).toEqual(
        Array(2).fill([`on rank 1, the pretend GPU failed in ${call}.`, [], 0]),
      );
    },
  );

  it('give each rank of a script the same results, with states alive at once', async () => {
    const results = await resultsOf<RunResult[]>(
      3,
      `const circuit = qsim.parseQasm(${JSON.stringify(PROGRAM)});
      const state = await qsim.StateVector.create({ qubits: 19 });
      const runs = [{}, { seed: 5 + rank }, { seed: 5, mpi: 'off' }].map((options) => qsim.run(circuit, options));
      state.apply(circuit);
      const counts = await state.sample(1024, { seed: 5 + rank });
      return [{ counts }, ...(await Promise.all(runs))].map(({ counts, seed }) => ({ counts, seed }));`,
    );
    expect(results).toEqual([results[0], results[0], results[0]]);
    const [sampled, , shared, alone] = results[0];
    expect([sampled.counts, shared]).toEqual([alone.counts, alone]);
  });

  it('sweep expectation values and gradients as one process does', async () => {
    const program = `OPENQASM 3; include "stdgates.inc"; input float a; qubit[16] q;
      ry(a) q; cx q[15], q[0]; cx q[1], q[14]; rx(2 * a) q; cx q[0], q[15];`;
    const results = await resultsOf<number[][]>(
      3,
      `const circuit = qsim.parseQasm(${JSON.stringify(program)});
      return Promise.all(['auto', 'off'].map(async (mpi) => {
        const options = { mpi, observable: 'Z15 X0 - 0.5 Y14 Z1', gradient: true };
        const found = await qsim.sweep(circuit, [{ a: 0.3 }, { a: 1.1 }], options);
        return found.flatMap(({ expectation, gradient }) => [expectation, gradient.a]);
      }));`,
    );
    expect(results).toEqual([results[0], results[0], results[0]]);
    const [shared, alone] = results[0];
    expect(shared).toEqual(alone.map((value): unknown => expect.closeTo(value, 10)));
  });

  it('each hold little more than their own part', async () => {
    const { status, stdout } = await runRanks(4, ['dist/benchmarks/rank-memory.js', '25']);
    expect([status, stdout.match(/within/g)?.length], stdout).toEqual([0, 4]);
  });

  it('save and load their own parts, for any other placement', async () => {
    const [first, second] = [`${folder}/first`, `${folder}/second`];
    const amplitudes = [0, 5, 2 ** 18 + 3, 2 ** 19 - 1];
    await run(parseQasm(PROGRAM), { save: first });
    const words = [QSIM, 'run', '-', '--load', first, '--save', second];
    expect((await runRanks(3, words, { input: PROGRAM })).status).toBe(0);
    const expected = await run(parseQasm(PROGRAM), { load: first, amplitudes });
    const found = await run(parseQasm('OPENQASM 2.0; qreg q[19];'), { load: second, amplitudes });
    expect(found.amplitudes!.flat()).toEqual(
      expected.amplitudes!.flat().map((part): unknown => expect.closeTo(+part, 14)),
    );
  });

  it('pass a stamped buffer round the ring', async () => {
    const { stdout } = await runRanks(3, [QSIM, 'devices', '--bandwidth']);
    expect(stdout.match(/(?<=cpu +staged +rank )\d/g)).toEqual(['2', '0', '1']);
    expect(stdout).toContain("Every rank got its neighbour's data.");
  });

  it("stage their exchanges where a neighbour's mapped memory lacks its stamp", async () => {
    const [ranks] = await resultsOf(
      2,
      `const { describeRanks } = await import('#internal/devices/ranks/ring.js');
      const { joinRanks } = await import('#internal/platform/launcher.js');
      return describeRanks(await joinRanks(), true);`,
      environmentFor(pretendMachine(2, TOPOLOGIES['faulty links'])),
    );
    const received = { route: 'staged', verified: true };
    expect(ranks).toMatchObject([
      { device: 'cuda:0', received },
      { device: 'cuda:1', received },
    ]);
  });

  it('reject alike what only one rank gets wrong, and can go on', async () => {
    const results = await resultsOf<string[]>(
      2,
      `const { createRequire } = await import('node:module');
      const device = createRequire(process.cwd() + '/')(process.env.QSIM_ADDON);
      const outcome = (circuit, options) => qsim.run(circuit, options).then(() => 'ran', (error) => error.message);
      const circuit = qsim.parseQasm(${JSON.stringify(PROGRAM)});
      const results = [
        await outcome(new qsim.Circuit(2).h(0).h(1).rz(1 + rank, 0)),
        await outcome(circuit, { precision: rank ? 'f32' : 'f64' }),
      ];
      const stop = new AbortController();
      const stopped = outcome(circuit, { signal: stop.signal });
      if (rank === 1) stop.abort(new Error('rank 1 stopped the run'));
      results.push(await stopped);
      for (const call of ['allocate', 'pin']) {
        device.disturb(rank ? { effect: 'fail', call, first: 0, last: 0 } : undefined);
        results.push(await outcome(circuit, { backend: 'cuda' }));
      }
      results.push(await outcome(circuit, { backend: 'cuda' }));
      const { violations, resources } = device.report();
      return [...results, violations.join() + resources];`,
      environmentFor(pretendMachine(2, TOPOLOGIES['no peer access'])),
    );
    const parts = [
      'differ in their circuits',
      'differ in the size or the placement',
      'rank 1 stopped the run',
      'on rank 1, the pretend GPU failed in allocate',
      'on rank 1, the pretend GPU failed in pin',
    ];
    const expected = [...parts.map((part): unknown => expect.stringContaining(part)), 'ran', '0'];
    expect(results).toEqual([expected, expected]);
  });

  it('take whole states of a batch, all get all its results, and reject alike', async () => {
    const results = await resultsOf<unknown[]>(
      3,
      `const { createRequire } = await import('node:module');
      const device = createRequire(process.cwd() + '/')(process.env.QSIM_ADDON);
      const circuit = new qsim.Circuit(3).ry('sqrt(a)', 0).cx(0, 1).cx(1, 2);
      const table = (first) => ({ names: ['a'], values: [first, 1, 2, 3, 4, 5, 6] });
      const noise = { version: 1, gates: [{ after: ['cx'], channel: 'depolarizing', p: 0.3 }] };
      const outcome = (...values) => qsim.sweepTable(circuit, ...values).then(() => 'ran', (error) => error.message);
      const options = { noise, shots: 500, method: 'trajectories' };
      const shared = await qsim.sweepTable(circuit, table(0), options);
      const alone = await qsim.sweepTable(circuit, table(0), { ...options, seed: shared.seed, mpi: 'off' });
      const results = [shared.shards.map(({ rank }) => rank).sort().join(), JSON.stringify(shared.counts) === JSON.stringify(alone.counts), shared.seed];
      results.push(await outcome(table(rank)), await outcome(table(-1)));
      const stop = new AbortController();
      const stopped = outcome(table(0), { signal: stop.signal });
      if (rank === 1) stop.abort(new Error('rank 1 stopped the run'));
      results.push(await stopped);
      device.disturb(rank === 2 ? { effect: 'fail', call: 'allocate', first: 0, last: 0 } : undefined);
      results.push(await outcome(table(0), { backend: 'cuda' }), await outcome(table(0), { backend: 'cuda' }));
      return [...results, device.report().resources];`,
      environmentFor(pretendMachine(3, TOPOLOGIES['no peer access'])),
    );
    const parts = [
      'differ in their circuits or their parameters',
      'point 1 of the sweep',
      'rank 1 stopped the run',
      'failed in allocate',
    ];
    const messages = parts.map((part): unknown => expect.stringContaining(part));
    const expected = ['0,1,2', true, results[0][2], ...messages, 'ran', 0];
    expect(results).toEqual([expected, expected, expected]);
  });

  it.each([
    ['a flag is bad on all', "process.argv.push('--fast')", 'unknown flag --fast'],
    ['their flags differ', "process.argv.push('--shots', `${rank + 1}`)", 'their command lines'],
    [
      'their programs differ',
      `process.chdir(rank ? '${folder}/other' : '${folder}')`,
      'text of a.qasm',
    ],
    [
      'one lacks the file',
      `process.chdir(rank === 2 ? '${folder}/empty' : '${folder}')`,
      'rank 2: error: cannot read a.qasm',
    ],
  ])('end with one message when %s', async (_, prelude, message) => {
    for (const name of ['other', 'empty']) mkdirSync(`${folder}/${name}`, { recursive: true });
    writeFileSync(`${folder}/a.qasm`, PROGRAM);
    writeFileSync(`${folder}/other/a.qasm`, DYNAMIC);
    const { status, stdout, stderr } = await runRanks(3, commandWith(prelude, ['run', 'a.qasm']));
    expect([status, stdout, errorsIn(stderr)]).toEqual([2, '', [expect.stringContaining(message)]]);
  });

  it.each([
    ['is killed', "process.kill(process.pid, 'SIGKILL')"],
    ['exits as if all were well', 'process.exit(0)'],
  ])('all end when one %s in mid-exchange', async (_, ending) => {
    const { status, stdout } = await runRanks(
      4,
      script(`const state = await qsim.StateVector.create({ qubits: 23 });
        for (let turn = 0; ; turn++) {
          if (turn === 2 && rank === 2) setTimeout(() => { console.log('ending'); ${ending}; }, 5);
          await state.swapIndexBits([[5, 22], [9, 21]]);
        }`),
    );
    expect(stdout).toContain('ending');
    expect(status).not.toBe(0);
  });
});

it('says what to install under a launcher that it was not built for', async () => {
  const env = {
    PMI_SIZE: '2',
    PMI_RANK: '0',
    OMPI_MCA_ess_singleton_isolated: '1',
    OMPI_MCA_pml: 'ob1',
    OMPI_MCA_btl: 'self',
  };
  const refused = await runNode([QSIM, 'run', '-'], { input: PROGRAM, env });
  expect([refused.status, refused.stderr]).toEqual([4, expect.stringContaining('libmpich-dev')]);
  expect((await runNode([QSIM, 'run', '-', '--mpi', 'off'], { input: PROGRAM, env })).status).toBe(
    0,
  );
});

import { describe, expect, it } from 'vitest';
import { Circuit, dataOf } from '../../src/circuit/circuit.js';
import type { Plan } from '../../src/cli/format/plan.js';
import type { RunResult } from '../../src/methods/results.js';
import { workOf } from '../../src/run/preview.js';
import { TOPOLOGIES, environmentFor, pretendMachine } from '../support/checking-device.js';
import { runNode } from '../support/processes.js';
import { range } from '../support/random.js';

const program = (qubits: number, body: string) =>
  `OPENQASM 2.0; include "qelib1.inc"; qreg q[${qubits}]; creg c[1]; ${body}`;

/** Layers of rotations and a ring of CX on the first `used` qubits. */
function rings(qubits: number, used = qubits, layers = 3): string {
  const layer = (angle: number) => [
    ...range(used).map((qubit) => `ry(${angle + qubit}) q[${qubit}];`),
    ...range(used).map((qubit) => `cx q[${qubit}], q[${(qubit + 1) % used}];`),
  ];
  return program(
    qubits,
    range(layers)
      .flatMap((index) => layer(index + 1))
      .join('\n'),
  );
}

const qsim = (line: string, input: string, env?: NodeJS.ProcessEnv) =>
  runNode(['dist/cli/main.js', ...line.split(' ')], { input, env });

async function jsonOf<Result = Plan>(line: string, input: string, env?: NodeJS.ProcessEnv) {
  const { status, stdout, stderr } = await qsim(`${line} --json`, input, env);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout) as Result;
}

describe('qsim plan', () => {
  it.each([
    ['--shards 1', rings(17)],
    ['--shards 8 --precision f32', rings(17)],
    ['--shards 4', rings(100, 6)],
    ['--gpus 3 --network full-mesh', rings(17)],
  ])('with %s has the shards and stats of a run', async (flags, input) => {
    const env = environmentFor(pretendMachine(3, TOPOLOGIES['all linked']));
    const { qubits, shards, stats } = await jsonOf<RunResult>(`run - ${flags}`, input, env);
    const plan = await jsonOf(`plan - ${flags}`, input, env);
    expect(plan).toMatchObject({ qubits, shards, stats });
    expect(plan.stages).toHaveLength(stats.exchanges + 1);
    expect(plan.stages.reduce((sum, stage) => sum + stage.passes, 0)).toBe(stats.passes);
  });

  it('says when a run would be a batch', async () => {
    expect((await qsim('plan -', rings(6))).stderr).toContain('this plan is that of --shards 1');
    expect((await qsim('plan - --shards 1', rings(6))).stderr).toBe('');
  });

  it('plans 45 qubits for 512 GPUs that are not there', async () => {
    const { status, stdout, stderr } = await qsim('plan - --gpus 512', rings(45));
    expect(status).toBe(0);
    expect(stderr).toMatch(/^note: this machine has 0 GPUs; planning for/);
    expect(stdout).toMatch(/^45 qubits in f64 \(512 TiB\), 512 shards of 1 TiB/);
    expect(stdout).toMatch(/^cuda:0 to cuda:511 +1 +1 TiB$/m);
    expect(stdout).toMatch(/^\d+ stages, \d+ exchanges? moving .*, \d+ passes$/m);
  });

  it('plans a state that does not fit, and says so', async () => {
    const { status, stderr } = await qsim('plan -', rings(48, 48, 1));
    expect(status).toBe(0);
    expect(stderr).toMatch(/^note: planning as if there were room: 48 qubits in f64 need 4 PiB/);
  });

  it('estimates the time under each network', async () => {
    // In each exchange of both global bits, a GPU sends the same to each of three others.
    const line = 'plan - --gpus 4 --link-bandwidth 100 --memory-bandwidth 2000';
    const input = program(30, 'ry(1) q;');
    const { estimate, stats } = await jsonOf(line, input);
    const { passSeconds, exchangeSeconds, totalSeconds } = estimate;
    const eachLink = stats.exchangedBytes / 12 / 100e9;
    expect(stats.exchanges).toBe(1);
    expect(exchangeSeconds.switch).toBeGreaterThanOrEqual(3 * eachLink);
    expect(exchangeSeconds['full-mesh']).toBeCloseTo(exchangeSeconds.switch / 3, 12);
    const wholePass = (2 * 4 * 2 ** 30) / 2000e9;
    expect(passSeconds).toBeGreaterThanOrEqual(wholePass / 2);
    expect(passSeconds).toBeLessThanOrEqual(stats.passes * wholePass);
    expect(totalSeconds.switch).toBeGreaterThanOrEqual(
      Math.max(passSeconds, exchangeSeconds.switch),
    );
    expect(totalSeconds.switch).toBeLessThan(passSeconds + exchangeSeconds.switch);
    expect((await qsim(line, input)).stdout).toMatch(/An estimate .*\n.*\nswitch .*\nfull-mesh /);
  });

  it('counts the exchanges between hosts, and takes the bandwidth of their network', async () => {
    const over = (bandwidth: number) =>
      jsonOf(`plan - --gpus 16 --hosts 2 --network-bandwidth ${bandwidth}`, rings(36, 36, 12));
    const [slow, fast] = [await over(1), await over(2)];
    expect(slow.stats.exchangesBetweenHosts).toBeGreaterThan(0);
    expect(slow.stats.exchangesBetweenHosts).toBeLessThanOrEqual(slow.stats.exchanges);
    expect(slow.estimate.totalSeconds.switch / fast.estimate.totalSeconds.switch).toBeCloseTo(2, 1);
  });

  it('gives each host its own --host-memory, and says when a bandwidth does not count', async () => {
    const line = 'plan - --gpus 8 --gpu-memory 20GiB --host-memory 100GiB --link-bandwidth 5';
    expect((await qsim(line, rings(34))).stderr).toContain('the host can hold 100 GiB more');
    const { stdout, stderr } = await qsim(`${line} --hosts 2`, rings(34));
    expect(stdout).toContain('would be in host memory');
    expect(stderr).toContain('--link-bandwidth does not count');
    expect((await qsim('plan - --gpus 8 --link-bandwidth 5', rings(34))).stderr).not.toContain(
      'does not count',
    );
  });

  it('says that a GPU needs room for the shards that pass through it', async () => {
    const { stderr } = await qsim('plan - --gpus 1 --gpu-memory 1MiB --shards 4', rings(17));
    expect(stderr).toContain('each GPU also needs room for two shards');
  });

  it('plans shards in host memory as a run has them', async () => {
    const env = environmentFor(pretendMachine(1, TOPOLOGIES['all linked']));
    const flags = '--backend cuda --gpu-memory 2MiB';
    const { shards, stats } = await jsonOf<RunResult>(`run - ${flags}`, rings(17), env);
    const plan = await jsonOf(`plan - ${flags}`, rings(17), env);
    expect(plan).toMatchObject({ shards, stats });
    expect(plan.estimate.hostBytes).toBeGreaterThan(0);
    const { stdout, stderr } = await qsim(`run - ${flags}`, rings(17), env);
    expect(stderr).toMatch(/^note: the state does not fit on the GPU within --gpu-memory; running/);
    expect(stdout).toMatch(/shards on cuda:0, \d+ of them in host memory/);
  });

  it('ends at the first mid-circuit measurement', () => {
    const circuit = new Circuit(2).h(0).x(1).measureAll();
    expect(workOf(dataOf(circuit), {}).isWhole).toBe(true);
    const { batches, isWhole } = workOf(dataOf(circuit.y(0)), {});
    expect([batches.flat().map((gate) => gate.name), isWhole]).toEqual([['h', 'x'], false]);
  });

  it.each([
    ['plan', 2, 'plan needs one file'],
    ['plan - --gpus 2 --hosts 4', 2, 'too few for 4 hosts'],
    ['plan - --gpu-memory 10', 2, 'a size with its unit'],
    ['plan - --host-memory 1,5GiB', 2, 'a size with its unit'],
    ['plan - --link-bandwidth 0 --memory-bandwidth 1', 2, 'above 0'],
    ['plan - --gpu-ids 1,1', 2, 'named twice'],
    ['plan - --gpus 8', 3, 'past the limit of 52'],
  ])('refuses %s', async (line, status, message) => {
    const outcome = await qsim(line, program(60, 'h q;'));
    expect(outcome.stderr).toContain(message);
    expect(outcome).toMatchObject({ status, stdout: '' });
  });
});

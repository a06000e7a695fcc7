import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import type { RunResult } from '../../src/methods/results.js';
import { runNode, startNode, type Invocation } from '../support/processes.js';
import { withProjectFolder } from '../support/project-folder.js';
import { CHECKING_ADDON } from '../support/targets.js';

const program = (body: string) => `OPENQASM 2.0;\ninclude "qelib1.inc";\n${body}\n`;
const BELL = program('qreg q[2]; creg c[2]; h q[0]; cx q[0], q[1]; measure q -> c;');

const wordsOf = (line: string) => ['dist/cli/main.js', ...line.split(' ').filter(Boolean)];
const qsim = (line: string, invocation?: Invocation) =>
  runNode(wordsOf(line), { input: BELL, ...invocation });

async function resultOf(line: string, invocation?: Invocation): Promise<RunResult> {
  const { status, stdout, stderr } = await qsim(`${line} --json`, invocation);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout) as RunResult;
}

describe('qsim run', () => {
  it('prints a histogram and where the state was', async () => {
    const { stdout } = await qsim('run - --seed 7');
    expect(stdout).toMatch(
      /^00 +\d+ +[\d.]+% +█+.?\n11 +\d+ +[\d.]+% +█+.?\n\n2 qubits in f64 \(64 B\), 1 shard on cpu; 1,024 shots, seed 7; [\d.]+ m?s\n$/,
    );
  });

  it('prints one JSON object, with the same counts for a seed on any number of shards', async () => {
    const whole = await resultOf('run examples/ghz.qasm --shots 1e4 --seed 3');
    const split = await resultOf('run examples/ghz.qasm --shots 1e4 --seed 3 --shards 4');
    expect(whole).toMatchObject({ qubits: 5, precision: 'f64', shots: 10_000, seed: 3 });
    expect(Object.keys(whole.counts ?? {}).sort()).toEqual(['00000', '11111']);
    expect(whole.timings.parseMs).toBeGreaterThan(0);
    expect(split.shards).toHaveLength(4);
    expect(split.counts).toEqual(whole.counts);
  });

  it('gives amplitudes in the order asked, and no counts with them', async () => {
    const result = await resultOf('run - --amplitudes 3,1 --precision f32');
    expect(result.amplitudes).toEqual([
      [3, expect.closeTo(Math.SQRT1_2, 6), expect.closeTo(0, 6)],
      [1, expect.closeTo(0, 6), expect.closeTo(0, 6)],
    ]);
    expect(result).not.toHaveProperty('counts');
  });

  it('takes indices of any size, and says how many qubits it stored', async () => {
    const input = program('qreg q[127]; x q[100];');
    const index = `${2n ** 100n}`;
    const { amplitudes } = await resultOf(`run - --amplitudes ${index},1`, { input });
    expect(amplitudes).toEqual([
      [index, 1, 0],
      [1, 0, 0],
    ]);
    const { stdout } = await qsim(`run - --amplitudes ${index}`, { input });
    expect(stdout).toContain(`${index}  ${'1'.padStart(27, '0')}${'0'.repeat(100)}`);
    expect(stdout).toContain('127 qubits, 1 of them stored, in f64 (32 B)');
  });

  it('gives inputs their values, and warns on stderr', async () => {
    const input = 'include "stdgates.inc"; input float a; input int n; qubit q; rx(a * n + 1/2) q;';
    const { status, stdout, stderr } = await qsim('run - --param a=pi/2 --param n=2 --json', {
      input,
    });
    expect(stderr).toMatch(/^<stdin>:1:\d+: warning: /);
    expect(status).toBe(0);
    expect((JSON.parse(stdout) as RunResult).counts).toEqual({ '1': 1024 });
  });

  it('puts a shard on each of four GPUs', async () => {
    const env = { QSIM_ADDON: CHECKING_ADDON };
    const { stdout, stderr } = await qsim('run examples/ghz.qasm --gpus 4 --json', { env });
    const { backend, shards } = JSON.parse(stdout) as RunResult;
    expect(stderr).toMatch(/^note: between GPUs .* no peer access/);
    expect(backend).toBe('cuda');
    expect(shards.map(({ device }) => device)).toEqual(['cuda:0', 'cuda:1', 'cuda:2', 'cuda:3']);
  });

  it('loads no package on the way to a result', async () => {
    const { status, stderr } = await qsim('run -', { env: { NODE_DEBUG: 'esm' } });
    expect(status).toBe(0);
    expect(stderr).toContain('dist/cli/main.js');
    expect(stderr).not.toContain('node_modules/');
  });

  it('takes a closed pipe for no error', async () => {
    const input = program('qreg q[16]; h q;');
    const child = startNode(wordsOf('run - --json --shots 1e5'), { input });
    child.stdout.destroy();
    const [stderr] = await Promise.all([text(child.stderr), once(child, 'close')]);
    expect({ status: child.exitCode, stderr }).toEqual({ status: 0, stderr: '' });
  });

  it('ends with 130 when interrupted', async () => {
    const layer = Array.from(
      { length: 22 },
      (_, q) => `ccx q[${q}], q[${(q + 7) % 22}], q[${(q + 1) % 22}];`,
    );
    const input = program(`qreg q[22];\n${`rx(0.3) q; ${layer.join(' ')}\n`.repeat(2000)}`);
    const child = startNode(wordsOf('run - --gpus 2'), { input });
    // The note on the missing GPUs comes just before the simulation starts.
    await once(child.stderr, 'data');
    child.kill('SIGINT');
    const [stdout] = await Promise.all([text(child.stdout), once(child, 'close')]);
    expect({ status: child.exitCode, stdout }).toEqual({ status: 130, stdout: '' });
  });
});

describe('a refusal', () => {
  it.each([
    ['', BELL, 2, /^error: a command is needed.*Usage/s],
    ['walk', BELL, 2, /unknown command 'walk'.*The commands are: run/s],
    ['bell.qasm', BELL, 2, /qsim run bell\.qasm/],
    ['run', BELL, 2, /needs one file/],
    ['run a.qasm b.qasm', BELL, 2, /was given a\.qasm, b\.qasm/],
    [
      'run missing.qasm',
      BELL,
      2,
      /^error: cannot read missing\.qasm: there is no such file or folder\.\n$/,
    ],
    ['run examples', BELL, 2, /it is a folder/],
    ['run - --shot 5', BELL, 2, /unknown flag --shot\.\n.*--shots, --seed/],
    ['run - --shots 0', BELL, 2, /shots/],
    ['run - --shards 3', BELL, 2, /power of two/],
    ['run - --amplitudes 4', BELL, 2, /4/],
    [
      'run -',
      program('qreg q[2];\ncx q[2], q[0];'),
      2,
      /^<stdin>:4:\d+: error: .*\n4 \| cx.*\n.*\^/,
    ],
    ['run -', program('qreg q[50]; h q;'), 3, /^error: 50 qubits in f64 need 16 PiB.*would fit/s],
    ['run -', program('qreg q[60]; h q;'), 3, /limit of 52\.\n +At most \d+ qubits/],
    ['run -', program('qreg q[4000000000];'), 3, /^error: <stdin>:3:\d+: .*the limit is/],
    ['run -', program('qreg q[60]; h q; oops q;'), 2, /^<stdin>:3:\d+: error: .*oops/],
    ['run -', 'input float a; qubit[60] q; U(a, 0, 0) q;', 2, /^<stdin>:1:\d+: .*--param a=/],
    ['run - --param a', BELL, 2, /--param takes NAME=VALUE/],
    ['run - --param a=1', BELL, 2, /no parameter .a./],
    ['run - --amplitudes 0', program('qreg q[1]; h q; reset q;'), 2, /shots branch at a reset/],
    ['run -', '\x1f\x00\x00\x00', 2, /^<stdin>:1:\d: error: .*this file is binary/],
    ['run /dev/zero', BELL, 3, /past the limit of 256 MiB/],
    ['run - --backend cuda', BELL, 4, /needs a GPU/],
  ])('of "qsim %s" (case %#) has its status and cause', async (line, input, status, message) => {
    const outcome = await qsim(line, { input });
    expect(outcome.stderr).toMatch(message);
    expect(outcome).toMatchObject({ status, stdout: '' });
  });
});

it('has examples in every help, and they all run', async () => {
  const overview = (await qsim('--help')).stdout;
  const commands = [...overview.split('Examples:')[0].matchAll(/^ {2}(\w+) /gm)];
  expect(commands.length).toBeGreaterThanOrEqual(3);
  await withProjectFolder(async (folder) => {
    for (const [, command] of [['', ''], ...commands]) {
      const { stdout } = await qsim(`${command} --help`);
      const examples = stdout.split('Examples:')[1].match(/^ {2}qsim .*/gm) ?? [];
      expect(examples.length, command).toBeGreaterThan(0);
      // Building would replace the addon that other tests are using. The install tests run it.
      if (command === 'build') continue;
      for (const line of examples)
        expect(await folder.shell(line), line).toMatchObject({ status: 0 });
    }
  });
});

it.each([
  ['--help', /^Usage: qsim COMMAND/],
  ['run --help', /^Usage: qsim run FILE.*--gpu-ids/s],
  ['help run', /^Usage: qsim run FILE/],
  ['--version', /^\d+\.\d+\.\d+\n$/],
])('answers qsim %s on stdout', async (line, answer) => {
  const outcome = await qsim(line);
  expect(outcome.stdout).toMatch(answer);
  expect(outcome).toMatchObject({ status: 0, stderr: '' });
});

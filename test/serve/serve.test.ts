import { once } from 'node:events';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { MAX_LINE_BYTES, MAX_PAYLOAD_BYTES } from '../../src/serve/messages.js';
import { scaled, takeQuickShare } from '../conformance/settings.js';
import { HAS_MPI } from '../support/launcher.js';
import { runNode } from '../support/processes.js';
import { Client } from '../support/serve-client.js';
import { ENDLESS, PAIR, testServer } from './suite.js';

takeQuickShare();

describe('one process', () => testServer(() => new Client(), { backend: 'cpu' }));
describe.skipIf(!HAS_MPI)('two ranks (needs Open MPI)', () =>
  testServer(() => new Client(2), { backend: 'cpu' }),
);

const GOOD = { id: 9, jobs: [{ circuit: PAIR, values: [0], observable: 'Z1' }] };

describe('a bad request', () => {
  let client: Client;
  beforeAll(() => (client = new Client()).next());
  afterAll(() => client.close());
  const expectLife = async () =>
    expect((await client.ask(GOOD)).results![0].expectation).toEqual([1]);

  it.each([
    ['{"id": 1', 'no JSON'],
    ['[1]', 'a JSON object'],
    ['{"id": 1, "bytes": -1}', 'bytes must be'],
    ['{"id": 1, "job": []}', "unknown option 'job'"],
    ['{"id": 1, "jobs": [{"circuit": {"qubits": 1, "instructions": []}, "save": "x"}]}', "'save'"],
  ])('%s gets an error', async (line, cause) => {
    client.child.stdin.write(`\r\n${line}\r\n`);
    expect((await client.next()).error?.message).toContain(cause);
    await expectLife();
  });

  it.each([
    [['h', [2]], 'instruction 1: h: qubit 2 is out of range'],
    [['rx', [0]], 'an array of 1 angle'],
    [['rx', [0], ['t']], 'one of the parameters'],
    [['x', [0], [], [-1]], 'given twice'],
    [['unitary', [0], { f64: [0, 8] }], "within the request's 0 bytes"],
    [['unitary', [0], [1, 0, 1, 0, 0, 0, 1, 0]], 'not unitary'],
    [['if', [], ['&', 1.5, ['int', 1]], []], '2 integers'],
    [['break', []], 'outside every loop'],
    [
      ['store', [], ['bits', 0, 1], ['/', ['int', 1], ['bits', 0, 1]]],
      /^this is a division by zero$/,
    ],
  ])('%j is refused', async (instruction, cause) => {
    const circuit = { qubits: 2, bits: 1, instructions: [instruction] };
    expect((await client.ask({ id: 1, jobs: [{ circuit }] })).error?.message).toMatch(cause);
  });

  it('that is too large is skipped', async () => {
    const piece = Buffer.alloc(2 ** 20, 'x');
    const write = async (bytes: number) => {
      for (let at = 0; at < bytes; at += piece.length)
        if (!client.child.stdin.write(piece)) await once(client.child.stdin, 'drain');
    };
    await write(MAX_LINE_BYTES);
    client.child.stdin.write(`\n{"id": 3, "bytes": ${MAX_PAYLOAD_BYTES + piece.length}}\n`);
    await write(MAX_PAYLOAD_BYTES + piece.length);
    expect(await client.next()).toMatchObject({ id: null, error: { code: 'QSIM_LIMIT' } });
    expect(await client.next()).toMatchObject({ id: 3, error: { code: 'QSIM_LIMIT' } });
    await expectLife();
  });

  it('is never taken for a bug, whichever part of a good one is replaced', async () => {
    const flip = { instructions: [[{ name: 'x', qubits: [0] }]], probabilities: [1] };
    const [count, angle] = [
      ['var', 0],
      ['var', 1],
    ];
    const instructions = [
      ['initialize', [0], [0.6, 0.8]],
      ['u', [1], ['t', ['sin', 't'], ['?', ['<', 't', 0], 1, ['int', 2]]], [-1]],
      ['unitary', [2], { f64: [0, 8] }, [1]],
      ['diagonal', [1], [1, -1]],
      ['error', [2], 0],
      ['channel', [0], { channel: 'phase-damping', p: 0.1 }],
      ['relax', [1], ['*', 't', 't'], { t1: 1, t2: 1 }],
      ['measure', [0], 1],
      ['store', [], angle, ['+', ['join', 1, 0], 0.5]],
      [
        'while',
        [],
        ['<', count, ['int', 2]],
        [
          ['rx', [0], [angle]],
          ['store', [], count, ['unsigned', ['+', count, ['int', 1]], 4]],
          ['if', [], ['^', ['bits', 0, 2], count], [['break', []]], [['reset', [1]]]],
        ],
      ],
    ];
    const circuit = {
      qubits: 3,
      bits: 2,
      parameters: ['t'],
      variables: ['int', 'real'],
      errors: [JSON.stringify(flip)],
      instructions,
    };
    const watched = {
      ...circuit,
      instructions: [...instructions, ['snapshot', [], 's', { state: true, observable: 'Z0' }]],
    };
    const jobs = [
      {
        circuit,
        values: [0.1, 0.2],
        shots: 8,
        seed: 1,
        method: 'trajectories',
        observable: [['Z', [0], 1]],
      },
      { circuit: watched, values: [0.3], shots: 2, seed: 1, eachHistory: true },
    ];
    const numbers = [0, 0, 1, 0, 1, 0, 0, 0];
    expect((await client.ask({ id: 1, jobs }, numbers)).error).toBeUndefined();
    const others = fc.constantFrom<unknown>(
      null,
      true,
      -1,
      0,
      1,
      2,
      0.5,
      1e300,
      '',
      't',
      'int',
      'x',
      [],
      [0],
      [[]],
      {},
      count,
      angle,
      ['int', -3],
    );
    await fc.assert(
      fc.asyncProperty(fc.nat(), others, async (choice, other) => {
        let parts = 0;
        JSON.stringify(jobs, (_, part: unknown) => (parts++, part));
        let left = choice % parts;
        const changed: unknown = JSON.parse(
          JSON.stringify(jobs, (_, part: unknown) =>
            left-- === 0 ? structuredClone(other) : part,
          ),
        );
        const { error } = await client.ask({ id: 1, jobs: changed }, numbers);
        expect(error?.code, error?.message).not.toBe('QSIM_BUG');
      }),
      { numRuns: scaled(1500), seed: 1 },
    );
  });
});

it('answers all that came before the end of its input', async () => {
  const input = `${JSON.stringify({ id: 1, jobs: [] })}\n${JSON.stringify({ id: 2, bytes: 9 })}\n123`;
  const { status, stdout } = await runNode(['dist/cli/main.js', 'serve'], { input });
  expect(status).toBe(0);
  expect(
    stdout
      .trimEnd()
      .split('\n')
      .slice(1)
      .map((line): unknown => JSON.parse(line)),
  ).toMatchObject([
    { id: 1, results: [] },
    { id: 2, error: { message: 'the input ends before the 9 bytes of a request.' } },
  ]);
});

it.each([
  ['Ctrl-C', (client: Client) => client.child.kill('SIGINT'), 130],
  ['the loss of its reader', (client: Client) => client.child.stdout.destroy(), 0],
])('stops in the middle of its work at %s', async (_, stop, status) => {
  const client = new Client();
  await client.next();
  await client.ask({ id: 1, jobs: [ENDLESS], progress: true });
  stop(client);
  expect((await once(client.child, 'exit'))[0], client.stderr).toBe(status);
});

// Mutated programs must be read and run, or refused with a place. QSIM_TEST_SCALE=200 makes a million.

import { expect, it } from 'vitest';
import { dataOf } from '../../src/circuit/circuit.js';
import { Execution } from '../../src/circuit/classical/execution.js';
import { forEachInstruction } from '../../src/circuit/instruction.js';
import { ProgramError } from '../../src/circuit/site.js';
import { LimitError } from '../../src/errors.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { scaled, seedFor } from '../conformance/settings.js';
import { keyOf, withValues } from '../support/internals.js';
import { range, seededRandom } from '../support/random.js';
import { HEADER, HEADER_3 } from './programs.js';

const INPUTS = scaled(5_000);
const INPUTS_PER_TEST = 5_000;
/** Enough for a shot of any program below, and a bound on those that a mutation makes endless. */
const MOST_STOPS = 200;

const PROGRAMS = [
  `${HEADER}qreg q[3]; creg c[3]; opaque o(t) a; // note
   gate g(a, b) x, y { cu(a, -b ^ 2, sin(a) / 3, 1e-2) x, y; barrier x; } /* note */
   h q; g(pi, .5) q[0], q[2]; measure q -> c; if (c == 5) reset q[1];`,
  `OPENQASM 2.0; include "hqslib1.inc"; qreg q[2]; creg a[4]; creg b[70];
   ZZ q[0], q[1]; measure q[0] -> a[1]; b = (a << 3) - 1; if (b[2] != 0) a[0] = a[1] ^ b[0];`,
  `${HEADER_3}qubit[4] q; bit[2] c; const int n = 2; let a = q[{3, 0}] ++ q[1:2];
   gate g(θ) a, b { for int i in [1:n] { rx(θ / i) a; } ctrl @ gphase(θ) b; }
   negctrl(n) @ inv @ pow(0.5) @ g(π) a[0], a[1], a[2], a[-1]; pow(3) @ U(1, 2, 3) q[0:2:3];
   c = measure a[0:1]; switch (int(c)) { case 0, 1 { x q; } default { end; } }`,
  `${HEADER_3}input float t; input uint[2] k; qubit[3] q; output bit[3] c; int n = 0;
   def f(qubit[2] r, int m) -> bit { h r[m % 2]; bit b = measure r[0]; if (b) return 1; return b; }
   while (n < 3 && !f(q[0:1], n)) { n += 1; if (c[0]) continue; else rz(t * n) q[n - 1]; }
   for uint i in [0:k] { c[i] = measure q[i]; if (c[i]) break; pow(i) @ s q[2]; }`,
  `qubit q; array[int[8], 2, 2] a = {{1, 2}, {3, 4}}; bit[4] b = "01_10"; angle[4] w = pi / 2;
   def sum(mutable array[int[8], #dim = 1] v) -> int { v[0] *= 2; return v[0] + sizeof(v); }
   complex[float[64]] z = 1.5 + 2im; uint[4] u = 0xA; b[0] = measure q; u[1:2] = b[2:3];
   w += w >> b[0]; a[b[0]] = a[0]; for bit e in rotl(b, 1) u ^= e;
   prx(real(z ** 2) * sum(a[1]), w / popcount(~u | 1)) q; bool y = float[32](u) >= 0.5 || false;`,
  `OPENQASM 3; bit c; stretch s1; duration d = 2 * 10ns + durationof({ x $0; }); extern e(int) -> bit;
   #pragma braket result
   @note this
   box[d] { delay[s1] $0, $3; cnot $0, $3; } measure $3 -> c; measure $0; reset $0; barrier;`,
];

const piecesOf = (text: string) => text.match(/\s*(?:[\p{L}\w.$]+|[<>=!*+&|-]{1,3}|\S)/gu) ?? [];
const SEEDS = PROGRAMS.map(piecesOf);
const ODDITIES = [
  '\0',
  '\r',
  '\u00A0',
  '“',
  '\uD800',
  '😀',
  '/*',
  '"',
  ' -1',
  ' 0',
  ' 1e999',
  ' 4294967296',
  ' 0.0',
  ' __proto__',
];
const PIECES = [...new Set(SEEDS.flat()), ...ODDITIES];

/** A piece is most often replaced by one of its class, which gets past the grammar. */
const classOf = (piece: string) => (/^\s*[\d.-]*\d/.test(piece) ? 0 : /\p{L}/u.test(piece) ? 1 : 2);

function mutate(random: () => number): string {
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)];
  const pieces: string[] = [...pick(SEEDS)];
  do {
    const at = Math.floor(random() * pieces.length);
    const donor = random() < 0.7 ? pieces : pick(SEEDS);
    const from = Math.floor(random() * donor.length);
    const choice = random();
    if (choice < 0.55) {
      const alike = (random() < 0.7 ? pieces : PIECES).filter(
        (piece) => classOf(piece) === classOf(pieces[at]),
      );
      pieces[at] = pick(alike);
    } else if (choice < 0.7) {
      const start = donor.indexOf(';', from) + 1;
      pieces.splice(
        pieces.indexOf(';', at) + 1,
        0,
        ...donor.slice(start, donor.indexOf(';', start) + 1),
      );
    } else if (choice < 0.8) {
      pieces.splice(at, pick([1, 1, 2, 5]));
    } else if (choice < 0.9) {
      pieces.splice(at, 0, pick(PIECES));
    } else {
      pieces.splice(
        at,
        0,
        donor
          .slice(from, from + pick([1, 2, 3, 8]))
          .join('')
          .repeat(pick([1, 1, 2, 700])),
      );
    }
  } while (random() < 0.4);
  const text = pieces.join('');
  return random() < 0.02 ? text.slice(0, random() * text.length) : text;
}

/** Reads a program, checks its gates, and follows one shot. */
function readAndRun(text: string, random: () => number): void {
  const open = parseQasm(text, { onWarning: () => {} });
  const circuit = withValues(open, Object.fromEntries(open.parameters.map((name) => [name, 0])));
  forEachInstruction(circuit.instructions, (instruction) => {
    if (!('targets' in instruction)) return;
    const qubits = [...instruction.targets, ...instruction.controls.map(({ qubit }) => qubit)];
    const numbers =
      instruction.kind === 'gate' ? [...instruction.params, ...(instruction.matrix ?? [])] : [];
    const isSound =
      new Set(qubits).size === qubits.length &&
      qubits.every((qubit) => qubit >= 0 && qubit < circuit.qubits);
    if (!isSound || !numbers.every(Number.isFinite)) throw new Error('a gate is not valid');
  });
  const execution = new Execution(dataOf(circuit));
  for (let stops = 0; stops < MOST_STOPS; stops++) {
    const { end } = execution.advance();
    if (end.kind === 'end')
      return void expect(keyOf(circuit, execution, () => 1)).toMatch(/^[01][01 ]*$/);
    if (end.kind !== 'pause') execution.resolve(random() < 0.5 ? 0 : 1);
  }
}

function isLocated(error: unknown, text: string): boolean {
  if (!(error instanceof ProgramError || error instanceof LimitError)) return false;
  const [, line, column] =
    /^<input>:(\d+):(\d+): .+\n.+\n.*\^$/.exec(error.message)?.map(Number) ?? [];
  return column <= text.split(/\r\n|\r|\n/)[line - 1]?.length + 1;
}

it.each(PROGRAMS)('starts from valid program %#', (text) => {
  expect(() => readAndRun(text, seededRandom(1))).not.toThrow();
});

it.each(range(Math.ceil(INPUTS / INPUTS_PER_TEST)))(
  'finds only located errors in batch %i',
  (batch) => {
    const random = seededRandom(seedFor(`fuzz ${batch}`));
    const inputs = Math.min(INPUTS_PER_TEST, INPUTS - batch * INPUTS_PER_TEST);
    let accepted = 0;
    for (let count = 0; count < inputs; count++) {
      const text = mutate(random);
      try {
        readAndRun(text, random);
        accepted++;
      } catch (error) {
        if (!isLocated(error, text))
          throw new Error(`this input fails:\n${text}`, { cause: error });
      }
    }
    // Otherwise the mutations would be testing the grammar alone.
    expect(accepted).toBeGreaterThanOrEqual(Math.floor(inputs / 20));
  },
);

// Entanglement spreads through an Ising chain after a quench: the entropy of its left half grows
// about linearly in time, until the chain's length stops it.

import { Circuit, run } from 'qsim';

const [SPINS, STEPS, TIME_STEP] = [12, 12, 0.25];

const spins = Array.from({ length: SPINS }, (_, spin) => spin);
const hamiltonian = [
  ...spins.slice(1).map((spin) => `- Z${spin - 1} Z${spin}`),
  ...spins.map((spin) => `- X${spin}`),
].join(' ');

const circuit = new Circuit(SPINS);
for (let step = 0; step < STEPS; step++)
  circuit.evolve(TIME_STEP, hamiltonian, { steps: 4, order: 2 }).snapshot('step');
const { snapshots } = await run(circuit, {
  entropy: spins.slice(0, SPINS / 2),
  observable: `Z${SPINS / 2}`,
});

console.log('time  entropy  <Z> in the middle');
for (const [step, { entropy, expectation }] of (snapshots?.step ?? []).entries()) {
  console.log(
    [((step + 1) * TIME_STEP).toFixed(2), entropy?.toFixed(5), Number(expectation).toFixed(5)].join(
      '  ',
    ),
  );
}

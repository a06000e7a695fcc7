// VQE: finds the ground state of an open Heisenberg chain by descending exact gradients.
//
// The ansatz starts from a singlet on every other bond, which has the ground state's total spin of 0.
// Each layer evolves each bond for a time of its own, which keeps that spin.

import { Circuit, run } from 'qsim';

const SPINS = 6;
const LAYERS = 4;
const STEPS = 150;

/**
 * The coupling of a spin to the next.
 * @param {number} left
 */
const bond = (left) => [...'XYZ'].map((pauli) => `${pauli}${left} ${pauli}${left + 1}`).join(' + ');
const bonds = Array.from({ length: SPINS - 1 }, (_, left) => left);
const even = bonds.filter((left) => left % 2 === 0);
const odd = bonds.filter((left) => left % 2 === 1);
const observable = bonds.map(bond).join(' + ');

// A singlet on every other bond, and then layers that evolve each bond for a time of its own.
const ansatz = new Circuit(SPINS);
for (const left of even) {
  const right = left + 1;
  ansatz.x(left).x(right).h(left).cx(left, right);
}
for (let layer = 0; layer < LAYERS; layer++) {
  for (const left of [...odd, ...even]) ansatz.evolve(`t${layer}_${left}`, bond(left));
}

// Gradient descent with momentum.
const params = Object.fromEntries(ansatz.parameters.map((name) => [name, 0.1]));
const velocity = Object.fromEntries(ansatz.parameters.map((name) => [name, 0]));
for (let step = 0; step <= STEPS; step++) {
  const { expectation, gradient } = await run(ansatz, { params, observable, gradient: true });
  if (step % 25 === 0) console.log(`step ${step}: energy ${Number(expectation).toFixed(6)}`);
  for (const [name, slope] of Object.entries(gradient ?? {})) {
    velocity[name] = 0.9 * velocity[name] - 0.005 * Number(slope);
    params[name] += velocity[name];
  }
}

// A repetition code keeps a logical 1 through bit flips: it measures the parities of neighbouring
// data qubits, and undoes the fewest flips that explain them.
//
// A round fails when most of the data qubits flip, and the bit is lost if an odd number of rounds
// fail: 24.4%, 7.9% and 2.5% of the time with one, three and five qubits.

import { Circuit, run } from 'qsim';

const FLIP = 0.1;
const ROUNDS = 3;
const SHOTS = 2000;

/** @param {number} length */
const range = (length) => Array.from({ length }, (_, index) => index);

/**
 * The data qubits to flip. Two sets explain a syndrome, and each is the other's complement.
 * @param {number} syndrome Bit k is the parity of the data qubits k and k + 1.
 * @param {number} distance
 */
function decode(syndrome, distance) {
  const differs = [0];
  for (const check of range(distance - 1)) differs.push(differs[check] ^ ((syndrome >> check) & 1));
  const [same, other] = [0, 1].map((value) => range(distance).filter((k) => differs[k] === value));
  return same.length < other.length ? same : other;
}

/** @param {number} distance The number of data qubits. One more qubit serves every check. */
function memory(distance) {
  const [data, helper] = [range(distance), distance];
  const circuit = new Circuit(distance + 1).addRegister('data', distance);
  if (distance > 1) circuit.addRegister('syndrome', distance - 1);
  for (const qubit of data) circuit.x(qubit);
  for (let round = 0; round < ROUNDS; round++) {
    for (const qubit of data) circuit.id(qubit);
    for (const check of range(distance - 1)) {
      circuit.cx(check, helper).cx(check + 1, helper);
      circuit.measure(helper, distance + check).reset(helper);
    }
    for (const syndrome of range(2 ** (distance - 1)).slice(1)) {
      circuit.ifEquals('syndrome', syndrome, (then) => {
        for (const qubit of decode(syndrome, distance)) then.x(qubit);
      });
    }
  }
  for (const qubit of data) circuit.measure(qubit, qubit);
  return circuit;
}

/** @type {import('qsim').NoiseModel} */
const noise = {
  version: 1,
  gates: [{ after: ['id'], channel: 'pauli', probabilities: { X: FLIP } }],
};

for (const distance of [1, 3, 5]) {
  const { counts = {} } = await run(memory(distance), { noise, shots: SHOTS, seed: 7 });
  const lost = Object.entries(counts)
    .filter(([key]) => key.endsWith('0'))
    .reduce((sum, [, shots]) => sum + shots, 0);
  console.log(`distance ${distance}: ${lost} of ${SHOTS} shots lost the logical bit`);
}

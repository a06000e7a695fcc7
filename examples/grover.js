// Grover's search for one of 1,024 items, through `run` and on a `StateVector` of four shards.

import { Circuit, StateVector, run } from 'qsim';

const WIDTH = 10;
const WANTED = 0b1011001110;
const STEPS = Math.floor((Math.PI / 4) * Math.sqrt(2 ** WIDTH));
const qubits = Array.from({ length: WIDTH }, (_, qubit) => qubit);

/**
 * Negates the amplitude of one basis state.
 * @param {number} index
 */
function mark(index) {
  return new Circuit(WIDTH).gphase(Math.PI, {
    controls: qubits.filter((qubit) => (index >> qubit) & 1),
    openControls: qubits.filter((qubit) => !((index >> qubit) & 1)),
  });
}

const hadamards = new Circuit(WIDTH);
for (const qubit of qubits) hadamards.h(qubit);
const step = mark(WANTED).append(hadamards).append(mark(0)).append(hadamards);

// `run` takes a whole circuit and returns its counts.
const search = new Circuit(WIDTH).append(hadamards);
for (let done = 0; done < STEPS; done++) search.append(step);
const { counts } = await run(search.measureAll(), { shots: 100, seed: 7 });
console.log(JSON.stringify(counts));

// A `StateVector` can be read between circuits.
const state = await StateVector.create({ qubits: WIDTH, shards: 4 });
try {
  await state.apply(hadamards);
  for (let done = 1; done <= STEPS; done++) {
    await state.apply(step);
    const { re, im } = await state.amplitude(WANTED);
    if (done % 5 === 0) console.log(`after ${done} steps: ${(re * re + im * im).toFixed(4)}`);
  }
} finally {
  await state.dispose();
}

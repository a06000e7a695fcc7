// A GHZ circuit, as Qiskit transpiled it for a chip, under that chip's noise model from Qiskit Aer.
// The chip is Qiskit's GenericBackendV2, and the model is `NoiseModel.to_dict(serializable=True)`.

import { readFileSync } from 'node:fs';
import { parseQasm, run } from 'qsim';

/** @param {string} name */
const read = (name) => readFileSync(new URL(name, import.meta.url), 'utf8');
const circuit = parseQasm(read('chip.qasm'));
/** @type {(text: string) => import('qsim').AerNoiseModel} */
const parseModel = JSON.parse;
const noise = parseModel(read('chip-noise.json'));

// The projector onto (|000> + |111>) / sqrt(2).
const observable = ['III', 'IZZ', 'ZIZ', 'ZZI', 'XXX', '-XYY', '-YXY', '-YYX'].map(
  (label) => /** @type {const} */ ([label.slice(-3), label[0] === '-' ? -1 / 8 : 1 / 8]),
);
const exact = await run(circuit, { noise, observable, method: 'density-matrix' });
const measured = await run(circuit, { noise, observable, estimate: true, shots: 4000, seed: 1 });

console.log(`The fidelity of the state is ${exact.expectation?.toFixed(6)}.`);
console.log(
  `With readout errors, 4,000 shots of each basis find ${measured.expectation?.toFixed(4)} ± ${measured.standardError?.toFixed(4)}.`,
);

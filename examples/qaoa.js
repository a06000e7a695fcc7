// QAOA for MaxCut on the Petersen graph: a sweep for a good start, gradient ascent, then shots.
//
// One observable counts the edges that are cut. It is both each layer's Hamiltonian and the value to raise.

import { Circuit, run, sweep } from 'qsim';

const NODES = 10;
const LAYERS = 3;
const edges = [0, 1, 2, 3, 4].flatMap((node) => [
  [node, (node + 1) % 5],
  [node, node + 5],
  [node + 5, ((node + 2) % 5) + 5],
]);

// The number of edges whose ends differ.
const observable = edges.map(([a, b]) => `0.5 - 0.5 Z${a} Z${b}`).join(' + ');

const circuit = new Circuit(NODES);
for (let node = 0; node < NODES; node++) circuit.h(node);
for (let layer = 0; layer < LAYERS; layer++) {
  circuit.evolve(`gamma${layer}`, observable);
  for (let node = 0; node < NODES; node++) circuit.rx(`2 * beta${layer}`, node);
}

/**
 * Angles that pass from the mixer to the cut, as in annealing.
 * @param {number} time
 */
function ramp(time) {
  /** @type {Record<string, number>} */
  const point = {};
  for (let layer = 0; layer < LAYERS; layer++) {
    point[`gamma${layer}`] = (time * (layer + 0.5)) / LAYERS;
    point[`beta${layer}`] = time - point[`gamma${layer}`];
  }
  return point;
}

const points = Array.from({ length: 12 }, (_, at) => ramp((at + 1) / 10));
const cuts = (await sweep(circuit, points, { observable })).map((at) => Number(at.expectation));
const params = points[cuts.indexOf(Math.max(...cuts))];
console.log(`expected cut after the sweep: ${Math.max(...cuts).toFixed(3)}`);

for (let step = 0; step < 40; step++) {
  const { gradient = {} } = await run(circuit, { params, observable, gradient: true });
  for (const [name, slope] of Object.entries(gradient)) params[name] += 0.01 * Number(slope);
}

const { expectation, counts = {} } = await run(circuit, {
  params,
  observable,
  shots: 1000,
  seed: 7,
});
console.log(`expected cut after the ascent: ${Number(expectation).toFixed(3)}`);

const [commonest] = Object.keys(counts).sort((a, b) => counts[b] - counts[a]);
const cut = edges.filter(([a, b]) => commonest.at(-1 - a) !== commonest.at(-1 - b));
console.log(`the commonest shot, ${commonest}, cuts ${cut.length} of ${edges.length} edges`);

// Arguments that once exhausted the heap, hung, or threw an error that was not qsim's.

import { expect, it } from 'vitest';
import { ArgumentError, Circuit, StateVector, run } from '../../src/index.js';

const circuit = new Circuit(2).h(0);
const sparse = Object.assign([0], { length: 2 ** 32 - 1 });
const cyclic = new Array<unknown>(40);
cyclic.fill(cyclic);
const rule = { after: ['h'], channel: 'depolarizing', p: 0.1 } as const;

it.each<[string, () => unknown]>([
  ['sparse controls', () => circuit.mcx(sparse, 1)],
  ['sparse GPU numbers', () => run(circuit, { gpuIds: sparse })],
  [
    'sparse qubits of noise',
    () => run(circuit, { noise: { version: 1, gates: [{ ...rule, qubits: [sparse] }] } }),
  ],
  ['a cyclic noise model', () => run(circuit, { noise: cyclic as never })],
  ['a huge typed array as options', () => run(circuit, new Uint8Array(2 ** 28) as never)],
  ['a proxy of a circuit', () => run(new Proxy(circuit, {}))],
  [
    'a state as a matrix',
    async () => {
      const state = await StateVector.create({ qubits: 1, backend: 'cpu' });
      await state.dispose();
      circuit.unitary(state, [0]);
    },
  ],
])('refuses %s', async (_, call) => {
  await expect(Promise.resolve().then(call)).rejects.toThrow(ArgumentError);
});

import { readRange } from '../../statevec/access.js';
import { marginals } from '../../statevec/observe/distribution.js';
import { readAmplitudes } from '../../statevec/observe/outcomes.js';
import { reducedState } from '../../statevec/observe/reduced-state.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { StateReader } from './means.js';

export function vectorReader(state: ShardedState, stored: StoredQubits): StateReader {
  return {
    isPure: true,
    expectations: (sums) => sums.measure(state),
    probabilities: (positions) => marginals(state, positions),
    reducedState: (positions) => reducedState(state, positions),
    amplitudes: (indices) => readAmplitudes(state, stored, indices),
    state: () => readRange(state, 0, 2 ** stored.count),
  };
}

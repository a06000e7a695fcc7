// The tiles of a GPU with little shared memory, on whichever GPU there is.

import { describe, expect, it } from 'vitest';
import { ALL_FAMILY_NAMES } from '../../benchmarks/circuits.js';
import { withShardedState } from '../../benchmarks/measure.js';
import { familyWorkload } from '../../benchmarks/workloads.js';
import { place } from '../../src/devices/place.js';
import type { Placement } from '../../src/placement/types.js';
import { range } from '../../src/plan/bits.js';
import { surveyGpus } from '../../src/platform/addon.js';
import { readScattered } from '#internal/statevec/access.js';
import { distance } from '../support/reference.js';
import { PRECISIONS } from '../support/targets.js';

const { gpus } = await surveyGpus();
const QUBITS = 16;

describe.skipIf(gpus.length === 0).each(PRECISIONS)('%s (needs a GPU)', (precision) => {
  it.each(ALL_FAMILY_NAMES)('runs %s as the CPU does', async (family) => {
    const amplitudesOn = (placement: Placement) =>
      withShardedState(QUBITS, placement, async (state) => {
        await state.apply(familyWorkload(family, QUBITS, 2).gates);
        return readScattered(state, range(2 ** QUBITS));
      });
    const [cpu, gpu] = [
      await place(QUBITS, { backend: 'cpu' }),
      await place(QUBITS, { backend: 'cuda', precision }),
    ];
    const found = await amplitudesOn({ ...gpu.placement, sharedBytes: 64 * 1024 });
    expect(distance(found, await amplitudesOn(cpu.placement))).toBeLessThan(
      precision === 'f32' ? 1e-5 : 1e-11,
    );
  });
});

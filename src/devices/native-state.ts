import type { Placement } from '../placement/types.js';
import { chooseInstructionSet, engineFor, rethrowNative } from '../platform/index.js';
import type { NativeState } from '../platform/index.js';
import { pageNumberBits } from '../sharding.js';

/** Starts to allocate shards of 2^`localBits` amplitudes. A failure shows in the first promise. */
export async function createNativeState(
  placement: Placement,
  localBits: number,
  isTimed = false,
): Promise<NativeState> {
  const { backend, precision, shardDevices, threads, ranks, inHost } = placement;
  const sharing = await ranks?.share();
  try {
    return new (engineFor(backend).NativeState)({
      backend,
      precision,
      localBits,
      devices: Float64Array.from(shardDevices),
      threads,
      instructionSet: instructionSetOf(placement),
      sharing,
      isTimed,
      paging: inHost && {
        isInHost: Float64Array.from(inHost, Number),
        pageBits: localBits - pageNumberBits(localBits, Math.log2(shardDevices.length)),
      },
    });
  } catch (error) {
    return rethrowNative(error);
  }
}

export function instructionSetOf({ ranks, backend }: Placement): string {
  return ranks?.instructionSet ?? chooseInstructionSet(backend);
}

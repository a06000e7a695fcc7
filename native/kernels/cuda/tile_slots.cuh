// What the kernels of passes share: how a thread finds its amplitudes, in the shard and in shared
// memory.
#pragma once

#include <type_traits>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/pass_thread.hpp"

namespace qsim::cuda {

constexpr unsigned kWholeWarp = 0xffffffff;

template <class Real>
using Pair = std::conditional_t<sizeof(Real) == 4, float2, double2>;

/// Where a thread's amplitudes lie in shared memory during a round.
template <int kBits>
struct Slots {
  uint32_t first;
  uint32_t registers[kBits];

  /// Visits the registers in Gray-code order, so that each slot costs one exclusive or.
  template <class Visit>
  __device__ __forceinline__ void forEach(Visit visit) const {
    uint32_t slot = first;
#pragma unroll
    for (int i = 0; i < 1 << kBits; i++) {
#pragma unroll
      for (int bit = 0; bit < kBits; bit++) {
        if ((i & -i) == 1 << bit) slot ^= registers[bit];
      }
      visit(i ^ i >> 1, slot);
    }
  }
};

/// What a thread needs of a round. It is loaded early, and used once the last round has been
/// stored.
struct RoundEntry {
  RoundShape shape;
  LaneSetup setup;
  LaneShare share;

  __device__ __forceinline__ explicit RoundEntry(const DeviceRound& round)
      : shape(round.shape),
        setup(round.setups[threadIdx.x % 32]),
        share(round.shares[threadIdx.x % 32]) {}

  /// Starts the round of the tile at the address `outer`, and sets the thread's `tests`.
  template <class Real>
  __device__ __forceinline__ Slots<kRegisterBits<Real>> enter(Address outer,
                                                              uint32_t& tests) const {
    const uint64_t place = outer | uint64_t{threadIdx.x >> kWarpLaneBits} << kMaxAddressBits;
    tests = share.tests ^ __ballot_sync(kWholeWarp, parity(place & setup.test));
    Slots<kRegisterBits<Real>> slots;
    slots.first = share.slot ^ __ballot_sync(kWholeWarp, parity(place & setup.slotTest));
#pragma unroll
    for (int i = 0; i < kRegisterBits<Real>; i++) slots.registers[i] = shape.registerSlots[i];
    return slots;
  }

  __device__ __forceinline__ void waitForStores() const {
    if (shape.crossesWarps) {
      __syncthreads();
    } else {
      __syncwarp();
    }
  }
};

/// The address of a block's tile.
__device__ __forceinline__ Address tileOf(const DeviceWalk& walk, uint32_t block) {
  const auto bits = walk.tileBits[threadIdx.x % 32];
  return __ballot_sync(kWholeWarp, block & bits.low) |
         Address{__ballot_sync(kWholeWarp, block & bits.high)} << 32;
}

/// The address `lines` lines on from a thread's first.
template <class T>
__device__ __forceinline__ T* inLine(char* first, uint32_t lines) {
  return reinterpret_cast<T*>(first + uint64_t{lines} * kCacheLineBytes);
}

/// Asks the L2 cache for the tile of a block that will start while this one computes.
template <class Amplitude>
__device__ __forceinline__ void prefetchTile(const Amplitude* shard, const DeviceWalk& walk) {
  constexpr uint32_t kBlocksAhead = 48;
  if (blockIdx.x + kBlocksAhead >= gridDim.x) return;
  const char* first =
      reinterpret_cast<const char*>(shard + tileOf(walk, blockIdx.x + kBlocksAhead)) +
      walk.load.warps[threadIdx.x / 32];
  const auto lines = walk.lines[threadIdx.x % 32];
  for (Address offset : lines.offsets)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(first + offset));
}

}  // namespace qsim::cuda

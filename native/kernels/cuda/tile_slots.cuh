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

/// A thread's number. The compiler cannot see through a shuffle, so it keeps this in a register,
/// and does not read it again for each op.
__device__ __forceinline__ uint32_t threadNumber() {
  return __shfl_xor_sync(kWholeWarp, threadIdx.x, 0);
}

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

/// Starts the round whose `LaneSetup` a thread has fetched.
template <class Real, class Registers>
__device__ __forceinline__ Slots<kRegisterBits<Real>> enterRound(Thread<Real, Registers>& thread,
                                                                 const RoundShape& shape) {
  const auto setup = thread.template fetched<LaneSetup>();
  thread.tests = setup.tests ^ __ballot_sync(kWholeWarp, parity(thread.place & setup.test));
  Slots<kRegisterBits<Real>> slots;
  slots.first = setup.slot ^ __ballot_sync(kWholeWarp, parity(thread.place & setup.slotTest));
  thread.fetch();
  // Left in uniform registers, they would be copied out again for every other slot. In f64 there
  // is no room for them elsewhere.
  const uint32_t zero = sizeof(Real) == 4 ? thread.number / kMaxThreads : 0;
#pragma unroll
  for (int i = 0; i < kRegisterBits<Real>; i++) slots.registers[i] = shape.registerSlots[i] + zero;
  return slots;
}

__device__ __forceinline__ void waitForStores(const RoundShape& shape) {
  if (shape.crossesWarps) {
    __syncthreads();
  } else {
    __syncwarp();
  }
}

/// The address of a block's tile, with any bits `above` the shard's.
__device__ __forceinline__ Address tileOf(const DeviceWalk& walk, uint32_t block,
                                          Address above = 0) {
  const auto bits = walk.tileBits[threadIdx.x % 32];
  above >>= threadIdx.x % 32;
  return __ballot_sync(kWholeWarp, (block & bits.low) | (above & 1)) |
         Address{__ballot_sync(kWholeWarp, (block & bits.high) | (above >> 32 & 1))} << 32;
}

/// A thread's `place` in a block of a shard with these global bits.
__device__ __forceinline__ uint64_t placeOf(const DeviceWalk& walk, Address globalBits) {
  return tileOf(walk, blockIdx.x,
                globalBits | uint64_t{threadIdx.x >> kWarpLaneBits} << kMaxAddressBits);
}

/// Visits the address of each register in the shard, given what each register bit adds to it.
template <int kBits, class Visit>
__device__ __forceinline__ void forEachAddress(char* first, const Address* strides, Visit visit) {
  char* addresses[1 << kBits] = {first};
#pragma unroll
  for (int r = 0; r < 1 << kBits; r++) {
#pragma unroll
    for (int bit = 0; bit < kBits; bit++) {
      if ((r & -r) != 1 << bit) continue;
      // As PTX, each is one addition, and no sum of strides is kept.
      asm("add.u64 %0, %1, %2;"
          : "=l"(addresses[r])
          : "l"(addresses[r & (r - 1)]), "l"(strides[bit]));
    }
    __builtin_assume(__isGlobal(addresses[r]));
    visit(r, addresses[r]);
  }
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

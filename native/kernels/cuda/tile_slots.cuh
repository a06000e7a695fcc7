// What the kernels of passes share: how a thread finds its slots of the tile in shared memory.
#pragma once

#include <type_traits>

#include "kernels/cuda/launch.cuh"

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

/// Starts a round of the tile at the address `outer`, and sets the thread's `tests`.
template <class Real>
__device__ __forceinline__ Slots<kRegisterBits<Real>> enter(const DeviceRound& round, Address outer,
                                                            uint32_t& tests) {
  const uint64_t place = outer | uint64_t{threadIdx.x >> kWarpLaneBits} << kMaxAddressBits;
  const LaneSetup setup = round.setups[threadIdx.x % 32];
  const LaneShare share = round.shares[threadIdx.x % 32];
  tests = share.tests ^ __ballot_sync(kWholeWarp, parity(place & setup.test));
  Slots<kRegisterBits<Real>> slots;
  slots.first = share.slot ^ __ballot_sync(kWholeWarp, parity(place & setup.slotTest));
#pragma unroll
  for (int i = 0; i < kRegisterBits<Real>; i++) slots.registers[i] = round.registerSlots[i];
  return slots;
}

}  // namespace qsim::cuda

// Lists the basis states whose clocks may tick before the horizon, in one read of a shard.
//
// A thread works out its address and logical index once, then steps both through 32 amplitudes by
// tables that the host filled in.
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

constexpr int kBlockBits = 8;
constexpr int kStepBits = 5;

struct Steps {
  Address addresses[1 << kStepBits];
  uint64_t indices[1 << kStepBits];
};

template <class Real>
__global__ void __launch_bounds__(1 << kBlockBits)
    findClocks(const Complex<Real>* __restrict__ shard, const __grid_constant__ ClockSearch search,
               const __grid_constant__ Spreader spread, const __grid_constant__ Steps steps,
               unsigned long long* found, Clock* clocks, uint64_t capacity) {
  const uint64_t count = uint64_t{1} << countBits(search.free);
  const uint64_t first = uint64_t{blockIdx.x} << (kBlockBits + kStepBits) | threadIdx.x;
  if (first >= count) return;
  const Address address = spread(first);
  const uint64_t index = search.firstIndex ^ combine(address, search.indexColumns, kMaxAddressBits);
#pragma unroll 4
  for (int step = 0; step < 1 << kStepBits; step++) {
    if (first + (step << kBlockBits) >= count) break;
    Clock clock;
    if (search.mayTick(shard[address | steps.addresses[step]], index ^ steps.indices[step],
                       clock)) {
      const uint64_t place = atomicAdd(found, 1);
      if (place < capacity) clocks[place] = clock;
    }
  }
}

}  // namespace

cudaError_t start(const ClockLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    const ClockSearch& search = launch.search;
    const Spreader spread(search.free);
    Steps steps;
    for (int step = 0; step < 1 << kStepBits; step++) {
      steps.addresses[step] = spread(step << kBlockBits);
      steps.indices[step] = combine(steps.addresses[step], search.indexColumns, kMaxAddressBits);
    }
    const uint64_t blocks = ((Region{search.free}.size() - 1) >> (kBlockBits + kStepBits)) + 1;
    findClocks<<<static_cast<unsigned>(blocks), 1 << kBlockBits, 0, stream>>>(
        static_cast<const Complex<Real>*>(launch.shard), search, spread, steps,
        reinterpret_cast<unsigned long long*>(launch.found), launch.clocks, launch.capacity);
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

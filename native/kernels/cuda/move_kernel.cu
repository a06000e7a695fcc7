// Swaps, copies or clears regions of shards: the kernel of an exchange.
//
// Each thread moves a few 16-byte units (8-byte where a region splits such a unit), and loads all
// of them before it stores any. Either side may be the memory of a peer.
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

constexpr int kBlockThreads = 256;
constexpr int kUnitsPerThread = 4;

template <class Unit>
struct Side {
  Unit* first;
  Spreader spread;
};

template <class Unit, Move kMove>
__global__ void __launch_bounds__(kBlockThreads)
    moveUnits(const __grid_constant__ Side<Unit> from, const __grid_constant__ Side<Unit> to,
              uint64_t count) {
  const uint64_t start = uint64_t{blockIdx.x} * kBlockThreads * kUnitsPerThread;
  // Spreading is linear in the bits, so the block's, the thread's and the unit's parts add.
  Unit* source = from.first + from.spread(start + threadIdx.x);
  Unit* target = to.first + to.spread(start + threadIdx.x);
  Address sourceOffsets[kUnitsPerThread];
  Address targetOffsets[kUnitsPerThread];
  Unit sent[kUnitsPerThread] = {};
  Unit returned[kUnitsPerThread] = {};
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    sourceOffsets[i] = from.spread(i * kBlockThreads);
    targetOffsets[i] = to.spread(i * kBlockThreads);
  }
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    if (start + threadIdx.x + i * kBlockThreads >= count) break;
    if (kMove != Move::kClear) sent[i] = source[sourceOffsets[i]];
    if (kMove == Move::kSwap) returned[i] = target[targetOffsets[i]];
  }
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    if (start + threadIdx.x + i * kBlockThreads >= count) break;
    target[targetOffsets[i]] = sent[i];
    if (kMove == Move::kSwap) source[sourceOffsets[i]] = returned[i];
  }
}

/// A unit is 2^`unitBits` amplitudes.
template <class Unit>
cudaError_t launchAs(const MoveLaunch& launch, int unitBits, cudaStream_t stream) {
  const auto side = [&](const DeviceRegion& part) {
    return Side<Unit>{static_cast<Unit*>(part.memory) + (part.region.fixed >> unitBits),
                      Spreader(part.region.free >> unitBits)};
  };
  const uint64_t count = launch.to.region.size() >> unitBits;
  const unsigned blocks =
      static_cast<unsigned>((count - 1) / (kBlockThreads * kUnitsPerThread) + 1);
  const auto kernel = launch.move == Move::kSwap   ? moveUnits<Unit, Move::kSwap>
                      : launch.move == Move::kCopy ? moveUnits<Unit, Move::kCopy>
                                                   : moveUnits<Unit, Move::kClear>;
  kernel<<<blocks, kBlockThreads, 0, stream>>>(side(launch.from), side(launch.to), count);
  return cudaGetLastError();
}

}  // namespace

cudaError_t launchMove(const MoveLaunch& launch, cudaStream_t stream) {
  if (launch.precision == Precision::kDouble) return launchAs<uint4>(launch, 0, stream);
  if (launch.from.region.free & launch.to.region.free & 1)
    return launchAs<uint4>(launch, 1, stream);
  return launchAs<uint2>(launch, 0, stream);
}

}  // namespace qsim::cuda

// Swaps, copies or clears regions of shards.
//
// Each thread moves a few 16-byte units (8-byte where a region splits such a unit), and loads all
// of them before it stores any. A swap's second region may be the memory of a peer, and its blocks
// take the pairs in turn, so that the links to all partners are busy at once.
#include <algorithm>

#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

constexpr int kBlockThreads = 256;
constexpr int kUnitsPerThread = 4;
constexpr int kBlockUnits = kBlockThreads * kUnitsPerThread;
/// These keep 1.5 MiB of a peer's memory on its way, which is 3 microseconds of an NVLink.
constexpr unsigned kLinkBlocks = 96;

/// A thread's units of a region.
struct Walk {
  Walk(Address free, int unitBits)
      : spread(free >> unitBits), count(Region{free}.size() >> unitBits) {
    for (int i = 0; i < kUnitsPerThread; i++) steps[i] = spread(i * kBlockThreads);
  }

  unsigned blocks() const { return static_cast<unsigned>((count - 1) / kBlockUnits + 1); }

  /// Spreading is linear in the bits, so the offset of a thread's first unit and a step add.
  Spreader spread;
  Address steps[kUnitsPerThread];
  uint64_t count;
};

template <class Unit>
struct Pairs {
  Unit* first[kMaxSwapPairs][2];
  uint32_t count;
};

template <class Unit>
__global__ void __launch_bounds__(kBlockThreads)
    swapUnits(const __grid_constant__ Pairs<Unit> pairs, const __grid_constant__ Walk walk) {
  const uint64_t stride = uint64_t{gridDim.x / pairs.count} * kBlockUnits;
  for (uint64_t start = uint64_t{blockIdx.x / pairs.count} * kBlockUnits + threadIdx.x;
       start < walk.count; start += stride) {
    const Address offset = walk.spread(start);
    Unit* own = pairs.first[blockIdx.x % pairs.count][0] + offset;
    Unit* partner = pairs.first[blockIdx.x % pairs.count][1] + offset;
    Unit sent[kUnitsPerThread] = {};
    Unit received[kUnitsPerThread] = {};
#pragma unroll
    for (int i = 0; i < kUnitsPerThread; i++) {
      if (start + i * kBlockThreads >= walk.count) continue;
      sent[i] = own[walk.steps[i]];
      received[i] = partner[walk.steps[i]];
    }
#pragma unroll
    for (int i = 0; i < kUnitsPerThread; i++) {
      if (start + i * kBlockThreads >= walk.count) continue;
      partner[walk.steps[i]] = sent[i];
      own[walk.steps[i]] = received[i];
    }
  }
}

template <class Unit, Move kMove>
__global__ void __launch_bounds__(kBlockThreads)
    moveUnits(const Unit* source, const __grid_constant__ Walk from, Unit* target,
              const __grid_constant__ Walk to) {
  const uint64_t start = uint64_t{blockIdx.x} * kBlockUnits + threadIdx.x;
  source += from.spread(start);
  target += to.spread(start);
  Unit units[kUnitsPerThread] = {};
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    if (kMove == Move::kClear || start + i * kBlockThreads >= to.count) continue;
    units[i] = source[from.steps[i]];
  }
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    if (start + i * kBlockThreads < to.count) target[to.steps[i]] = units[i];
  }
}

/// Calls `start` with the widest unit that the free bits allow, which is 2^`unitBits` amplitudes.
template <class Start>
cudaError_t inUnits(Precision precision, Address free, Start start) {
  if (precision == Precision::kDouble) {
    start(uint4{}, 0);
  } else if (free & 1) {
    start(uint4{}, 1);
  } else {
    start(uint2{}, 0);
  }
  return cudaGetLastError();
}

}  // namespace

cudaError_t start(const SwapLaunch& launch, cudaStream_t stream) {
  return inUnits(launch.precision, launch.free, [&]<class Unit>(Unit, int unitBits) {
    Pairs<Unit> pairs{};
    for (const auto& pair : launch.pairs) {
      for (int side : {0, 1}) {
        pairs.first[pairs.count][side] =
            static_cast<Unit*>(pair[side].memory) + (pair[side].fixed >> unitBits);
      }
      pairs.count++;
    }
    const Walk walk(launch.free, unitBits);
    const unsigned most = launch.crossesLink ? kLinkBlocks / pairs.count : ~0u;
    swapUnits<<<std::min(walk.blocks(), most) * pairs.count, kBlockThreads, 0, stream>>>(pairs,
                                                                                         walk);
  });
}

cudaError_t start(const MoveLaunch& launch, cudaStream_t stream) {
  const Address free = launch.from.region.free & launch.to.region.free;
  return inUnits(launch.precision, free, [&]<class Unit>(Unit, int unitBits) {
    const auto first = [&](const DeviceRegion& part) {
      return static_cast<Unit*>(part.memory) + (part.region.fixed >> unitBits);
    };
    const Walk from(launch.from.region.free, unitBits);
    const Walk to(launch.to.region.free, unitBits);
    const auto kernel =
        launch.move == Move::kCopy ? moveUnits<Unit, Move::kCopy> : moveUnits<Unit, Move::kClear>;
    kernel<<<to.blocks(), kBlockThreads, 0, stream>>>(first(launch.from), from, first(launch.to),
                                                      to);
  });
}

}  // namespace qsim::cuda

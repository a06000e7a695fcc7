// Swaps amplitudes that differ in the lowest address bits, within one GPU's memory.
//
// Transfer by transfer, such a swap would fetch a line once for each of its amplitudes that leave,
// and write parts of sectors. Here a block loads whole lines from all the shards that trade with
// one another, rearranges them in shared memory and stores whole lines, so each makes one trip.
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/line_shuffle.hpp"

namespace qsim::cuda {
namespace {

using Unit = LineShuffle::Unit;

constexpr int kBlockThreads = 256;
constexpr int kUnitsPerThread = LineShuffle::kBlockUnits / kBlockThreads;
/// Asking for more would leave a thread too few registers to have all its loads under way at once.
constexpr int kLeastBlocks = 4;

__global__ void __launch_bounds__(kBlockThreads, kLeastBlocks)
    shuffleLines(const __grid_constant__ LineShuffle shuffle) {
  __shared__ Unit held[LineShuffle::kBlockUnits];
  const Address offset = shuffle.offsetOf(blockIdx.x);
  Unit* places[kUnitsPerThread];
  Unit loaded[kUnitsPerThread] = {};
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    places[i] = shuffle.locate(offset, i * kBlockThreads + threadIdx.x);
  }
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    if (places[i]) loaded[i] = *places[i];
  }
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) held[i * kBlockThreads + threadIdx.x] = loaded[i];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kUnitsPerThread; i++) {
    if (places[i]) *places[i] = shuffle.gather(held, i * kBlockThreads + threadIdx.x);
  }
}

}  // namespace

cudaError_t start(const LineLaunch& launch, cudaStream_t stream) {
  const LineShuffle shuffle(launch);
  shuffleLines<<<static_cast<unsigned>(shuffle.blocks()), kBlockThreads, 0, stream>>>(shuffle);
  return cudaGetLastError();
}

}  // namespace qsim::cuda

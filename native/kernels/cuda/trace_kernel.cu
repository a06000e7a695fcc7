// The kernel of a partial trace. A block of threads sums one block of one piece's matrix, from
// vectors that it loads into shared memory a few at a time.
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

/// The threads form a square of this side, and so many vectors are loaded at a time.
constexpr int kSide = kSmallTraceBlock;

struct TraceAddresses {
  Spreader kept, pieces, summed;
};

/// Each thread sums `kEach` rows by `kEach` columns.
template <class Real, int kEach>
__global__ void __launch_bounds__(kSide* kSide)
    traceOut(const Complex<Real>* shard, const __grid_constant__ TraceAddresses addresses,
             uint32_t size, uint64_t vectors, Complex<double>* parts) {
  constexpr int kBlock = kSide * kEach;
  // The odd length spreads a warp's stores over the banks.
  __shared__ Complex<double> held[2][kSide][kBlock + 1];
  const uint32_t firsts[2] = {blockIdx.y * kBlock, blockIdx.x * kBlock};
  Complex<double> sums[kEach][kEach] = {};
  Address offsets[2][kEach];
#pragma unroll
  for (int at = 0; at < 2 * kEach; at++) {
    offsets[at % 2][at / 2] = addresses.kept(firsts[at % 2] + at / 2 * kSide + threadIdx.y);
  }
  shard += addresses.pieces(blockIdx.z);
  for (uint64_t done = 0; blockIdx.x <= blockIdx.y && done < vectors; done += kSide) {
    const Address start = addresses.summed(done + threadIdx.x);
#pragma unroll
    for (int at = 0; at < 2 * kEach; at++) {
      const uint32_t place = at / 2 * kSide + threadIdx.y;
      Complex<Real> value{0, 0};
      if (done + threadIdx.x < vectors && place < size)
        value = shard[start | offsets[at % 2][at / 2]];
      held[at % 2][threadIdx.x][place] = {value.re, at % 2 == 0 ? value.im : -value.im};
    }
    __syncthreads();
#pragma unroll 4
    for (int vector = 0; vector < kSide; vector++) {
#pragma unroll
      for (int at = 0; at < kEach * kEach; at++) {
        addProduct(sums[at / kEach][at % kEach], held[0][vector][at / kEach * kSide + threadIdx.y],
                   held[1][vector][at % kEach * kSide + threadIdx.x]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int at = 0; at < kEach * kEach; at++) {
    const uint32_t row = firsts[0] + at / kEach * kSide + threadIdx.y;
    const uint32_t column = firsts[1] + at % kEach * kSide + threadIdx.x;
    if (row >= size || column >= size) continue;
    parts[(uint64_t{blockIdx.z} * size + row) * size + column] = sums[at / kEach][at % kEach];
  }
}

}  // namespace

cudaError_t start(const TraceLaunch& launch, cudaStream_t stream) {
  const PartialTrace& trace = launch.trace;
  const dim3 grid(trace.blocks(), trace.blocks(), Region{trace.pieces}.size());
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    const auto kernel =
        trace.blockSize() == kSide ? traceOut<Real, 1> : traceOut<Real, kLargeTraceBlock / kSide>;
    kernel<<<grid, dim3(kSide, kSide), 0, stream>>>(
        static_cast<const Complex<Real>*>(launch.shard),
        {Spreader(trace.kept), Spreader(trace.pieces), Spreader(trace.summed)}, trace.size(),
        Region{trace.summed}.size(), launch.parts);
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

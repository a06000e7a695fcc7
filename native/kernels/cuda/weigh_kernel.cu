// Sums the squared magnitudes of a region, in double precision.
//
// The grid is fixed and strides through the region, and each block writes one part. With no
// atomics, the sum is the same every time.
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

constexpr int kBlockThreads = 256;
constexpr int kLoadsInFlight = 8;

/// `stride` is the part of the region's free bits that the grid does not cover.
template <class Real>
__global__ void __launch_bounds__(kBlockThreads)
    weigh(const Complex<Real>* __restrict__ first, const __grid_constant__ Spreader spread,
          uint64_t count, Address stride, double* parts) {
  __shared__ double sums[kBlockThreads];
  const uint32_t thread = blockIdx.x * kBlockThreads + threadIdx.x;
  double sum = 0;
  if (thread < count) {
    const Complex<Real>* own = first + spread(thread);
    const uint64_t steps = Region{stride}.size();
    Address offset = 0;
#pragma unroll kLoadsInFlight
    for (uint64_t step = 0; step < steps; step++) {
      sum += squaredMagnitude(own[offset]);
      offset = nextSubset(offset, stride);
    }
  }
  sums[threadIdx.x] = sum;
  for (int half = kBlockThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) parts[blockIdx.x] = sums[0];
}

template <class Real>
cudaError_t launchAs(const WeighLaunch& launch, cudaStream_t stream) {
  const Region& region = launch.from.region;
  const Spreader spread(region.free);
  const Address stride = region.free & ~spread(kWeighParts * kBlockThreads - 1);
  weigh<<<kWeighParts, kBlockThreads, 0, stream>>>(
      static_cast<const Complex<Real>*>(launch.from.memory) + region.fixed, spread, region.size(),
      stride, launch.parts);
  return cudaGetLastError();
}

}  // namespace

cudaError_t launchWeigh(const WeighLaunch& launch, cudaStream_t stream) {
  return launch.precision == Precision::kSingle ? launchAs<float>(launch, stream)
                                                : launchAs<double>(launch, stream);
}

}  // namespace qsim::cuda

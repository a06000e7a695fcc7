// Sums over a region, in double precision: of squared magnitudes, and of the overlap of two states.
//
// Some of the free bits number the threads, the lowest among them, and each thread strides through
// the rest and writes a part of its own.
#include "kernels/cuda/launch.cuh"
#include "kernels/sums.hpp"

namespace qsim::cuda {
namespace {

constexpr int kBlockThreads = 256;
constexpr int kLoadsInFlight = 8;

template <class Real>
struct Weight {
  const Complex<Real>* amplitudes;

  __device__ void addTo(double& sum, Address address) const {
    sum += squaredMagnitude(amplitudes[address]);
  }
};

template <class Real>
struct Overlap {
  const Complex<Real>* bra;
  const Complex<Real>* ket;

  __device__ void addTo(Complex<double>& sum, Address address) const {
    addOverlap(sum, bra[address], ket[address]);
  }
};

template <class Term, class Sum>
__global__ void __launch_bounds__(kBlockThreads)
    sumParts(Term term, const __grid_constant__ Spreader spread, uint64_t threads, Address stride,
             Sum* parts) {
  const uint64_t thread = uint64_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (thread >= threads) return;
  const Address first = spread(thread);
  const uint64_t steps = Region{stride}.size();
  Sum sum{};
  Address offset = 0;
#pragma unroll kLoadsInFlight
  for (uint64_t step = 0; step < steps; step++) {
    term.addTo(sum, first | offset);
    offset = nextSubset(offset, stride);
  }
  parts[thread] = sum;
}

template <class Term, class Sum>
cudaError_t launchSum(Term term, Address free, Address kept, Sum* parts, cudaStream_t stream) {
  const uint64_t threads = Region{kept}.size();
  const unsigned blocks = static_cast<unsigned>((threads - 1) / kBlockThreads + 1);
  sumParts<<<blocks, kBlockThreads, 0, stream>>>(term, Spreader(kept), threads, free & ~kept,
                                                 parts);
  return cudaGetLastError();
}

__global__ void idle() {}

}  // namespace

cudaError_t loadKernel() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, idle);
}

cudaError_t start(const WeighLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    const auto& [memory, region] = launch.from;
    return launchSum(Weight<Real>{static_cast<const Complex<Real>*>(memory) + region.fixed},
                     region.free, launch.kept, launch.parts, stream);
  });
}

cudaError_t start(const OverlapLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    const Overlap<Real> term{static_cast<const Complex<Real>*>(launch.bra),
                             static_cast<const Complex<Real>*>(launch.ket)};
    return launchSum(term, launch.free, launch.kept, launch.parts, stream);
  });
}

}  // namespace qsim::cuda

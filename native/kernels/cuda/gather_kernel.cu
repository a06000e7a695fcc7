// Collects scattered amplitudes, so that one copy takes them all to the host.
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

constexpr int kBlockThreads = 256;

template <class Amplitude>
__global__ void gather(const Amplitude* shard, const Address* addresses, uint32_t count,
                       Amplitude* to) {
  const uint32_t at = blockIdx.x * kBlockThreads + threadIdx.x;
  if (at < count) to[at] = shard[addresses[at]];
}

}  // namespace

cudaError_t start(const GatherLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    gather<<<(launch.count - 1) / kBlockThreads + 1, kBlockThreads, 0, stream>>>(
        static_cast<const Complex<Real>*>(launch.shard), launch.addresses, launch.count,
        static_cast<Complex<Real>*>(launch.to));
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

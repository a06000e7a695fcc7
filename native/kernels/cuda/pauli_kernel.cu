// The kernel of a Pauli pass.
//
// A block keeps a tile in shared memory, and each thread its own amplitudes in registers too. The
// grid is fixed and strides through the tiles, and each warp keeps its own sums, so that with no
// atomics the result is the same every time.
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

constexpr int kBlockBits = kMinPauliTileBits;
constexpr int kBlockThreads = 1 << kBlockBits;
constexpr int kWarps = kBlockThreads / 32;

template <class Real>
constexpr int kPerThread = kPauliTileBytes / sizeof(Complex<Real>) / kBlockThreads;

/// Bit k is the parity of the term's signs at the thread's kth amplitude.
__device__ __forceinline__ uint32_t signsOf(const PauliTerm& term, Address outer) {
  constexpr uint32_t kPatterns[4] = {0xaaaa, 0xcccc, 0xf0f0, 0xff00};
  const uint32_t own = parity(outer & term.outerSigns) ^ parity(threadIdx.x & term.signs);
  return combine(term.signs >> kBlockBits, kPatterns, 4) ^ -own;
}

template <class Real, bool kApplies>
__global__ void __launch_bounds__(kBlockThreads, 2)
    runPaulis(Complex<Real>* shard, Address globalBits, const __grid_constant__ PauliPass pass,
              const __grid_constant__ Spreader tiles, const PauliTerm* __restrict__ terms,
              uint32_t termCount, double* parts) {
  constexpr int kCount = kPerThread<Real>;
  __shared__ Complex<Real> buffer[kCount * kBlockThreads];
  __shared__ double sums[kApplies ? 1 : kWarps][kMaxPauliTerms];
  const int used = 1 << (pass.tileBits - kBlockBits);
  const Address threadOffset = pass.offset(threadIdx.x);
  const auto load = [&](Address address) {
    return address & pass.absent ? Complex<Real>{0, 0} : shard[address];
  };
  if constexpr (!kApplies) {
    for (int warp = 0; warp < kWarps; warp++) sums[warp][threadIdx.x] = 0;
  }

  for (uint64_t number = blockIdx.x; number < Region{pass.outer}.size(); number += gridDim.x) {
    const Address tile = tiles(number);
    const auto addressOf = [&](int k) {
      return tile ^ threadOffset ^ pass.offset(k << kBlockBits);
    };
    // The thread's amplitudes, and then the images that it adds to if the sum is applied.
    Complex<Real> own[kCount];
#pragma unroll
    for (int k = 0; k < kCount; k++) own[k] = k < used ? load(addressOf(k)) : Complex<Real>{0, 0};
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kCount; k++) {
      buffer[k << kBlockBits | threadIdx.x] = own[k];
      if (kApplies && k < used) own[k] = load(addressOf(k) | pass.destination);
    }
    __syncthreads();

    for (uint32_t index = 0; index < termCount;) {
      const PauliTerm group = terms[index];
      const auto partner = [&](int k) {
        return buffer[(k << kBlockBits | threadIdx.x) ^ group.flips];
      };
      // The products of the group, or the sum of its weights.
      Real shared[kCount];
#pragma unroll
      for (int k = 0; k < kCount; k++) {
        shared[k] = kApplies ? 0 : pauliProduct(own[k], partner(k), group.imaginary);
      }
      for (; index < termCount && terms[index].sharesProducts(group); index++) {
        const uint32_t signs = signsOf(terms[index], globalBits | tile);
        if constexpr (kApplies) {
          const Real weight = static_cast<Real>(terms[index].weight);
#pragma unroll
          for (int k = 0; k < kCount; k++) shared[k] += signs >> k & 1 ? -weight : weight;
        } else {
          Real sum = 0;
#pragma unroll
          for (int k = 0; k < kCount; k++) sum += signs >> k & 1 ? -shared[k] : shared[k];
          for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
          if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32][index] += sum;
        }
      }
      if constexpr (kApplies) {
#pragma unroll
        for (int k = 0; k < kCount; k++)
          addPauliImage(own[k], partner(k), shared[k], group.imaginary);
      }
    }
#pragma unroll
    for (int k = 0; k < kCount; k++) {
      if (kApplies && k < used) shard[addressOf(k) | pass.destination] = own[k];
    }
  }

  if constexpr (!kApplies) {
    __syncthreads();
    double total = 0;
    for (int warp = 0; warp < kWarps; warp++) total += sums[warp][threadIdx.x];
    if (threadIdx.x < termCount) parts[blockIdx.x * termCount + threadIdx.x] = total;
  }
}

}  // namespace

cudaError_t start(const PauliLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    static_assert(kMaxPauliTerms == kBlockThreads);
    const auto kernel = launch.pass.destination ? runPaulis<Real, true> : runPaulis<Real, false>;
    kernel<<<launch.blocks, kBlockThreads, 0, stream>>>(
        static_cast<Complex<Real>*>(launch.shard), launch.globalBits, launch.pass,
        Spreader(launch.pass.outer), launch.terms, launch.termCount, launch.parts);
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

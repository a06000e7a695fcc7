// Applies a dense matrix on three to ten qubits.
//
// A block gathers 1024 amplitudes into shared memory, which are whole sets that the matrix mixes,
// and each thread works out one of them. Neighbouring threads take neighbouring sets where they
// can.
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

constexpr int kBlockBits = kMaxWideTargets;

template <class Real>
__global__ void __launch_bounds__(1 << kBlockBits)
    applyWideGate(Complex<Real>* shard, const Complex<Real>* __restrict__ matrix,
                  const __grid_constant__ WideGate gate, const __grid_constant__ Spreader spread) {
  // Each set is followed by a gap, which keeps neighbouring sets in different banks.
  __shared__ Complex<Real> gathered[2 << kBlockBits];
  const uint32_t size = 1u << gate.targetCount;
  const int setBits = kBlockBits - gate.targetCount;
  const uint32_t setInBlock = threadIdx.x & ((1u << setBits) - 1);
  const uint32_t row = threadIdx.x >> setBits;
  const uint64_t set = uint64_t{blockIdx.x} << setBits | setInBlock;
  const bool active = set < gate.sets.size();
  const Address address = gate.sets.fixed | spread(set) | gate.offset(row);
  Complex<Real>* vector = gathered + setInBlock * (size + 1);
  if (active) vector[row] = shard[address];
  __syncthreads();
  if (active) shard[address] = rowProduct(matrix, vector, size, row);
}

}  // namespace

cudaError_t start(const WideGateLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    const WideGate& gate = launch.gate;
    const uint64_t blocks = ((gate.sets.size() - 1) >> (kBlockBits - gate.targetCount)) + 1;
    applyWideGate<<<static_cast<unsigned>(blocks), 1 << kBlockBits, 0, stream>>>(
        static_cast<Complex<Real>*>(launch.shard), static_cast<const Complex<Real>*>(launch.matrix),
        gate, Spreader(gate.sets.free));
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

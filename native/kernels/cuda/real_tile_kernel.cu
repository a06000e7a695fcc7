// The kernel of a real pass: superoperators on a density matrix that is written in Pauli strings.
// It walks a tile as tile_kernel.cu does, with the real parts alone.
#include "kernels/cuda/tile_slots.cuh"

namespace qsim::cuda {
namespace {

template <class Real>
__global__ void __launch_bounds__(kThreads, 2)
    runRealPass(Pair<Real>* shard, Address globalBits, const FactorPair<Real>* __restrict__ program,
                const __grid_constant__ PassHeader header) {
  constexpr int kRegisters = 1 << kRegisterBits<Real>;
  __shared__ Real buffer[kThreads * kRegisters];
  __shared__ Superoperator<Real> matrices[kMaxSuperoperators];
  // Slots count the bytes of whole amplitudes.
  const auto slotAt = [&](uint32_t slot) -> Real& {
    return *reinterpret_cast<Real*>(reinterpret_cast<char*>(buffer) + slot / 2);
  };

  const Address tile = header.tiles(blockIdx.x);
  char* first = reinterpret_cast<char*>(shard + tile);
  const char* from = first + combine(threadIdx.x, header.load.threads, kThreadBits);
  const uint32_t absent = threadIdx.x & header.absentThreadBits ? ~0u : header.absentRegisters;
  Real a[kRegisters];
#pragma unroll
  for (int r = 0; r < kRegisters; r++) {
    a[r] = absent >> r & 1 ? 0
                           : __ldcg(reinterpret_cast<const Real*>(from + header.load.registers[r]));
  }

  static_assert(kThreads == kSuperoperatorSize * kSuperoperatorSize);
  const auto* given = reinterpret_cast<const Superoperator<Real>*>(program + header.superoperators);
  for (uint32_t at = 0; at < header.superoperatorCount; at++) {
    matrices[at].columns[threadIdx.x] = given[at].columns[threadIdx.x];
  }
  __syncthreads();

  uint32_t tests;
  auto slots =
      enter<Real>(*reinterpret_cast<const DeviceRound*>(program), globalBits | tile, tests);
  const DeviceOp* op = reinterpret_cast<const DeviceOp*>(program + header.ops);
  while (const DeviceRound* round = runRealRound(a, program, matrices, op)) {
    slots.forEach([&](int r, uint32_t slot) { slotAt(slot) = a[r]; });
    slots = enter<Real>(*round, globalBits | tile, tests);
    if (round->crossesWarps) {
      __syncthreads();
    } else {
      __syncwarp();
    }
    slots.forEach([&](int r, uint32_t slot) { a[r] = slotAt(slot); });
  }

  if (header.waitsBeforeStore) __syncthreads();
  char* to = first + combine(threadIdx.x, header.store.threads, kThreadBits);
#pragma unroll
  for (int r = 0; r < kRegisters; r++) {
    __stcg(reinterpret_cast<Pair<Real>*>(to + header.store.registers[r]), Pair<Real>{a[r], 0});
  }
}

}  // namespace

cudaError_t startReal(const PassLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.pass->precision, [&]<class Real>(Real) {
    runRealPass<Real><<<1u << countBits(launch.pass->outer), kThreads, 0, stream>>>(
        static_cast<Pair<Real>*>(launch.shard), launch.globalBits,
        static_cast<const FactorPair<Real>*>(launch.program), launch.pass->header);
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

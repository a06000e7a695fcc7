// The kernel of a real pass: superoperators on a density matrix that is written in Pauli strings.
// It walks a tile as tile_kernel.cu does, with the real parts alone.
#include "kernels/cuda/tile_slots.cuh"

namespace qsim::cuda {
namespace {

template <class Real>
__global__ void __launch_bounds__(kMaxThreads, 2)
    runRealPass(Pair<Real>* shard, Address globalBits, const char* __restrict__ program,
                const __grid_constant__ PassHeader header) {
  constexpr int kRegisters = 1 << kRegisterBits<Real>;
  __shared__ Real buffer[kMaxThreads * kRegisters];
  __shared__ Superoperator<Real> matrices[kMaxSuperoperators];
  // Slots count the bytes of whole amplitudes.
  const auto slotAt = [&](uint32_t slot) -> Real& {
    return *reinterpret_cast<Real*>(reinterpret_cast<char*>(buffer) + slot / 2);
  };

  const DeviceWalk& walk = *reinterpret_cast<const DeviceWalk*>(program);
  const Address tile = tileOf(walk, blockIdx.x);
  char* first = reinterpret_cast<char*>(shard + tile);
  char* from = first + walk.load.of(threadIdx.x);
  const uint32_t absent = threadIdx.x & header.absentThreadBits ? ~0u : header.absentRegisters;
  Real a[kRegisters];
#pragma unroll
  for (int r = 0; r < kRegisters; r++) {
    a[r] = absent >> r & 1 ? 0 : __ldcg(inLine<Real>(from, header.loadRegisters[r]));
  }

  if (absent == 0 && header.absentThreadBits == 0) prefetchTile(shard, walk);

  const auto* given = reinterpret_cast<const Superoperator<Real>*>(program + header.superoperators);
  for (uint32_t at = 0; at < header.superoperatorCount; at++) {
    for (uint32_t i = threadIdx.x; i < kSuperoperatorSize * kSuperoperatorSize; i += blockDim.x)
      matrices[at].columns[i] = given[at].columns[i];
  }
  __syncthreads();

  uint32_t tests;
  auto slots = RoundEntry(walk.firstRound).enter<Real>(globalBits | tile, tests);
  const DeviceOp* op = walk.ops();
  while (const DeviceRound* next = runRealRound(a, matrices, op)) {
    const RoundEntry round(*next);
    slots.forEach([&](int r, uint32_t slot) { slotAt(slot) = a[r]; });
    slots = round.enter<Real>(globalBits | tile, tests);
    round.waitForStores();
    slots.forEach([&](int r, uint32_t slot) { a[r] = slotAt(slot); });
  }

  if (header.waitsBeforeStore) __syncthreads();
  char* to = first + walk.store.of(threadIdx.x);
#pragma unroll
  for (int r = 0; r < kRegisters; r++) {
    __stcg(inLine<Pair<Real>>(to, header.storeRegisters[r]), Pair<Real>{a[r], 0});
  }
}

}  // namespace

cudaError_t startReal(const PassLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.pass->precision, [&]<class Real>(Real) {
    runRealPass<Real><<<1u << countBits(launch.pass->outer), launch.pass->threads, 0, stream>>>(
        static_cast<Pair<Real>*>(launch.shard), launch.globalBits,
        static_cast<const char*>(launch.program), launch.pass->header);
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

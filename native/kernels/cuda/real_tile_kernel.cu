// The kernel of a real pass: superoperators on a density matrix that is written in Pauli strings.
// It walks a tile as tile_kernel.cu does, with the real parts alone.
#include "kernels/cuda/tile_slots.cuh"

namespace qsim::cuda {
namespace {

struct NoRegisters {};

template <class Real>
__global__ void __launch_bounds__(kMaxThreads, 2)
    runRealPass(Pair<Real>* shard, Address globalBits, const char* __restrict__ program,
                const __grid_constant__ PassParameters parameters) {
  constexpr int kRegisters = 1 << kRegisterBits<Real>;
  __shared__ Real buffer[kMaxThreads * kRegisters];
  __shared__ Superoperator<Real> matrices[kMaxSuperoperators];
  // Slots count the bytes of whole amplitudes.
  const auto slotAt = [&](uint32_t slot) -> Real& {
    return *reinterpret_cast<Real*>(reinterpret_cast<char*>(buffer) + slot / 2);
  };

  const DeviceWalk& walk = *reinterpret_cast<const DeviceWalk*>(program);
  const Address tile = tileOf(walk, blockIdx.x);
  Thread<Real, NoRegisters> thread;
  thread.number = threadNumber();
  thread.place = placeOf(walk, globalBits);
  thread.start(parameters, walk);
  char* first = reinterpret_cast<char*>(shard + tile);
  char* from = first + walk.load.of(threadIdx.x);
  const uint32_t absent =
      threadIdx.x & parameters.absentThreadBits ? ~0u : parameters.absentRegisters;
  Real a[kRegisters];
  forEachAddress<kRegisterBits<Real>>(from, parameters.loadStrides, [&](int r, char* address) {
    a[r] = absent >> r & 1 ? 0 : __ldcg(reinterpret_cast<Real*>(address));
  });

  if (absent == 0 && parameters.absentThreadBits == 0) prefetchTile(shard, walk);

  const auto* given =
      reinterpret_cast<const Superoperator<Real>*>(program + parameters.superoperators);
  for (uint32_t at = 0; at < parameters.superoperatorCount; at++) {
    for (uint32_t i = threadIdx.x; i < kSuperoperatorSize * kSuperoperatorSize; i += blockDim.x)
      matrices[at].columns[i] = given[at].columns[i];
  }
  __syncthreads();

  auto slots = enterRound(thread, thread.template take<RoundShape>());
  for (const Superoperator<Real>* next = matrices; thread.runRealRound(a, next);) {
    const RoundShape& shape = thread.template take<RoundShape>();
    slots.forEach([&](int r, uint32_t slot) { slotAt(slot) = a[r]; });
    slots = enterRound(thread, shape);
    waitForStores(shape);
    slots.forEach([&](int r, uint32_t slot) { a[r] = slotAt(slot); });
  }

  if (parameters.waitsBeforeStore) __syncthreads();
  char* to = first + walk.store.of(threadIdx.x);
  forEachAddress<kRegisterBits<Real>>(to, parameters.storeStrides, [&](int r, char* address) {
    __stcg(reinterpret_cast<Pair<Real>*>(address), Pair<Real>{a[r], 0});
  });
}

}  // namespace

cudaError_t startReal(const PassLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.pass->precision, [&]<class Real>(Real) {
    runRealPass<Real><<<1u << countBits(launch.pass->outer), launch.pass->threads, 0, stream>>>(
        static_cast<Pair<Real>*>(launch.shard), launch.globalBits,
        static_cast<const char*>(launch.program), launch.pass->launches.front());
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

// The kernel of a pass: many gates for one trip through memory.
//
// A block loads a tile into registers, and runs the gates on the qubits that lie across each
// thread's registers. Between rounds, threads exchange amplitudes through shared memory. A thread
// writes back to the slots that it read, so a transpose takes one barrier, and only a warp's where
// no amplitude leaves its warp. Two blocks share a multiprocessor: one computes while the other
// waits.
#include <utility>

#include "kernels/cuda/tile_slots.cuh"

namespace qsim::cuda {
namespace {

/// A thread's amplitudes, in PTX registers that the C++ compiler does not see. Were they variables,
/// it would copy all of them at each of the switch's many joins, and spill.
template <class Real>
struct NamedRegisters {
  using Each = std::make_integer_sequence<int, 1 << kRegisterBits<Real>>;

  static __device__ __forceinline__ void declare() {
    if constexpr (sizeof(Real) == 4) {
      asm volatile(".reg .f32 re<32>, im<32>;");
    } else {
      asm volatile(".reg .f64 re<16>, im<16>;");
    }
  }

  template <int kIndex>
  static __device__ __forceinline__ void getOne(Complex<Real>& a) {
    if constexpr (sizeof(Real) == 4) {
      asm volatile("mov.f32 %0, re%2; mov.f32 %1, im%2;" : "=f"(a.re), "=f"(a.im) : "n"(kIndex));
    } else {
      asm volatile("mov.f64 %0, re%2; mov.f64 %1, im%2;" : "=d"(a.re), "=d"(a.im) : "n"(kIndex));
    }
  }

  template <int kIndex>
  static __device__ __forceinline__ void setOne(const Complex<Real>& a) {
    if constexpr (sizeof(Real) == 4) {
      asm volatile("mov.f32 re%2, %0; mov.f32 im%2, %1;" ::"f"(a.re), "f"(a.im), "n"(kIndex));
    } else {
      asm volatile("mov.f64 re%2, %0; mov.f64 im%2, %1;" ::"d"(a.re), "d"(a.im), "n"(kIndex));
    }
  }

  template <int... kIndex>
  static __device__ __forceinline__ void getAll(Complex<Real>* a,
                                                std::integer_sequence<int, kIndex...>) {
    (getOne<kIndex>(a[kIndex]), ...);
  }

  template <int... kIndex>
  static __device__ __forceinline__ void setAll(const Complex<Real>* a,
                                                std::integer_sequence<int, kIndex...>) {
    (setOne<kIndex>(a[kIndex]), ...);
  }

  /// Moves run at half the rate of additions in f32, so a swap makes some of each.
  struct Move {
    __device__ __forceinline__ Complex<Real> operator()(Complex<Real> a,
                                                        const Complex<Real>&) const {
      if constexpr (sizeof(Real) == 4) {
        asm("add.rn.f32 %0, %0, 0f00000000; add.rn.f32 %1, %1, 0f00000000;"
            : "+f"(a.re), "+f"(a.im));
      }
      return a;
    }
  };

  __device__ __forceinline__ void rejoin() const { __syncwarp(); }
  __device__ __forceinline__ void get(Complex<Real>* a) const { getAll(a, Each()); }
  __device__ __forceinline__ void set(const Complex<Real>* a) const { setAll(a, Each()); }
};

template <class Real>
using DeviceThread = Thread<Real, NamedRegisters<Real>>;

/// The block's shared memory. On Hopper the compiler would add its address to every slot. A block
/// outside a cluster has it at a fixed address, which as a constant becomes part of the
/// instruction.
struct SharedTile {
#if __CUDA_ARCH__ == 900
  static constexpr uint32_t kAddress = 1024;

  __device__ __forceinline__ SharedTile() {
    if (__cvta_generic_to_shared(start()) != kAddress) __trap();
  }

  template <class Real>
  __device__ __forceinline__ Complex<Real>& at(uint32_t slot) const {
    return *static_cast<Complex<Real>*>(__cvta_shared_to_generic(size_t{slot} + kAddress));
  }
#else
  template <class Real>
  __device__ __forceinline__ Complex<Real>& at(uint32_t slot) const {
    return *reinterpret_cast<Complex<Real>*>(start() + slot);
  }
#endif

  static __device__ __forceinline__ char* start() {
    extern __shared__ __align__(16) char memory[];
    return memory;
  }
};

template <class Real>
__global__ void __launch_bounds__(kMaxThreads, 2)
    runPass(Pair<Real>* shard, Address globalBits, const void* __restrict__ program,
            const __grid_constant__ PassParameters parameters) {
  constexpr int kBits = kRegisterBits<Real>;
  const SharedTile buffer{};

  const DeviceWalk& walk = *static_cast<const DeviceWalk*>(program);
  const Address tile = tileOf(walk, blockIdx.x);
  NamedRegisters<Real>::declare();
  DeviceThread<Real> thread;
  thread.number = threadNumber();
  thread.place = placeOf(walk, globalBits);
  thread.start(parameters, walk);
  Complex<Real> a[1 << kBits];

  char* first = reinterpret_cast<char*>(shard + tile);
  char* from = first + walk.load.of(threadIdx.x);
  const auto load = [](const char* address) {
    const Pair<Real> value = __ldcg(reinterpret_cast<const Pair<Real>*>(address));
    return Complex<Real>{value.x, value.y};
  };
  if ((parameters.absentThreadBits | parameters.absentRegisters) == 0) {
    forEachAddress<kBits>(from, parameters.loadStrides,
                          [&](int r, char* address) { a[r] = load(address); });
    prefetchTile(shard, walk);
  } else {
    const uint32_t absent =
        threadIdx.x & parameters.absentThreadBits ? ~0u : parameters.absentRegisters;
    forEachAddress<kBits>(from, parameters.loadStrides, [&](int r, char* address) {
      a[r] = absent >> r & 1 ? Complex<Real>{0, 0} : load(address);
    });
  }
  thread.amplitudes.set(a);

  auto slots = enterRound(thread, thread.template take<RoundShape>());
  thread.run([&] {
    const RoundShape& shape = thread.template take<RoundShape>();
    const auto entered = enterRound(thread, shape);
    thread.amplitudes.get(a);
    slots.forEach([&](int r, uint32_t slot) { buffer.at<Real>(slot) = a[r]; });
    slots = entered;
    waitForStores(shape);
    slots.forEach([&](int r, uint32_t slot) { a[r] = buffer.at<Real>(slot); });
    thread.amplitudes.set(a);
    return true;
  });

  if (parameters.waitsBeforeStore) __syncthreads();
  thread.amplitudes.get(a);
  char* to = first + (parameters.storesAsLoaded ? walk.load : walk.store).of(threadIdx.x);
  forEachAddress<kBits>(to, parameters.storeStrides, [&](int r, char* address) {
    __stcg(reinterpret_cast<Pair<Real>*>(address), Pair<Real>{a[r].re, a[r].im});
  });
}

template <class Real>
cudaError_t launchAs(const PassLaunch& launch, cudaStream_t stream) {
  const cudaError_t error =
      cudaFuncSetAttribute(runPass<Real>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                           kMaxThreads * kTileBytesPerThread);
  if (error != cudaSuccess) return error;
  const unsigned tiles = 1u << countBits(launch.pass->outer);
  const unsigned threads = launch.pass->threads;
  for (const PassParameters& parameters : launch.pass->launches) {
    runPass<Real><<<tiles, threads, threads * kTileBytesPerThread, stream>>>(
        static_cast<Pair<Real>*>(launch.shard), launch.globalBits, launch.program, parameters);
  }
  return cudaGetLastError();
}

}  // namespace

cudaError_t start(const PassLaunch& launch, cudaStream_t stream) {
  if (launch.pass->isReal) return startReal(launch, stream);
  return launch.pass->precision == Precision::kSingle ? launchAs<float>(launch, stream)
                                                      : launchAs<double>(launch, stream);
}

}  // namespace qsim::cuda

// The kernel of a batch. A block runs one history at a time, from its first gate to its results.
// A state that fits in shared memory never leaves it, and a larger one goes through it in tiles.
#include "kernels/batch/team_loop.hpp"
#include "kernels/cuda/launch.cuh"

namespace qsim::cuda {
namespace {

using namespace batch;

constexpr unsigned kWholeWarp = 0xffffffff;

struct Block {
  const Queue& queue;

  __device__ bool isStopped() const {
    return static_cast<volatile Counters*>(queue.counters)->isStopped;
  }
  __device__ static uint32_t rank() { return threadIdx.x; }
  __device__ static uint32_t size() { return blockDim.x; }
  __device__ static void sync() { __syncthreads(); }
  __device__ static bool any(bool own) { return __syncthreads_or(own); }
  __device__ static uint32_t increment(uint32_t& counter) { return atomicAdd(&counter, 1); }

  /// Each warp has a sum of its own. The atomic only saves waiting for the old value.
  __device__ static void addTo(double* sums, uint32_t at, double value) {
    for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(kWholeWarp, value, lanes);
    if (rank() % 32 == 0) atomicAdd(sums + at * kMaxWarps + rank() / 32, value);
  }

  /// For the leader: the index of the thread with the least time.
  __device__ static uint32_t earliest(double time, uint32_t index, volatile double* room) {
    for (int lanes = 16; lanes > 0; lanes /= 2) {
      const double otherTime = __shfl_xor_sync(kWholeWarp, time, lanes);
      const uint32_t otherIndex = __shfl_xor_sync(kWholeWarp, index, lanes);
      if (otherTime < time) time = otherTime, index = otherIndex;
    }
    if (rank() % 32 == 0) room[rank() / 16] = time, room[rank() / 16 + 1] = index;
    sync();
    for (uint32_t warp = 1; rank() == 0 && 32 * warp < size(); warp++) {
      if (room[2 * warp] < time) time = room[2 * warp], index = room[2 * warp + 1];
    }
    return index;
  }

  __device__ Row* reserve(uint64_t bytes) const {
    const uint64_t start = atomicAdd(&queue.counters->reservedBytes, bytes);
    if (start + bytes > queue.rowBytes) return nullptr;
    atomicMax(&queue.counters->usedBytes, start + bytes);
    return reinterpret_cast<Row*>(queue.rows + start);
  }
};

template <class Real>
__global__ void __launch_bounds__(32 * kMaxWarps, 3) runBatch(const __grid_constant__ Queue queue) {
  extern __shared__ __align__(16) char fast[];
  serve<Real>(queue, Block{queue}, blockIdx.x, fast);
}

}  // namespace

cudaError_t start(const BatchLaunch& launch, cudaStream_t stream) {
  return inPrecision(launch.precision, [&]<class Real>(Real) {
    // Other threads launch the kernel too, so its limit is always the device's.
    const cudaError_t error = cudaFuncSetAttribute(
        runBatch<Real>, cudaFuncAttributeMaxDynamicSharedMemorySize, launch.maxSharedBytes);
    if (error != cudaSuccess) return error;
    runBatch<Real><<<launch.teams, launch.threads, launch.sharedBytes, stream>>>(launch.queue);
    return cudaGetLastError();
  });
}

}  // namespace qsim::cuda

#include <atomic>
#include <chrono>

#include "gpu/gpu_shard.hpp"
#include "gpu/machine/gpu_links.hpp"

namespace qsim {
namespace {

/// Queues ever more copies, until they take long enough for the cost of waiting not to matter.
template <class Copy>
double copiesPerSecond(const GpuShard& worker, Copy copy) {
  constexpr std::chrono::milliseconds kLongEnough(20);
  copy();
  worker.synchronize();
  for (int copies = 1;; copies *= 2) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < copies; i++) copy();
    worker.synchronize();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (elapsed >= kLongEnough) return copies / elapsed.count();
  }
}

}  // namespace

CopySpeed measureCopy(int from, int to, size_t bytes) {
  require(from != kHostDevice || to != kHostDevice, "a GPU at one end of a copy");
  GpuRuntime& runtime = gpuRuntime();
  std::vector<int> devices = {from, to};
  std::erase(devices, kHostDevice);
  linkTable().connect(devices);

  // Memory that an earlier measurement left behind must not pass for this one's.
  static std::atomic<uint64_t> seed = uint64_t{1} << 32;
  const std::vector<uint64_t> sent = testPattern(bytes, seed++);
  std::vector<uint64_t> arrived(sent.size());
  const GpuShards shards(devices, bytes);
  const GpuShard& source = shards[0];
  const GpuShard& target = shards[devices.size() - 1];
  const auto upload = [&] { runtime.upload(source.memory(), sent.data(), bytes, source.select()); };
  upload();
  source.synchronize();
  const double rate = copiesPerSecond(target, [&] {
    if (from == kHostDevice) {
      upload();
    } else if (to == kHostDevice) {
      runtime.download(arrived.data(), source.memory(), bytes, source.select());
    } else {
      runtime.copyPeer(target.memory(), to, source.memory(), from, bytes, target.select());
    }
  });
  if (to != kHostDevice) target.fetch(arrived.data(), target.memory(), bytes);
  return {rate * bytes, arrived == sent};
}

}  // namespace qsim

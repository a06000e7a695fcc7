#pragma once

#include "gpu/gpu_lane.hpp"

namespace qsim {

/// A shard on a GPU, with the lane that orders all work on it.
class GpuShard : public GpuLane {
 public:
  GpuShard(int device, size_t bytes) : GpuLane(device), memory_(allocate(bytes)) {}

  void* memory() const { return memory_.get(); }

 private:
  DeviceMemory memory_;
};

/// Shards that reach into one another's memory, so that none is freed until all are idle.
class GpuShards {
 public:
  /// One of `bytes` on each of the `devices`, numbered from `first`.
  GpuShards(const std::vector<int>& devices, size_t bytes, uint32_t first = 0) : first_(first) {
    shards_.reserve(devices.size());
    for (int device : devices) shards_.emplace_back(device, bytes);
  }

  ~GpuShards() {
    for (const GpuShard& shard : shards_) ignoreFailure([&] { shard.synchronize(); });
  }

  uint32_t first() const { return first_; }
  GpuShard& operator[](size_t index) { return shards_[index - first_]; }
  const GpuShard& operator[](size_t index) const { return shards_[index - first_]; }
  auto begin() const { return shards_.begin(); }
  auto end() const { return shards_.end(); }

 private:
  const uint32_t first_;
  std::vector<GpuShard> shards_;
};

}  // namespace qsim

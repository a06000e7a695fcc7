#pragma once

#include "gpu/gpu_resources.hpp"

namespace qsim {

/// A shard on a GPU, with the stream that orders all work on it.
class GpuShard {
 public:
  GpuShard(int device, size_t bytes);

  int device() const { return device_; }
  void* memory() const { return memory_.get(); }

  /// Makes the shard's device current, and returns its stream.
  Stream select() const;

  /// Marks the work queued so far, for other shards to wait for.
  void mark() const;
  /// Holds this shard's later work until `other` has reached its last mark.
  void waitFor(const GpuShard& other) const;
  void synchronize() const;
  /// Copies to the device, in the stream's order. `from` may be reused at once.
  void upload(void* to, const void* from, size_t bytes) const;
  /// Copies from the device, once the work queued so far is done.
  void fetch(void* to, const void* from, size_t bytes) const;
  /// More memory on the same device.
  DeviceMemory allocate(size_t bytes) const;

  /// Device memory for the next kernel's own use. What it held before may be lost.
  void* scratch(size_t bytes);
  /// Copies `bytes` to the scratch memory, in the stream's order.
  const void* stage(std::span<const char> bytes);

 private:
  int device_;
  OwnedStream stream_;
  OwnedEvent mark_;
  DeviceMemory memory_;
  DeviceMemory scratch_;
  size_t scratchBytes_ = 0;
  /// What has been uploaded since the last wait. CUDA may read pageable memory at any time until
  /// then.
  mutable std::vector<std::vector<char>> sources_;
  mutable size_t sourceBytes_ = 0;
};

/// Shards that reach into one another's memory, so that none is freed until all are idle.
class GpuShards {
 public:
  /// One of `bytes` on each of the `devices`, numbered from `first`.
  GpuShards(const std::vector<int>& devices, size_t bytes, uint32_t first = 0);
  ~GpuShards();

  GpuShard& operator[](size_t index) { return shards_[index - first_]; }
  const GpuShard& operator[](size_t index) const { return shards_[index - first_]; }
  auto begin() const { return shards_.begin(); }
  auto end() const { return shards_.end(); }

 private:
  const uint32_t first_;
  std::vector<GpuShard> shards_;
};

}  // namespace qsim

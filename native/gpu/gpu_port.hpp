#pragma once

#include <map>

#include "backend/backend.hpp"
#include "gpu/gpu_shard.hpp"

namespace qsim {

/// The port of shards that are all on one GPU: CUDA IPC, or chunks in device or pinned memory.
class GpuPort final : public Port {
 public:
  GpuPort(GpuShards& shards, const StateShape& shape) : shards_(shards), shape_(shape) {}
  ~GpuPort() override;

  void reserve(int chunkBits, bool onDevice) override;
  Buffers buffers(int slot) override;
  void pack(int slot, uint32_t shard, const Region& region) override;
  void unpack(int slot, uint32_t shard, const Region& region) override;
  void finish(int slot) override;
  std::string offerShards(uint64_t stamp) override;
  bool mapShards(const std::string& offer, uint64_t stamp) override;
  void swapInPlace(const Transfer& transfer) override;

 private:
  GpuRuntime& runtime_ = gpuRuntime();
  GpuShards& shards_;
  const StateShape shape_;
  size_t chunkBytes_ = 0;
  /// Each has a stream of its own, and room for an outgoing chunk and then an incoming one.
  std::vector<GpuShard> slots_;
  /// The same on the host, unless messages stay on the device.
  std::vector<PinnedMemory> pinned_;
  std::map<uint32_t, MappedMemory> mapped_;
};

}  // namespace qsim

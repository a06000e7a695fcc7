#pragma once

#include <map>

#include "gpu/gpu_shard.hpp"
#include "gpu/gpu_slots.hpp"

namespace qsim {

/// The port of shards that are all on one GPU: CUDA IPC, or chunks in device or pinned memory.
class GpuPort final : public GpuSlots {
 public:
  GpuPort(GpuShards& shards, const StateShape& shape)
      : GpuSlots(shards[shape.firstOwn].device(), shape.precision),
        shards_(shards),
        shape_(shape) {}
  ~GpuPort() override;

  std::unique_ptr<Mark> mark() override;
  void pack(int slot, uint32_t shard, const Region& region) override;
  void unpack(int slot, uint32_t shard, const Region& region) override;
  std::string offerShards(uint64_t stamp) override;
  bool mapShards(const std::string& offer, uint64_t stamp) override;
  void swapInPlace(int slot, const Transfer& transfer) override;

 private:
  GpuRuntime& runtime_ = gpuRuntime();
  GpuShards& shards_;
  const StateShape shape_;
  std::map<uint32_t, MappedMemory> mapped_;
};

}  // namespace qsim

#pragma once

#include <functional>
#include <map>
#include <optional>

#include "gpu/paged/windows.hpp"

namespace qsim {

/// Paged shards and the GPUs that work on them. Work that stays within each shard is put off, so
/// that a shard makes one trip to its GPU for all of a stage.
class PagedShards {
 public:
  /// Kernels that change some shards, each on its own.
  struct Work {
    Shards shards;
    /// All that they touch.
    Region written;
    /// If it is known: the only part of the shards that holds anything before them.
    std::optional<Region> live;
    /// Bytes for the kernels, of which `launch` gets the GPU's copy.
    std::vector<char> data;
    std::function<void(uint32_t shard, void* memory, const void* data, const GpuLane&)> launch;
  };

  PagedShards(const StateShape& shape, const Paging& paging, const Controls& controls);
  ~PagedShards();

  PageTable& pages() { return pages_; }
  int deviceOf(uint32_t shard) const { return devices_[shard - shape_.firstOwn]; }
  Windows& windowsOf(uint32_t shard) { return windows_.at(deviceOf(shard)); }
  GpuLane& laneOn(int device) { return windows_.at(device).lane(); }
  const StopFlag& stop() const { return controls_.stop; }

  void putOff(Work work);
  /// Starts all that has been put off.
  void flush();
  /// Flushes, and waits until every page is in its place.
  void synchronize();
  /// The shards in groups that have at most one for each GPU, which can work on a group at once.
  std::vector<Shards> inTurns(const Shards& shards) const;

 private:
  const StateShape shape_;
  const Controls controls_;
  const std::vector<int> devices_;
  const Links links_;
  PageTable pages_;
  std::map<int, Windows> windows_;
  std::vector<Work> putOff_;
  size_t dataBytes_ = 0;
};

}  // namespace qsim

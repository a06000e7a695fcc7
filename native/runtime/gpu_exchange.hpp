#pragma once

#include <set>
#include <vector>

#include "runtime/backend.hpp"
#include "runtime/gpu_shard.hpp"

namespace qsim {

/// Runs the transfers of an exchange between shards on GPUs, ordered by events alone.
class GpuExchange {
 public:
  /// Enables peer access between the shards' devices where there is any.
  GpuExchange(std::vector<GpuShard>& shards, const StateShape& shape);

  void run(const std::vector<Transfer>& step);

 private:
  bool isDirect(const Transfer& transfer) const;
  void swapDirectly(const Transfer& transfer);
  void swapThroughBuffers(const Transfer& transfer);

  std::vector<GpuShard>& shards_;
  const StateShape shape_;
  /// The pairs (device, peer) for which kernels on the device reach the peer's memory.
  std::set<std::pair<int, int>> links_;
  /// A buffered transfer moves at most 2^this amplitudes each way at a time.
  int chunkBits_;
};

}  // namespace qsim

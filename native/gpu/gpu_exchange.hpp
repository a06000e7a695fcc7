#pragma once

#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "gpu/gpu_shard.hpp"
#include "gpu/machine/gpu_links.hpp"

namespace qsim {

/// Runs the transfers of an exchange between shards on GPUs, in place.
class GpuExchange {
 public:
  /// `links` has every pair of the shards' devices.
  GpuExchange(GpuShards& shards, Precision precision, Links links);
  /// After a failure, a copy to or from the host may still be under way.
  ~GpuExchange();

  /// Events order the work, so this returns before it is done unless it goes through the host.
  void run(const std::vector<Transfer>& step);

 private:
  Route routeOf(const Transfer& transfer) const;
  void swapDirectly(std::span<const Transfer> transfers);
  void swapThroughBuffers(const Transfer& transfer);

  GpuShards& shards_;
  const Precision precision_;
  const Links links_;
  /// A buffered transfer moves at most 2^this amplitudes each way at a time.
  int chunkBits_;
  std::vector<char> hostBuffer_;
};

}  // namespace qsim

#pragma once

#include <deque>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "gpu/gpu_shard.hpp"
#include "gpu/machine/gpu_links.hpp"

namespace qsim {

/// Runs the transfers of an exchange between shards on GPUs, in place. Where the shards are on
/// several GPUs, each has a second lane for that, so that its passes go on meanwhile.
class GpuExchange {
 public:
  /// `links` has every pair of the shards' devices.
  GpuExchange(GpuShards& shards, Precision precision, Links links, SpanLog log = SpanLog());
  ~GpuExchange();

  /// Events order the work, so this returns before it is done unless it goes through the host.
  void run(const std::vector<Transfer>& step);
  /// Holds a shard's later work until the transfers that touch a region of it are done.
  void finishIn(uint32_t shard, const Region& region);
  /// The same for the whole of every shard.
  void finish();

 private:
  struct Step {
    Region region;
    OwnedEvent end;
  };

  /// A shard's second lane, and the steps on it that the shard's own has not waited for.
  struct Side {
    GpuLane lane;
    std::deque<Step> steps;
  };

  GpuLane& laneOf(uint32_t shard);
  Route routeOf(const Transfer& transfer) const;
  void runOnLanes(const std::vector<Transfer>& step);
  void swapDirectly(std::span<const Transfer> transfers);
  void swapThroughBuffers(const Transfer& transfer);

  GpuShards& shards_;
  const Precision precision_;
  const Links links_;
  const SpanLog log_;
  /// A buffered transfer moves at most 2^this amplitudes each way at a time.
  int chunkBits_;
  std::vector<char> hostBuffer_;
  std::vector<Side> sides_;
};

/// Swaps the regions of some transfers, which have the same free bits, in as few launches as can
/// be.
template <class MemoryOf>
void launchSwaps(std::span<const Transfer> transfers, SwapLaunch launch, const GpuLane& lane,
                 MemoryOf memoryOf) {
  for (const Transfer& transfer : transfers) {
    launch.pairs.push_back({Place{memoryOf(transfer.shard), transfer.fixed},
                            Place{memoryOf(transfer.partner), transfer.partnerFixed}});
    if (launch.pairs.size() < kMaxSwapPairs && &transfer != &transfers.back()) continue;
    gpuRuntime().launch(launch, lane.select());
    launch.pairs.clear();
  }
}

}  // namespace qsim

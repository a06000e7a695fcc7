#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "gpu/gpu_lane.hpp"

namespace qsim {

/// Starts a kernel on every shard before it waits for any.
class GpuObserver final : public Observer {
 public:
  /// Where a shard's amplitudes are, and the lane that they are ready on.
  struct Site {
    GpuLane& lane;
    void* memory;
  };
  using Locate = std::function<Site(uint32_t shard)>;

  GpuObserver(Locate locate, const StateShape& shape) : locate_(std::move(locate)), shape_(shape) {}

  std::vector<double> weigh(const Region& region, Address chosen, const Shards& shards) override;
  std::vector<Clock> findClocks(const std::vector<ShardSearch>& searches) override;
  std::vector<double> runPaulis(const PauliPass& pass, const std::vector<PauliTerm>& terms,
                                const Shards& shards) override;
  std::vector<Complex<double>> overlap(const Observer& other, Address free,
                                       const Shards& shards) override;
  std::vector<Complex<double>> traceOut(const PartialTrace& trace, const Shards& shards) override;

 private:
  template <class Part, class Start, class Collect>
  void gather(const Shards& shards, size_t count, size_t extraBytes, Start start, Collect collect);
  ClockLaunch startSearch(const ShardSearch& part, uint64_t capacity);

  GpuRuntime& runtime_ = gpuRuntime();
  const Locate locate_;
  const StateShape shape_;
};

}  // namespace qsim

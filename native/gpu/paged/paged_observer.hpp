#pragma once

#include "gpu/gpu_observer.hpp"
#include "gpu/paged/paged_shards.hpp"

namespace qsim {

/// Brings each shard into a window, and asks there what it would ask of a shard on a GPU.
class PagedObserver final : public Observer {
 public:
  PagedObserver(PagedShards& shards, const StateShape& shape);

  std::vector<double> weigh(const Region& region, Address chosen, const Shards& shards) override;
  std::vector<Clock> findClocks(const std::vector<ShardSearch>& searches) override;
  std::vector<double> runPaulis(const PauliPass& pass, const std::vector<PauliTerm>& terms,
                                const Shards& shards) override;
  std::vector<Complex<double>> overlap(const Observer& other, Address free,
                                       const Shards& shards) override;
  std::vector<Complex<double>> traceOut(const PartialTrace& trace, const Shards& shards) override;

 private:
  /// Calls `ask` with each shard while a region of it is in its window, which `ask` may change.
  template <class Ask>
  void visit(const Shards& shards, const Region& region, bool changes, Ask ask) const;
  /// The same, and gives what `ask` gives, in the order of the shards.
  template <class Ask>
  auto collect(const Shards& shards, const Region& region, bool changes, Ask ask) const;

  PagedShards& shards_;
  /// The window of each shard that is being visited.
  mutable std::map<uint32_t, Window*> loaded_;
  GpuObserver inWindows_;
};

}  // namespace qsim

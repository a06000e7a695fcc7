// What can be asked of a state's amplitudes. It keeps its place in the back end's order of work,
// and each result is complete when the call returns.
#pragma once

#include <vector>

#include "kernels/clocks.hpp"
#include "kernels/partial_trace.hpp"
#include "kernels/pauli_pass.hpp"

namespace qsim {

using Shards = std::vector<uint32_t>;

struct ShardSearch {
  uint32_t shard;
  ClockSearch search;
};

class Observer {
 public:
  /// For each shard, and each value of the region's free bits `chosen`, the sum of squared
  /// magnitudes.
  virtual std::vector<double> weigh(const Region& region, Address chosen, const Shards& shards) = 0;
  virtual std::vector<Clock> findClocks(const std::vector<ShardSearch>& searches) = 0;
  /// For each shard, each term's sum. A pass with a destination changes the shards, and has none.
  virtual std::vector<double> runPaulis(const PauliPass& pass, const std::vector<PauliTerm>& terms,
                                        const Shards& shards) = 0;
  /// For each shard, the sum of conj(own) times the other state's amplitude over the bits `free`.
  /// The other state has the same shape, and is idle.
  virtual std::vector<Complex<double>> overlap(const Observer& other, Address free,
                                               const Shards& shards) = 0;
  /// For each process that has any of the shards, the sum of their matrices, row by row. Only the
  /// diagonal and what lies below it are to be read.
  virtual std::vector<Complex<double>> traceOut(const PartialTrace& trace,
                                                const Shards& shards) = 0;

 protected:
  ~Observer() = default;
};

}  // namespace qsim

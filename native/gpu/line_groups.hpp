#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "gpu/gpu_shard.hpp"

namespace qsim {

/// Transfers within one GPU that share lines of memory with one another, and with no others.
struct LineGroup {
  /// The shard of each of the launch's regions.
  Shards shards;
  LineLaunch launch;
};

struct GroupedStep {
  std::vector<LineGroup> groups;
  std::vector<Transfer> others;
};

/// Gathers the transfers that move parts of lines into launches that rewrite whole lines. Those
/// that share a line with a transfer between GPUs stay as they are: a link should carry only what
/// moves.
GroupedStep groupByLines(const std::vector<Transfer>& step, const GpuShards& shards,
                         Precision precision);

}  // namespace qsim

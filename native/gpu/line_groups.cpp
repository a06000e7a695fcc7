#include "gpu/line_groups.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "kernels/subsets.hpp"

namespace qsim {
namespace {

/// A region of whole lines: its shard and its fixed bits. In one step, two are equal or disjoint.
using Lines = std::pair<uint32_t, Address>;

/// The sets of transfers that are connected through the lines that they touch.
std::map<Lines, std::vector<Transfer>> connect(const std::vector<Transfer>& step, Address inLine) {
  std::map<Lines, Lines> parents;
  const auto rootOf = [&](uint32_t shard, Address fixed) {
    Lines root{shard, fixed & ~inLine};
    for (auto up = parents.find(root); up != parents.end(); up = parents.find(root)) {
      root = up->second;
    }
    return root;
  };
  for (const Transfer& transfer : step) {
    const Lines own = rootOf(transfer.shard, transfer.fixed);
    const Lines partner = rootOf(transfer.partner, transfer.partnerFixed);
    if (own != partner) parents[std::max(own, partner)] = std::min(own, partner);
  }
  std::map<Lines, std::vector<Transfer>> sets;
  for (const Transfer& transfer : step) {
    sets[rootOf(transfer.shard, transfer.fixed)].push_back(transfer);
  }
  return sets;
}

LineGroup merge(const std::vector<Transfer>& transfers, const GpuShards& shards,
                Precision precision, Address inLine) {
  LineGroup group{{}, {precision, transfers[0].free | inLine, {}, {}}};
  std::vector<uint32_t>& sources = group.launch.sources;
  std::map<Lines, size_t> starts;
  const auto entryOf = [&](uint32_t shard, Address fixed) {
    const auto [start, isNew] = starts.try_emplace({shard, fixed & ~inLine}, sources.size());
    if (isNew) {
      group.shards.push_back(shard);
      group.launch.regions.push_back({shards[shard].memory(), fixed & ~inLine});
      sources.resize(sources.size() + inLine + 1);
      std::iota(sources.begin() + start->second, sources.end(), start->second);
    }
    return start->second + (fixed & inLine);
  };
  for (const Transfer& transfer : transfers) {
    const size_t own = entryOf(transfer.shard, transfer.fixed);
    const size_t partner = entryOf(transfer.partner, transfer.partnerFixed);
    forEachSubset(transfer.free & inLine, [&](Address offset) {
      std::swap(sources[own + offset], sources[partner + offset]);
    });
  }
  return group;
}

}  // namespace

GroupedStep groupByLines(const std::vector<Transfer>& step, const GpuShards& shards,
                         Precision precision) {
  const Address inLine = kLineBytes / amplitudeBytes(precision) - 1;
  if (step.empty() || (step[0].free & inLine) == inLine) return {{}, step};
  GroupedStep grouped;
  for (const auto& [root, transfers] : connect(step, inLine)) {
    LineGroup group = merge(transfers, shards, precision, inLine);
    const int device = shards[root.first].device();
    const auto isHere = [&](uint32_t shard) { return shards[shard].device() == device; };
    if (group.shards.size() <= kMaxLineRegions && std::ranges::all_of(group.shards, isHere)) {
      grouped.groups.push_back(std::move(group));
    } else {
      grouped.others.insert(grouped.others.end(), transfers.begin(), transfers.end());
    }
  }
  return grouped;
}

}  // namespace qsim

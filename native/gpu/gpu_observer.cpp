#include "gpu/gpu_observer.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/sums.hpp"

namespace qsim {
namespace {

/// The bits that number a sum's threads: `chosen`, and the lowest others that fill the GPU.
Address threadBitsOf(Address free, Address chosen) {
  constexpr int kEnoughBits = 16;
  Address kept = chosen;
  for (; free && countBits(kept) < kEnoughBits; free &= free - 1) kept |= free & -free;
  return kept;
}

}  // namespace

/// Starts each shard on `count` parts in its scratch memory, then collects them shard by shard.
template <class Part, class Start, class Collect>
void GpuObserver::gather(const Shards& shards, size_t count, size_t extraBytes, Start start,
                         Collect collect) {
  const size_t bytes = count * sizeof(Part);
  for (uint32_t index : shards) {
    start(index, static_cast<Part*>(locate_(index).lane.scratch(bytes + extraBytes)));
  }
  if (count == 0) return;
  std::vector<Part> parts(count);
  for (uint32_t index : shards) {
    locate_(index).lane.fetch(parts.data(), locate_(index).lane.scratch(bytes), bytes);
    collect(parts);
  }
}

std::vector<double> GpuObserver::weigh(const Region& region, Address chosen, const Shards& shards) {
  const Address kept = threadBitsOf(region.free, chosen);
  std::vector<double> sums;
  gather<double>(
      shards, Region{kept}.size(), 0,
      [&](uint32_t index, double* parts) {
        runtime_.launch(WeighLaunch{shape_.precision, {locate_(index).memory, region}, kept, parts},
                        locate_(index).lane.select());
      },
      [&](const std::vector<double>& parts) { appendOutcomes(sums, parts.data(), kept, chosen); });
  return sums;
}

std::vector<double> GpuObserver::runPaulis(const PauliPass& pass,
                                           const std::vector<PauliTerm>& terms,
                                           const Shards& shards) {
  constexpr uint64_t kMaxBlocks = 1024;
  const uint32_t blocks = static_cast<uint32_t>(std::min(Region{pass.outer}.size(), kMaxBlocks));
  const size_t count = pass.destination ? 0 : blocks * terms.size();
  const size_t termBytes = terms.size() * sizeof(PauliTerm);
  std::vector<double> sums;
  gather<double>(
      shards, count, termBytes,
      [&](uint32_t index, double* parts) {
        const Stream stream = locate_(index).lane.select();
        PauliTerm* staged = reinterpret_cast<PauliTerm*>(parts + count);
        locate_(index).lane.upload(staged, terms.data(), termBytes);
        runtime_.launch(
            PauliLaunch{shape_.precision, locate_(index).memory, Address{index} << shape_.localBits,
                        pass, staged, static_cast<uint32_t>(terms.size()), blocks, parts},
            stream);
      },
      [&](const std::vector<double>& parts) { appendColumnSums(sums, parts, terms.size()); });
  return sums;
}

std::vector<Complex<double>> GpuObserver::overlap(const Observer& other, Address free,
                                                  const Shards& shards) {
  const auto* ket = dynamic_cast<const GpuObserver*>(&other);
  require(ket != nullptr, "two states on one back end");
  const Address kept = threadBitsOf(free, 0);
  std::vector<Complex<double>> sums;
  gather<Complex<double>>(
      shards, Region{kept}.size(), 0,
      [&](uint32_t index, Complex<double>* parts) {
        const auto [lane, memory] = locate_(index);
        require(ket->locate_(index).lane.device() == lane.device(), "matching shards on one GPU");
        runtime_.launch(
            OverlapLaunch{shape_.precision, memory, ket->locate_(index).memory, free, kept, parts},
            lane.select());
      },
      [&](const std::vector<Complex<double>>& parts) { sums.push_back(sumOf(parts)); });
  return sums;
}

std::vector<Complex<double>> GpuObserver::traceOut(const PartialTrace& trace,
                                                   const Shards& shards) {
  std::vector<Complex<double>> sum(size_t{trace.size()} * trace.size());
  gather<Complex<double>>(
      shards, trace.parts(), 0,
      [&](uint32_t index, Complex<double>* parts) {
        const auto [lane, memory] = locate_(index);
        runtime_.launch(TraceLaunch{shape_.precision, memory, trace, parts}, lane.select());
      },
      [&](const std::vector<Complex<double>>& parts) { addMatrices(sum, parts); });
  return sum;
}

/// All shards search at once, each with room for twice its even share. One that finds more
/// searches again with room for them all.
std::vector<Clock> GpuObserver::findClocks(const std::vector<ShardSearch>& searches) {
  std::vector<ClockLaunch> launches;
  for (const ShardSearch& part : searches) {
    const double share = part.search.horizon * std::min(1.0, 2.0 / searches.size());
    launches.push_back(startSearch(part, static_cast<uint64_t>(share + 8 * std::sqrt(share))));
  }
  std::vector<Clock> clocks;
  for (size_t i = 0; i < searches.size(); i++) {
    const GpuLane& lane = locate_(searches[i].shard).lane;
    uint64_t found = 0;
    lane.fetch(&found, launches[i].found, sizeof found);
    if (found == 0) continue;
    checkClockCount(found, searches[i].search.horizon);
    if (found > launches[i].capacity) launches[i] = startSearch(searches[i], found);
    clocks.resize(clocks.size() + found);
    lane.fetch(&clocks[clocks.size() - found], launches[i].clocks, found * sizeof(Clock));
  }
  return clocks;
}

ClockLaunch GpuObserver::startSearch(const ShardSearch& part, uint64_t capacity) {
  const auto [lane, amplitudes] = locate_(part.shard);
  // The counter takes the place of one clock, before the list.
  Clock* memory = static_cast<Clock*>(lane.scratch((capacity + 1) * sizeof(Clock)));
  const ClockLaunch launch{shape_.precision, amplitudes, part.search,
                           &memory->index,   memory + 1, capacity};
  const uint64_t none = 0;
  lane.upload(launch.found, &none, sizeof none);
  runtime_.launch(launch, lane.select());
  return launch;
}

}  // namespace qsim

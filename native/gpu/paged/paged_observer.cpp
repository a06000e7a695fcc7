#include "gpu/paged/paged_observer.hpp"

#include "kernels/sums.hpp"

namespace qsim {

PagedObserver::PagedObserver(PagedShards& shards, const StateShape& shape)
    : shards_(shards),
      inWindows_(
          [this](uint32_t shard) {
            return GpuObserver::Site{shards_.windowsOf(shard).lane(),
                                     loaded_.at(shard)->memory.get()};
          },
          shape) {}

template <class Ask>
void PagedObserver::visit(const Shards& shards, const Region& region, bool changes, Ask ask) const {
  shards_.flush();
  for (const Shards& turn : shards_.inTurns(shards)) {
    shards_.stop().throwIfRaised();
    loaded_.clear();
    for (uint32_t shard : turn) loaded_[shard] = &shards_.windowsOf(shard).load(shard, region);
    for (uint32_t shard : turn) {
      ask(shard);
      Windows& windows = shards_.windowsOf(shard);
      if (changes) {
        windows.store(*loaded_[shard], shard, region);
      } else {
        windows.release(*loaded_[shard]);
      }
    }
  }
}

template <class Ask>
auto PagedObserver::collect(const Shards& shards, const Region& region, bool changes,
                            Ask ask) const {
  std::map<uint32_t, decltype(ask(0))> parts;
  visit(shards, region, changes, [&](uint32_t shard) { parts[shard] = ask(shard); });
  decltype(ask(0)) all;
  for (const auto& [shard, part] : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

std::vector<double> PagedObserver::weigh(const Region& region, Address chosen,
                                         const Shards& shards) {
  return collect(shards, region, false,
                 [&](uint32_t shard) { return inWindows_.weigh(region, chosen, {shard}); });
}

std::vector<Clock> PagedObserver::findClocks(const std::vector<ShardSearch>& searches) {
  if (searches.empty()) return {};
  Shards shards;
  for (const ShardSearch& part : searches) shards.push_back(part.shard);
  return collect(shards, {searches[0].search.free}, false, [&](uint32_t shard) {
    return inWindows_.findClocks({*std::ranges::find(searches, shard, &ShardSearch::shard)});
  });
}

std::vector<double> PagedObserver::runPaulis(const PauliPass& pass,
                                             const std::vector<PauliTerm>& terms,
                                             const Shards& shards) {
  Address reached = pass.outer | pass.destination;
  for (Address mask : pass.basis) reached |= mask;
  return collect(shards, {reached}, pass.destination != 0,
                 [&](uint32_t shard) { return inWindows_.runPaulis(pass, terms, {shard}); });
}

std::vector<Complex<double>> PagedObserver::overlap(const Observer& other, Address free,
                                                    const Shards& shards) {
  const auto* ket = dynamic_cast<const PagedObserver*>(&other);
  require(ket != nullptr, "two states on one back end");
  return collect(shards, {free}, false, [&](uint32_t shard) {
    std::vector<Complex<double>> sum;
    const auto add = [&](uint32_t) {
      ket->shards_.windowsOf(shard).lane().synchronize();
      sum = inWindows_.overlap(ket->inWindows_, free, {shard});
    };
    if (ket == this) {
      add(shard);
    } else {
      ket->visit({shard}, {free}, false, add);
    }
    return sum;
  });
}

std::vector<Complex<double>> PagedObserver::traceOut(const PartialTrace& trace,
                                                     const Shards& shards) {
  std::vector<Complex<double>> sum(size_t{trace.size()} * trace.size());
  visit(shards, {trace.kept | trace.pieces | trace.summed}, false,
        [&](uint32_t shard) { addMatrices(sum, inWindows_.traceOut(trace, {shard})); });
  return sum;
}

}  // namespace qsim

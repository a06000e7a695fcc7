#include "gpu/paged/paged_shards.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

namespace qsim {
namespace {

/// So many kernels hide a trip, and still let a run stop within about a second.
constexpr size_t kMaxPutOff = 64;
constexpr size_t kMaxDataBytes = 32 << 20;
constexpr size_t kDataAlignment = 1024;

}  // namespace

PagedShards::PagedShards(const StateShape& shape, const Paging& paging, const Controls& controls)
    : shape_(shape),
      controls_(controls),
      devices_(paging.devices),
      links_(linkTable().connect(devices_)),
      pages_(shape, paging, controls) {
  for (int device : devices_)
    windows_.try_emplace(device, device, shape_, pages_, links_, controls_.log);
}

PagedShards::~PagedShards() {
  for (const auto& [device, windows] : windows_) windows.settle();
}

void PagedShards::putOff(Work work) {
  dataBytes_ += work.data.size();
  putOff_.push_back(std::move(work));
  if (putOff_.size() >= kMaxPutOff || dataBytes_ >= kMaxDataBytes) flush();
}

void PagedShards::flush() {
  const std::vector<Work> all = std::exchange(putOff_, {});
  dataBytes_ = 0;
  std::set<uint32_t> shards;
  std::vector<char> data;
  std::vector<size_t> starts;
  for (const Work& work : all) {
    shards.insert(work.shards.begin(), work.shards.end());
    starts.push_back(data.size());
    data.insert(data.end(), work.data.begin(), work.data.end());
    data.resize((data.size() + kDataAlignment - 1) / kDataAlignment * kDataAlignment);
  }
  // It goes ahead of the pages, behind which each small copy would have to wait.
  std::map<int, const char*> staged;
  for (uint32_t shard : shards) {
    if (!data.empty() && !staged.contains(deviceOf(shard)))
      staged[deviceOf(shard)] = static_cast<const char*>(windowsOf(shard).lane().stage(data));
  }
  for (const Shards& turn : inTurns({shards.begin(), shards.end()})) {
    for (uint32_t shard : turn) {
      controls_.stop.throwIfRaised();
      std::vector<size_t> own;
      for (size_t at = 0; at < all.size(); at++) {
        if (std::ranges::binary_search(all[at].shards, shard)) own.push_back(at);
      }
      const Work& first = all[own[0]];
      Region written = first.written;
      for (size_t at : own) written = written.hull(all[at].written);
      Windows& windows = windowsOf(shard);
      Window& window = windows.load(shard, first.live.value_or(written));
      const GpuLane& lane = windows.lane();
      lane.time(controls_.log, SpanLog::kPass, [&] {
        for (size_t at : own) {
          const char* bytes = all[at].data.empty() ? nullptr : staged[lane.device()] + starts[at];
          all[at].launch(shard, window.memory.get(), bytes, lane);
        }
      });
      windows.store(window, shard, written);
    }
  }
}

void PagedShards::synchronize() {
  flush();
  for (const auto& [device, windows] : windows_) windows.synchronize();
}

std::vector<Shards> PagedShards::inTurns(const Shards& shards) const {
  std::vector<Shards> turns;
  std::map<int, size_t> taken;
  for (uint32_t shard : shards) {
    const size_t turn = taken[deviceOf(shard)]++;
    if (turn == turns.size()) turns.emplace_back();
    turns[turn].push_back(shard);
  }
  return turns;
}

}  // namespace qsim

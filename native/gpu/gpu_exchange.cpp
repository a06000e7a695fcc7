#include "gpu/gpu_exchange.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "gpu/line_groups.hpp"
#include "kernels/subsets.hpp"

namespace qsim {
namespace {

/// What all the shards of one device may spend on buffers for transfers.
constexpr size_t kBufferBytes = 128 << 20;

/// Which shards' lanes wait for which others'.
class Waits {
 public:
  void add(uint32_t waiting, uint32_t awaited) {
    if (waiting != awaited) waitingFor_[awaited].insert(waiting);
  }

  /// All marks come first, so that no stream is held up by another's wait.
  template <class LaneOf>
  void queue(LaneOf laneOf) const {
    for (const auto& [awaited, waiting] : waitingFor_) laneOf(awaited).mark();
    for (const auto& [awaited, waiting] : waitingFor_) {
      for (uint32_t shard : waiting) laneOf(shard).waitFor(laneOf(awaited));
    }
  }

 private:
  std::map<uint32_t, std::set<uint32_t>> waitingFor_;
};

void meet(const GpuLane& a, const GpuLane& b) {
  a.mark();
  b.mark();
  a.waitFor(b);
  b.waitFor(a);
}

/// Each side sends the first `bytes` of its buffer, and receives in the next `bytes`.
struct Buffers {
  GpuLane* sides[2];
  char* memory[2];
  size_t bytes;

  void tradeByPeerCopies() const {
    meet(*sides[0], *sides[1]);
    for (int i : {0, 1}) {
      gpuRuntime().copyPeer(memory[i] + bytes, sides[i]->device(), memory[1 - i],
                            sides[1 - i]->device(), bytes, sides[i]->select());
    }
    meet(*sides[0], *sides[1]);
  }

  void tradeThrough(std::vector<char>& host) const {
    host.resize(std::max(host.size(), 2 * bytes));
    for (int i : {0, 1}) {
      gpuRuntime().download(&host[i * bytes], memory[i], bytes, sides[i]->select());
    }
    for (int i : {0, 1}) sides[i]->synchronize();
    for (int i : {0, 1}) {
      gpuRuntime().upload(memory[i] + bytes, &host[(1 - i) * bytes], bytes, sides[i]->select());
    }
    for (int i : {0, 1}) sides[i]->synchronize();
  }
};

}  // namespace

GpuExchange::GpuExchange(GpuShards& shards, Precision precision, Links links, SpanLog log)
    : shards_(shards), precision_(precision), links_(std::move(links)), log_(std::move(log)) {
  std::map<int, size_t> shardsOn;
  size_t most = 0;
  for (const GpuShard& shard : shards) most = std::max(most, ++shardsOn[shard.device()]);
  chunkBits_ = std::bit_width(kBufferBytes / most / 2 / amplitudeBytes(precision)) - 1;
  if (shardsOn.size() == 1) return;
  sides_.reserve(shards.end() - shards.begin());
  for (const GpuShard& shard : shards) sides_.push_back({GpuLane(shard.device(), true), {}});
}

GpuExchange::~GpuExchange() {
  for (const Side& side : sides_) ignoreFailure([&] { side.lane.synchronize(); });
}

void GpuExchange::run(const std::vector<Transfer>& step) {
  if (sides_.empty()) return runOnLanes(step);
  // A kernel may rewrite the whole of each line that it touches.
  const Address inLine = kLineBytes / amplitudeBytes(precision_) - 1;
  std::map<uint32_t, Region> touched;
  const auto touch = [&](uint32_t shard, const Region& region) {
    Region& known = touched.try_emplace(shard, region).first->second;
    known = known.hull(region).hull({inLine, region.fixed & ~inLine});
  };
  for (const Transfer& transfer : step) {
    touch(transfer.shard, {transfer.free, transfer.fixed});
    touch(transfer.partner, {transfer.free, transfer.partnerFixed});
  }
  for (const auto& [shard, region] : touched) {
    shards_[shard].mark();
    laneOf(shard).waitFor(shards_[shard]);
  }
  runOnLanes(step);
  for (const auto& [shard, region] : touched)
    sides_[shard - shards_.first()].steps.push_back({region, laneOf(shard).markOnce()});
}

void GpuExchange::finishIn(uint32_t shard, const Region& region) {
  if (sides_.empty()) return;
  std::deque<Step>& steps = sides_[shard - shards_.first()].steps;
  const auto last = std::find_if(steps.rbegin(), steps.rend(),
                                 [&](const Step& step) { return step.region.overlaps(region); });
  if (last == steps.rend()) return;
  shards_[shard].waitFor(last->end);
  steps.erase(steps.begin(), last.base());
}

void GpuExchange::finish() {
  for (uint32_t at = 0; at < sides_.size(); at++) finishIn(shards_.first() + at, {~Address{0}});
}

GpuLane& GpuExchange::laneOf(uint32_t shard) {
  return sides_.empty() ? shards_[shard] : sides_[shard - shards_.first()].lane;
}

void GpuExchange::runOnLanes(const std::vector<Transfer>& step) {
  if (step.empty()) return;
  const GroupedStep grouped = groupByLines(step, shards_, precision_);
  std::map<uint32_t, std::vector<Transfer>> direct;
  std::vector<Transfer> buffered;
  Waits before;
  Waits after;
  const auto visit = [&](uint32_t worker, uint32_t visited) {
    before.add(worker, visited);
    after.add(visited, worker);
  };
  for (const LineGroup& group : grouped.groups) {
    for (uint32_t shard : group.shards) visit(group.shards[0], shard);
  }
  for (const Transfer& transfer : grouped.others) {
    const bool isDirect = routeOf(transfer) == Route::kDirect;
    (isDirect ? direct[transfer.shard] : buffered).push_back(transfer);
    if (isDirect) visit(transfer.shard, transfer.partner);
  }

  const auto lanes = [this](uint32_t shard) -> GpuLane& { return laneOf(shard); };
  before.queue(lanes);
  laneOf(step[0].shard).time(log_, SpanLog::kTransfer, [&] {
    for (const LineGroup& group : grouped.groups) {
      gpuRuntime().launch(group.launch, laneOf(group.shards[0]).select());
    }
    for (const auto& [shard, transfers] : direct) swapDirectly(transfers);
    for (const Transfer& transfer : buffered) swapThroughBuffers(transfer);
    after.queue(lanes);
  });
}

Route GpuExchange::routeOf(const Transfer& transfer) const {
  const int own = shards_[transfer.shard].device();
  const int partner = shards_[transfer.partner].device();
  return own == partner ? Route::kDirect : links_.at(std::minmax(own, partner)).route;
}

/// The transfers are one shard's, and a launch serves many partners at once.
void GpuExchange::swapDirectly(std::span<const Transfer> transfers) {
  const GpuLane& lane = laneOf(transfers[0].shard);
  const bool crossesLink = std::ranges::any_of(transfers, [&](const Transfer& transfer) {
    return shards_[transfer.partner].device() != lane.device();
  });
  launchSwaps(transfers, {precision_, transfers[0].free, {}, crossesLink}, lane,
              [&](uint32_t shard) { return shards_[shard].memory(); });
}

/// Each side packs a chunk, receives the other's packed chunk, and unpacks that where its own was.
/// Only a shard's own lane touches it.
void GpuExchange::swapThroughBuffers(const Transfer& transfer) {
  const Pieces chunks(transfer.free, chunkBits_);
  const Region packed{Region{chunks.inner}.size() - 1, 0};
  const size_t bytes = packed.size() * amplitudeBytes(precision_);
  GpuLane* sides[2] = {&laneOf(transfer.shard), &laneOf(transfer.partner)};
  void* memory[2] = {shards_[transfer.shard].memory(), shards_[transfer.partner].memory()};
  const Address fixed[2] = {transfer.fixed, transfer.partnerFixed};
  Buffers buffers{{sides[0], sides[1]}, {}, bytes};
  for (int i : {0, 1}) buffers.memory[i] = static_cast<char*>(sides[i]->scratch(2 * bytes));
  const auto copy = [&](int side, const DeviceRegion& from, const DeviceRegion& to) {
    gpuRuntime().launch(MoveLaunch{Move::kCopy, precision_, from, to}, sides[side]->select());
  };

  forEachSubset(chunks.outer, [&](Address start) {
    const auto chunk = [&](int i) {
      return DeviceRegion{memory[i], {chunks.inner, fixed[i] | start}};
    };
    for (int i : {0, 1}) copy(i, chunk(i), {buffers.memory[i], packed});
    if (routeOf(transfer) == Route::kHost) {
      buffers.tradeThrough(hostBuffer_);
    } else {
      buffers.tradeByPeerCopies();
    }
    for (int i : {0, 1}) copy(i, {buffers.memory[i] + bytes, packed}, chunk(i));
  });
}

}  // namespace qsim

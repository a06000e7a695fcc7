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

/// Which shards' streams wait for which others'.
class Waits {
 public:
  void add(uint32_t waiting, uint32_t awaited) {
    if (waiting != awaited) waitingFor_[awaited].insert(waiting);
  }

  /// All marks come first, so that no stream is held up by another's wait.
  void queue(const GpuShards& shards) const {
    for (const auto& [awaited, waiting] : waitingFor_) shards[awaited].mark();
    for (const auto& [awaited, waiting] : waitingFor_) {
      for (uint32_t shard : waiting) shards[shard].waitFor(shards[awaited]);
    }
  }

 private:
  std::map<uint32_t, std::set<uint32_t>> waitingFor_;
};

void meet(const GpuShard& a, const GpuShard& b) {
  a.mark();
  b.mark();
  a.waitFor(b);
  b.waitFor(a);
}

/// Each side sends the first `bytes` of its buffer, and receives in the next `bytes`.
struct Buffers {
  GpuShard* sides[2];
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

GpuExchange::GpuExchange(GpuShards& shards, Precision precision, Links links)
    : shards_(shards), precision_(precision), links_(std::move(links)) {
  std::map<int, size_t> shardsOn;
  size_t most = 0;
  for (const GpuShard& shard : shards) most = std::max(most, ++shardsOn[shard.device()]);
  chunkBits_ = std::bit_width(kBufferBytes / most / 2 / amplitudeBytes(precision)) - 1;
}

GpuExchange::~GpuExchange() {
  if (hostBuffer_.empty()) return;
  for (const GpuShard& shard : shards_) ignoreFailure([&] { shard.synchronize(); });
}

void GpuExchange::run(const std::vector<Transfer>& step) {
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

  before.queue(shards_);
  for (const LineGroup& group : grouped.groups) {
    gpuRuntime().launch(group.launch, shards_[group.shards[0]].select());
  }
  for (const auto& [shard, transfers] : direct) swapDirectly(transfers);
  for (const Transfer& transfer : buffered) swapThroughBuffers(transfer);
  after.queue(shards_);
}

Route GpuExchange::routeOf(const Transfer& transfer) const {
  const int own = shards_[transfer.shard].device();
  const int partner = shards_[transfer.partner].device();
  return own == partner ? Route::kDirect : links_.at(std::minmax(own, partner)).route;
}

/// The transfers are one shard's, and a launch serves many partners at once.
void GpuExchange::swapDirectly(std::span<const Transfer> transfers) {
  const GpuShard& own = shards_[transfers[0].shard];
  SwapLaunch launch{precision_, transfers[0].free, {}};
  for (const Transfer& transfer : transfers) {
    launch.pairs.push_back({Place{own.memory(), transfer.fixed},
                            Place{shards_[transfer.partner].memory(), transfer.partnerFixed}});
    if (launch.pairs.size() < kMaxSwapPairs && &transfer != &transfers.back()) continue;
    gpuRuntime().launch(launch, own.select());
    launch.pairs.clear();
  }
}

/// Each side packs a chunk, receives the other's packed chunk, and unpacks that where its own was.
/// Only a shard's own stream touches it.
void GpuExchange::swapThroughBuffers(const Transfer& transfer) {
  const Pieces chunks(transfer.free, chunkBits_);
  const Region packed{Region{chunks.inner}.size() - 1, 0};
  const size_t bytes = packed.size() * amplitudeBytes(precision_);
  GpuShard* sides[2] = {&shards_[transfer.shard], &shards_[transfer.partner]};
  const Address fixed[2] = {transfer.fixed, transfer.partnerFixed};
  Buffers buffers{{sides[0], sides[1]}, {}, bytes};
  for (int i : {0, 1}) buffers.memory[i] = static_cast<char*>(sides[i]->scratch(2 * bytes));
  const auto copy = [&](int side, const DeviceRegion& from, const DeviceRegion& to) {
    gpuRuntime().launch(MoveLaunch{Move::kCopy, precision_, from, to}, sides[side]->select());
  };

  forEachSubset(chunks.outer, [&](Address start) {
    const auto chunk = [&](int i) {
      return DeviceRegion{sides[i]->memory(), {chunks.inner, fixed[i] | start}};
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

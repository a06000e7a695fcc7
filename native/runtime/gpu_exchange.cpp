#include "runtime/gpu_exchange.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "kernels/cpu/region_kernels.hpp"

namespace qsim {
namespace {

/// What all the shards of one device may spend on buffers for transfers.
constexpr size_t kBufferBytes = 128 << 20;

void meet(const GpuShard& a, const GpuShard& b) {
  a.mark();
  b.mark();
  a.waitFor(b);
  b.waitFor(a);
}

}  // namespace

GpuExchange::GpuExchange(std::vector<GpuShard>& shards, const StateShape& shape)
    : shards_(shards), shape_(shape) {
  GpuRuntime& runtime = gpuRuntime();
  std::map<int, size_t> shardsOn;
  size_t most = 0;
  for (const GpuShard& shard : shards) most = std::max(most, ++shardsOn[shard.device()]);
  chunkBits_ = std::bit_width(kBufferBytes / most / 2 / amplitudeBytes(shape.precision)) - 1;
  for (const auto& [device, count] : shardsOn) {
    runtime.setDevice(device);
    for (const auto& [peer, peerCount] : shardsOn) {
      if (peer == device ||
          (runtime.canAccessPeer(device, peer) && runtime.enablePeerAccess(peer))) {
        links_.emplace(device, peer);
      }
    }
  }
}

void GpuExchange::run(const std::vector<Transfer>& step) {
  std::set<uint32_t> involved;
  for (const Transfer& transfer : step) involved.insert({transfer.shard, transfer.partner});

  // All marks come before any launch, so that the transfers of a step do not wait for one another.
  for (uint32_t shard : involved) shards_[shard].mark();
  for (const Transfer& transfer : step) shards_[transfer.shard].waitFor(shards_[transfer.partner]);
  for (const Transfer& transfer : step) {
    if (isDirect(transfer)) {
      swapDirectly(transfer);
    } else {
      swapThroughBuffers(transfer);
    }
  }
  for (uint32_t shard : involved) shards_[shard].mark();
  for (const Transfer& transfer : step) shards_[transfer.partner].waitFor(shards_[transfer.shard]);
}

bool GpuExchange::isDirect(const Transfer& transfer) const {
  return links_.contains({shards_[transfer.shard].device(), shards_[transfer.partner].device()});
}

void GpuExchange::swapDirectly(const Transfer& transfer) {
  const GpuShard& own = shards_[transfer.shard];
  gpuRuntime().launch(
      MoveLaunch{Move::kSwap,
                 shape_.precision,
                 {own.memory(), {transfer.free, transfer.fixed}},
                 {shards_[transfer.partner].memory(), {transfer.free, transfer.partnerFixed}}},
      own.select());
}

/// Each side packs a chunk, fetches the other's packed chunk, and unpacks that where its own was.
void GpuExchange::swapThroughBuffers(const Transfer& transfer) {
  GpuRuntime& runtime = gpuRuntime();
  const cpu::Pieces chunks(transfer.free, chunkBits_);
  const Region packed{Region{chunks.inner}.size() - 1, 0};
  const size_t bytes = packed.size() * amplitudeBytes(shape_.precision);
  GpuShard* sides[2] = {&shards_[transfer.shard], &shards_[transfer.partner]};
  const Address fixed[2] = {transfer.fixed, transfer.partnerFixed};
  char* buffers[2];
  for (int i : {0, 1}) buffers[i] = static_cast<char*>(sides[i]->scratch(2 * bytes));

  cpu::forEachSubset(chunks.outer, [&](Address start) {
    const auto chunk = [&](int i) {
      return DeviceRegion{sides[i]->memory(), {chunks.inner, fixed[i] | start}};
    };
    for (int i : {0, 1}) {
      runtime.launch(MoveLaunch{Move::kCopy, shape_.precision, chunk(i), {buffers[i], packed}},
                     sides[i]->select());
    }
    meet(*sides[0], *sides[1]);
    for (int i : {0, 1}) {
      const Stream stream = sides[i]->select();
      char* received = buffers[i] + bytes;
      runtime.copyPeer(received, sides[i]->device(), buffers[1 - i], sides[1 - i]->device(), bytes,
                       stream);
      runtime.launch(MoveLaunch{Move::kCopy, shape_.precision, {received, packed}, chunk(i)},
                     stream);
    }
    meet(*sides[0], *sides[1]);
  });
}

}  // namespace qsim

#include "gpu/gpu_port.hpp"

#include <cstring>

#include "gpu/machine/gpu_links.hpp"

namespace qsim {
namespace {

constexpr size_t kStampBytes = 4096;

struct Offer {
  uint32_t shard;
  MemoryHandle handle;
};

}  // namespace

GpuPort::~GpuPort() {
  for (const GpuShard& shard : shards_) ignoreFailure([&] { shard.synchronize(); });
  finishAll();
}

std::unique_ptr<Port::Mark> GpuPort::mark() {
  auto events = std::make_unique<Events>();
  for (const GpuShard& shard : shards_) events->list.push_back(shard.markOnce());
  return events;
}

void GpuPort::pack(int slot, uint32_t shard, const Region& region) {
  packAt(slot, 0, {shards_[shard].memory(), region});
}

void GpuPort::unpack(int slot, uint32_t shard, const Region& region) {
  unpackAt(slot, 0, {shards_[shard].memory(), region});
}

std::string GpuPort::offerShards(uint64_t stamp) {
  std::string offers;
  for (uint32_t index = shape_.firstOwn; shape_.owns(index); index++) {
    const GpuShard& shard = shards_[index];
    shard.upload(shard.memory(), testPattern(kStampBytes, stamp + index).data(), kStampBytes);
    shard.synchronize();
    const std::optional<MemoryHandle> handle = runtime_.exportMemory(shard.memory());
    if (!handle) return "";
    const Offer offer{index, *handle};
    offers.append(reinterpret_cast<const char*>(&offer), sizeof offer);
  }
  return offers;
}

/// A kernel reads the stamp, as one will read the amplitudes.
bool GpuPort::mapShards(const std::string& offers, uint64_t stamp) {
  GpuShard& own = shards_[shape_.firstOwn];
  const Region stamped{kStampBytes / amplitudeBytes(shape_.precision) - 1};
  void* copy = own.scratch(kStampBytes);
  std::vector<uint64_t> found(kStampBytes / sizeof(uint64_t));
  for (size_t at = 0; at < offers.size(); at += sizeof(Offer)) {
    Offer offer;
    std::memcpy(&offer, &offers[at], sizeof offer);
    const Stream stream = own.select();
    void* memory = runtime_.mapMemory(offer.handle);
    if (!memory) return false;
    mapped_[offer.shard] = {own.device(), memory};
    runtime_.launch(MoveLaunch{Move::kCopy, shape_.precision, {memory, stamped}, {copy, stamped}},
                    stream);
    own.fetch(found.data(), copy, kStampBytes);
    if (found != testPattern(kStampBytes, stamp + offer.shard)) return false;
  }
  return !offers.empty();
}

void GpuPort::swapInPlace(int slot, const Transfer& transfer) {
  const GpuShard& own = shards_[transfer.shard];
  SwapLaunch launch{shape_.precision, transfer.free, {}, true};
  launch.pairs.push_back({Place{own.memory(), transfer.fixed},
                          Place{mapped_.at(transfer.partner).get(), transfer.partnerFixed}});
  runtime_.launch(launch, laneOf(slot).select());
}

}  // namespace qsim

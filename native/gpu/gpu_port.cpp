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
  for (const GpuShard& slot : slots_) ignoreFailure([&] { slot.synchronize(); });
}

void GpuPort::reserve(int chunkBits, bool onDevice) {
  const int device = shards_[shape_.firstOwn].device();
  chunkBytes_ = amplitudeBytes(shape_.precision) << chunkBits;
  for (int slot = 0; slot < kSlots; slot++) {
    slots_.emplace_back(device, 2 * chunkBytes_);
    if (!onDevice) pinned_.emplace_back(device, runtime_.allocatePinned(2 * chunkBytes_));
  }
}

Port::Buffers GpuPort::buffers(int slot) {
  char* memory = static_cast<char*>(pinned_.empty() ? slots_[slot].memory() : pinned_[slot].get());
  return {memory, memory + chunkBytes_};
}

void GpuPort::pack(int slot, uint32_t shard, const Region& region) {
  const DeviceRegion packed{slots_[slot].memory(), {region.size() - 1}};
  const Stream stream = slots_[slot].select();
  runtime_.launch(
      MoveLaunch{Move::kCopy, shape_.precision, {shards_[shard].memory(), region}, packed}, stream);
  if (pinned_.empty()) return;
  runtime_.download(pinned_[slot].get(), packed.memory,
                    region.size() * amplitudeBytes(shape_.precision), stream);
}

void GpuPort::unpack(int slot, uint32_t shard, const Region& region) {
  const DeviceRegion packed{static_cast<char*>(slots_[slot].memory()) + chunkBytes_,
                            {region.size() - 1}};
  const Stream stream = slots_[slot].select();
  if (!pinned_.empty()) {
    runtime_.upload(packed.memory, buffers(slot).incoming,
                    region.size() * amplitudeBytes(shape_.precision), stream);
  }
  runtime_.launch(
      MoveLaunch{Move::kCopy, shape_.precision, packed, {shards_[shard].memory(), region}}, stream);
}

void GpuPort::finish(int slot) {
  slots_[slot].synchronize();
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

void GpuPort::swapInPlace(const Transfer& transfer) {
  const GpuShard& own = shards_[transfer.shard];
  SwapLaunch launch{shape_.precision, transfer.free, {}};
  launch.pairs.push_back({Place{own.memory(), transfer.fixed},
                          Place{mapped_.at(transfer.partner).get(), transfer.partnerFixed}});
  runtime_.launch(launch, own.select());
}

}  // namespace qsim

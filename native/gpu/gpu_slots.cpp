#include "gpu/gpu_slots.hpp"

#include <algorithm>

#include "kernels/subsets.hpp"

namespace qsim {

GpuSlots::GpuSlots(int device, Precision precision) : precision_(precision) {
  for (int slot = 0; slot < kSlots; slot++) lanes_.emplace_back(device, true);
}

GpuSlots::~GpuSlots() {
  finishAll();
}

void GpuSlots::finishAll() const {
  for (const GpuLane& lane : lanes_) ignoreFailure([&] { lane.synchronize(); });
}

void GpuSlots::reserve(int chunkBits, bool onDevice) {
  chunkBytes_ = amplitudeBytes(precision_) << chunkBits;
  for (const GpuLane& lane : lanes_) packed_.push_back(lane.allocate(slotBytes()));
  if (!onDevice) own_.emplace(pin(std::make_unique<SharedMemory>(kSlots * slotBytes())));
}

GpuSlots::HostBuffers GpuSlots::pin(std::unique_ptr<SharedMemory> memory) const {
  char* const data = memory->data();
  lanes_[0].select();
  runtime_.pin(data, kSlots * slotBytes());
  return {std::move(memory), {lanes_[0].device(), data}};
}

bool GpuSlots::mapBuffers(int rank, const std::string& offer) {
  if (others_.contains(rank)) return true;
  auto memory = own_ ? SharedMemory::map(offer, kSlots * slotBytes()) : nullptr;
  return memory && others_.emplace(rank, pin(std::move(memory))).second;
}

void GpuSlots::borrow(int slot, int rank, int theirSlot) {
  borrowed_[slot] = others_.at(rank).memory->data() + theirSlot * slotBytes();
}

Port::Buffers GpuSlots::buffers(int slot) {
  char* memory =
      own_ ? own_->memory->data() + slot * slotBytes() : static_cast<char*>(packed_[slot].get());
  return {memory, borrowed_[slot] ? borrowed_[slot] : memory + chunkBytes_};
}

void GpuSlots::finish(int slot) {
  borrowed_[slot] = nullptr;
  lanes_[slot].synchronize();
}

void GpuSlots::follow(int slot, const Mark& mark) {
  for (const OwnedEvent& event : static_cast<const Events&>(mark).list) lanes_[slot].waitFor(event);
}

void GpuSlots::packAt(int slot, size_t offset, const DeviceRegion& from) {
  const DeviceRegion packed{static_cast<char*>(packed_[slot].get()) + offset,
                            {from.region.size() - 1}};
  const Stream stream = lanes_[slot].select();
  char* const host = own_ ? own_->memory->data() + slot * slotBytes() + offset : nullptr;
  if (host && copyByRows(false, from, host, stream)) return;
  runtime_.launch(MoveLaunch{Move::kCopy, precision_, from, packed}, stream);
  if (host)
    runtime_.download(host, packed.memory, from.region.size() * amplitudeBytes(precision_), stream);
}

void GpuSlots::unpackAt(int slot, size_t offset, const DeviceRegion& to) {
  const DeviceRegion packed{static_cast<char*>(packed_[slot].get()) + chunkBytes_ + offset,
                            {to.region.size() - 1}};
  const Stream stream = lanes_[slot].select();
  char* const host = own_ ? static_cast<char*>(buffers(slot).incoming) + offset : nullptr;
  if (host && copyByRows(true, to, host, stream)) return;
  if (host)
    runtime_.upload(packed.memory, host, to.region.size() * amplitudeBytes(precision_), stream);
  runtime_.launch(MoveLaunch{Move::kCopy, precision_, packed, to}, stream);
}

/// The copy engines need no kernel, which would wait for the passes of other ranks on the GPU. A
/// row is the leading run of free bits, and the two longest of the others number the rows and
/// layers of one copy. False if the rows would be too narrow, or the copies too many.
bool GpuSlots::copyByRows(bool uploads, const DeviceRegion& device, char* host, Stream stream) {
  constexpr size_t kNarrowestRow = 512;
  constexpr int kMostCopyBits = 4;
  const size_t bytes = amplitudeBytes(precision_);
  const Address free = device.region.free;
  const Address row = leadingRun(free);
  const Address pitchable = (free ^ row) & RowCopy::kMaxPitch / bytes;
  const Address longest = longestRun(pitchable);
  const Address next = longestRun(pitchable ^ longest);
  const Address rows = next == 0 ? longest : std::min(longest, next);
  const Address layers = rows ^ longest ^ next;
  const Address others = free ^ row ^ rows ^ layers;
  const size_t width = (row + 1) * bytes;
  if (width < kNarrowestRow || countBits(others) > kMostCopyBits) return false;

  const auto packed = [&](Address address) {
    Address place = 0;
    for (; address != 0; address &= address - 1)
      place |= Region{free & ((address & -address) - 1)}.size();
    return place;
  };
  const size_t rowCount = Region{rows}.size();
  const auto sideOf = [&](char* memory, Address first, Address rowStep, Address layerStep) {
    const size_t rowPitch = std::max(rowStep * bytes, width);
    return RowCopy::Side{memory + first * bytes, rowPitch,
                         std::max(layerStep * bytes, rowPitch * rowCount)};
  };
  forEachSubset(others, [&](Address first) {
    runtime_.copyRows({uploads,
                       sideOf(static_cast<char*>(device.memory), device.region.fixed | first,
                              rows & -rows, layers & -layers),
                       sideOf(host, packed(first), packed(rows & -rows), packed(layers & -layers)),
                       width, rowCount, Region{layers}.size()},
                      stream);
  });
  return true;
}

}  // namespace qsim

#include "gpu/gpu_slots.hpp"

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
  for (const GpuLane& lane : lanes_) {
    packed_.push_back(lane.allocate(2 * chunkBytes_));
    if (!onDevice) pinned_.emplace_back(lane.device(), runtime_.allocatePinned(2 * chunkBytes_));
  }
}

Port::Buffers GpuSlots::buffers(int slot) {
  char* memory = static_cast<char*>(pinned_.empty() ? packed_[slot].get() : pinned_[slot].get());
  return {memory, memory + chunkBytes_};
}

void GpuSlots::follow(int slot, const Mark& mark) {
  for (const OwnedEvent& event : static_cast<const Events&>(mark).list) lanes_[slot].waitFor(event);
}

void GpuSlots::packAt(int slot, size_t offset, const DeviceRegion& from) {
  const DeviceRegion packed{static_cast<char*>(packed_[slot].get()) + offset,
                            {from.region.size() - 1}};
  const Stream stream = lanes_[slot].select();
  runtime_.launch(MoveLaunch{Move::kCopy, precision_, from, packed}, stream);
  if (pinned_.empty()) return;
  runtime_.download(static_cast<char*>(pinned_[slot].get()) + offset, packed.memory,
                    from.region.size() * amplitudeBytes(precision_), stream);
}

void GpuSlots::unpackAt(int slot, size_t offset, const DeviceRegion& to) {
  const DeviceRegion packed{static_cast<char*>(packed_[slot].get()) + chunkBytes_ + offset,
                            {to.region.size() - 1}};
  const Stream stream = lanes_[slot].select();
  if (!pinned_.empty()) {
    runtime_.upload(packed.memory, static_cast<char*>(buffers(slot).incoming) + offset,
                    to.region.size() * amplitudeBytes(precision_), stream);
  }
  runtime_.launch(MoveLaunch{Move::kCopy, precision_, packed, to}, stream);
}

}  // namespace qsim

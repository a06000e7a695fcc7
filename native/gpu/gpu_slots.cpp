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
  runtime_.launch(MoveLaunch{Move::kCopy, precision_, from, packed}, stream);
  if (!own_) return;
  runtime_.download(own_->memory->data() + slot * slotBytes() + offset, packed.memory,
                    from.region.size() * amplitudeBytes(precision_), stream);
}

void GpuSlots::unpackAt(int slot, size_t offset, const DeviceRegion& to) {
  const DeviceRegion packed{static_cast<char*>(packed_[slot].get()) + chunkBytes_ + offset,
                            {to.region.size() - 1}};
  const Stream stream = lanes_[slot].select();
  if (own_) {
    runtime_.upload(packed.memory, static_cast<char*>(buffers(slot).incoming) + offset,
                    to.region.size() * amplitudeBytes(precision_), stream);
  }
  runtime_.launch(MoveLaunch{Move::kCopy, precision_, packed, to}, stream);
}

}  // namespace qsim

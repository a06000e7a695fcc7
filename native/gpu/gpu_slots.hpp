#pragma once

#include "backend/backend.hpp"
#include "gpu/gpu_lane.hpp"

namespace qsim {

/// The part of a port that every GPU back end has: a lane and two chunks of memory for each slot.
class GpuSlots : public Port {
 public:
  ~GpuSlots() override;

  void reserve(int chunkBits, bool onDevice) override;
  Buffers buffers(int slot) override;
  void follow(int slot, const Mark& mark) override;
  void finish(int slot) override { lanes_[slot].synchronize(); }

 protected:
  struct Events : Mark {
    std::vector<OwnedEvent> list;
  };

  GpuSlots(int device, Precision precision);

  const GpuLane& laneOf(int slot) const { return lanes_[slot]; }
  /// Starts to copy a region to the slot's outgoing buffer, from `offset` bytes on.
  void packAt(int slot, size_t offset, const DeviceRegion& from);
  void unpackAt(int slot, size_t offset, const DeviceRegion& to);
  /// For a destructor, before the memory that the slots reach into is let go.
  void finishAll() const;

  const Precision precision_;

 private:
  GpuRuntime& runtime_ = gpuRuntime();
  std::vector<GpuLane> lanes_;
  size_t chunkBytes_ = 0;
  /// For each slot, room for an outgoing chunk and then an incoming one.
  std::vector<DeviceMemory> packed_;
  /// The same on the host, unless messages stay on the device.
  std::vector<PinnedMemory> pinned_;
};

}  // namespace qsim

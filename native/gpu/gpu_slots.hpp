#pragma once

#include <map>

#include "backend/backend.hpp"
#include "backend/shared_memory.hpp"
#include "gpu/gpu_lane.hpp"

namespace qsim {

/// The part of a port that every GPU back end has: a lane and two chunks of memory for each slot.
class GpuSlots : public Port {
 public:
  ~GpuSlots() override;

  void reserve(int chunkBits, bool onDevice) override;
  Buffers buffers(int slot) override;
  void follow(int slot, const Mark& mark) override;
  void finish(int slot) override;
  std::string offerBuffers() override { return own_ ? own_->memory->offer() : ""; }
  bool mapBuffers(int rank, const std::string& offer) override;
  void borrow(int slot, int rank, int theirSlot) override;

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
  /// The buffers of all the slots of one rank.
  struct HostBuffers {
    std::unique_ptr<SharedMemory> memory;
    PinnedPages pinned;
  };

  bool copyByRows(bool uploads, const DeviceRegion& region, char* host, Stream stream);
  size_t slotBytes() const { return 2 * chunkBytes_; }
  HostBuffers pin(std::unique_ptr<SharedMemory> memory) const;

  GpuRuntime& runtime_ = gpuRuntime();
  std::vector<GpuLane> lanes_;
  size_t chunkBytes_ = 0;
  /// For each slot, room for an outgoing chunk and then an incoming one.
  std::vector<DeviceMemory> packed_;
  /// The same on the host, unless messages stay on the device.
  std::optional<HostBuffers> own_;
  std::map<int, HostBuffers> others_;
  /// The other rank's buffer that each slot is unpacking, if any.
  char* borrowed_[kSlots] = {};
};

}  // namespace qsim

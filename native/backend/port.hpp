#pragma once

#include <memory>
#include <string>

#include "kernels/common.hpp"

namespace qsim {

/// Trades the amplitudes of two regions that differ only in their fixed bits, or their shards.
struct Transfer {
  /// The shard whose device does the work.
  uint32_t shard;
  uint32_t partner;
  Address free;
  Address fixed;
  Address partnerFixed;
};

/// How a back end's amplitudes reach another process: packed into messages, or in place. After
/// `reserve`, only `mark` is called on the back end's own thread, and the rest on one other.
class Port {
 public:
  /// Some chunks travel while others are packed and unpacked.
  static constexpr int kSlots = 6;

  struct Buffers {
    const void* outgoing;
    void* incoming;
  };

  /// A point in the back end's order of work.
  struct Mark {
    virtual ~Mark() = default;
  };

  virtual ~Port() = default;

  /// Whether the back end may work on one region while the port works on another.
  virtual bool worksBesidePasses() const { return true; }
  /// Allocates the slots, for chunks of at most 2^`chunkBits` amplitudes. `onDevice` allows buffers
  /// in a GPU's memory.
  virtual void reserve(int chunkBits, bool onDevice) = 0;
  virtual Buffers buffers(int slot) = 0;
  /// The work that the back end has been given so far. Null if that is done.
  virtual std::unique_ptr<Mark> mark() { return nullptr; }
  /// Holds a slot's later work until the back end has reached the mark.
  virtual void follow(int /*slot*/, const Mark&) {}
  /// Starts to copy a region to the slot's outgoing buffer.
  virtual void pack(int slot, uint32_t shard, const Region& region) = 0;
  /// Starts to copy the slot's incoming buffer to a region.
  virtual void unpack(int slot, uint32_t shard, const Region& region) = 0;
  /// Waits for what has been started in a slot.
  virtual void finish(int slot) = 0;

  /// What lets another process of this host read the outgoing buffers itself. Empty if none can.
  virtual std::string offerBuffers() { return ""; }
  /// False if those of that rank cannot be read from here.
  virtual bool mapBuffers(int /*rank*/, const std::string& /*offer*/) { return false; }
  /// Has the slot's next `unpack` read an outgoing buffer of that rank, in place of its incoming
  /// one.
  virtual void borrow(int /*slot*/, int /*rank*/, int /*theirSlot*/) {}

  /// Stamps the shards, whose contents are lost, and returns what lets another process of this host
  /// map them. Empty if none can.
  virtual std::string offerShards(uint64_t /*stamp*/) { return ""; }
  /// Maps another process's shards. False unless each then shows the stamp that it should.
  virtual bool mapShards(const std::string& /*offer*/, uint64_t /*stamp*/) { return false; }
  /// Starts a transfer with a mapped partner. It needs no buffers.
  virtual void swapInPlace(int /*slot*/, const Transfer&) {}
};

}  // namespace qsim

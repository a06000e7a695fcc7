// What a back end does for one state. Arguments have been checked against the state's bounds, and
// all calls come from one thread. A call may return before its work is done, but keeps its order.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/observer.hpp"
#include "backend/port.hpp"
#include "backend/span_log.hpp"
#include "backend/stop_flag.hpp"
#include "kernels/tile_program.hpp"
#include "kernels/wide_gate.hpp"

namespace qsim {

struct StateShape {
  Precision precision;
  int localBits;
  uint32_t shardCount;
  /// The shards that this process holds: all of them, unless ranks share the state.
  uint32_t firstOwn;
  uint32_t ownCount;

  bool operator==(const StateShape&) const = default;
  bool owns(uint32_t shard) const { return shard - firstOwn < ownCount; }
  size_t shardBytes() const { return amplitudeBytes(precision) << localBits; }
};

/// What a back end is given besides its shape.
struct Controls {
  int threads;
  /// Once it is raised, calls may throw with their work half done.
  StopFlag stop;
  SpanLog log;
};

struct Range {
  uint32_t shard;
  Address start;
  uint64_t count;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// The GPU that holds each shard, as the driver reports it, or -1 for the host.
  virtual std::vector<int> locateShards() = 0;
  virtual void runPass(const TileProgram& program, const Shards& shards) = 0;
  /// `matrix` is in the state's precision, column by column.
  virtual void applyWideGate(const WideGate& gate, std::span<const char> matrix,
                             const Shards& shards) = 0;
  /// One step of an exchange. Its transfers have the same free bits, touch no amplitude twice, and
  /// may run at once. They follow all earlier work, but a later pass waits only for those that
  /// touch its own slice. Memory at which one of the address bits `asleep` is 1 holds nothing.
  virtual void transfer(const std::vector<Transfer>& step, Address asleep) = 0;
  virtual void clear(const Region& region, const Shards& shards) = 0;
  /// Copies the amplitudes at the addresses `free` to a numbered slot, or back from it.
  /// A buffer is kept for its next use. If there is no room for it, the state is unharmed.
  virtual void copyOut(uint32_t slot, Address free, const Shards& shards) = 0;
  virtual void copyBack(uint32_t slot, Address free, const Shards& shards) = 0;
  virtual void dropCopies() = 0;
  virtual void write(const Range& range, const char* from) = 0;
  /// Fills `to` with the ranges, one after another, before it returns.
  virtual void read(const std::vector<Range>& ranges, char* to) = 0;
  virtual Observer& observer() = 0;
  /// It must not outlive the back end.
  virtual std::unique_ptr<Port> openPort() = 0;
  virtual void synchronize() = 0;
};

}  // namespace qsim

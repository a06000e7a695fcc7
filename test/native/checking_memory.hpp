// The memory of the pretend GPUs, and the record of who has touched it.
//
// Work runs as soon as it is queued, so order is checked and not suffered. Each stream has a vector
// clock: the latest work of every stream that its own next work is sure to follow. Two accesses
// conflict if they share a byte, one writes, and neither's clock covers the other.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <vector>

#include "kernels/common.hpp"

namespace qsim::checking {

/// A use of the runtime that would be a fault or a race on real GPUs.
struct Violation : std::logic_error {
  using logic_error::logic_error;
};

inline void expect(bool condition, const char* violation) {
  if (!condition) throw Violation(violation);
}

/// For each stream's number, a count of its work.
using VectorClock = std::map<uint64_t, uint64_t>;

void join(VectorClock& clock, const VectorClock& other);

struct StreamState {
  uint64_t number;
  int device;
  VectorClock clock;
};

enum class Use { kRead, kWrite };

/// What another process needs to map an allocation.
struct Exported {
  int process;
  int file;
  int device;
  size_t bytes;
};

/// Unmaps `bytes` of memory, and closes the file through which processes share it, if there is one.
struct Release {
  int file = -1;
  size_t bytes = 0;
  void operator()(char* memory) const;
};

class Memory {
 public:
  /// New memory holds NaNs, so that reading what nothing wrote shows in the result.
  void* allocate(int device, size_t bytes);
  /// As in CUDA, this waits for the memory's own device and for no other.
  void free(void* memory);

  /// Records the copies to and from the caller's own pages too, until they are freed.
  void pin(void* memory, size_t bytes);
  bool isPinned(const void* memory) const;

  /// Moves an allocation's pages into a file. Accesses by other processes are not checked.
  Exported share(void* memory);
  void* map(int device, const Exported& exported);

  int deviceOf(const void* memory) { return find(memory).device; }
  size_t bytesOn(int device) const;
  size_t allocations() const { return allocations_.size(); }

  /// Records an access by the stream's latest work. The region's bits count bytes from `first`.
  void touch(const StreamState& stream, const void* first, Region bytes, Use use);
  void touch(const StreamState& stream, const void* first, size_t bytes, Use use);
  /// The host has waited for the stream, so all later work follows what the stream did.
  void finish(const StreamState& stream);

 private:
  struct Access {
    Region bytes;
    Use use;
    int device;
    uint64_t stream;
    uint64_t time;

    bool precedes(const VectorClock& clock) const;
  };

  struct Allocation {
    std::unique_ptr<char[], Release> memory;
    size_t bytes;
    int device;
    std::vector<Access> accesses;
  };

  Allocation& find(const void* memory);
  void forgetFinished(Allocation& allocation) const;
  void record(Allocation& allocation, const StreamState& stream, Region bytes, Use use);

  std::map<const char*, Allocation> allocations_;
  VectorClock finished_;
};

}  // namespace qsim::checking

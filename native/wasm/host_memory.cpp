// The module's memory has no pages to map. States have a region of it to themselves, since in the
// heap the room of a large one would be cut up by small things as soon as it was freed.
#include "cpu/host_memory.hpp"

#include <emscripten/heap.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <string>

#include "wasm/host_memory.hpp"

namespace qsim {
namespace {

constexpr size_t kCacheLineBytes = 64;
/// Small states are put at the top, and so leave the bottom in one piece.
constexpr size_t kSmallBytes = 64 << 20;

class StateRegion {
 public:
  /// Three quarters of the memory. The heap has the rest, for batches, plans and results.
  StateRegion() {
    const size_t quarter = emscripten_get_heap_size() / 4 / kCacheLineBytes * kCacheLineBytes;
    // One call cannot take 2 GiB.
    char* const first = static_cast<char*>(sbrk(kCacheLineBytes));
    for (int part = 0; part < 3; part++) sbrk(quarter);
    start_ = first + -reinterpret_cast<uintptr_t>(first) % kCacheLineBytes;
    blocks_[start_ + 3 * quarter] = 0;
  }

  /// Null if there is no room.
  char* take(size_t bytes) {
    std::lock_guard lock(mutex_);
    const bool isSmall = bytes < kSmallBytes;
    char* found = nullptr;
    forEachGap([&](char* gap, size_t room) {
      if (room >= bytes && (isSmall || !found)) found = isSmall ? gap + room - bytes : gap;
    });
    if (found) blocks_[found] = bytes;
    return found;
  }

  void giveBack(char* block) {
    std::lock_guard lock(mutex_);
    blocks_.erase(block);
  }

  StateRoom room() {
    std::lock_guard lock(mutex_);
    size_t largest = 0;
    forEachGap([&](char*, size_t room) { largest = std::max(largest, room); });
    return {largest, blocks_.size() > 1};
  }

 private:
  template <class Visit>
  void forEachGap(Visit visit) const {
    char* gap = start_;
    for (const auto& [block, bytes] : blocks_) {
      visit(gap, reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(gap));
      gap = block + bytes;
    }
  }

  char* start_;
  /// The last one is empty, and marks the end.
  std::map<char*, size_t> blocks_;
  std::mutex mutex_;
};

/// Made when the module starts, before any other thread could move the end of the heap.
StateRegion& region = *new StateRegion;

}  // namespace

StateRoom stateRoom() {
  return region.room();
}

HostMemory::HostMemory(size_t bytes)
    : size_(bytes), mappedBytes_(((bytes - 1) / kCacheLineBytes + 1) * kCacheLineBytes) {
  mapping_ = data_ = mappedBytes_ < bytes ? nullptr : region.take(mappedBytes_);
  if (data_) return;
  throw Failure(Failure::Kind::kOutOfMemory,
                "WebAssembly's memory has no room for " + std::to_string(bytes) + " more bytes");
}

void HostMemory::claimPages(ThreadPool& pool) const {
  constexpr size_t kPieceBytes = 8 << 20;
  pool.forEach((size_ - 1) / kPieceBytes + 1, [&](uint64_t piece, int) {
    const size_t first = piece * kPieceBytes;
    std::memset(data_ + first, 0, std::min(kPieceBytes, size_ - first));
  });
}

HostMemory::~HostMemory() {
  region.giveBack(data_);
}

}  // namespace qsim

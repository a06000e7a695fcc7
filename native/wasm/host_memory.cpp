// The module's memory has no pages to map, so it comes from the heap.
#include "cpu/host_memory.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>

#include "wasm/host_memory.hpp"

namespace qsim {
namespace {

constexpr size_t kCacheLineBytes = 64;

std::atomic<size_t> held = 0;

}  // namespace

size_t heldBytes() {
  return held;
}

HostMemory::HostMemory(size_t bytes) : size_(bytes), mappedBytes_(bytes) {
  if (posix_memalign(&mapping_, kCacheLineBytes, bytes) != 0) {
    throw Failure(Failure::Kind::kOutOfMemory,
                  "WebAssembly's memory has no room for " + std::to_string(bytes) + " more bytes");
  }
  data_ = static_cast<char*>(std::memset(mapping_, 0, bytes));
  held += mappedBytes_;
}

void HostMemory::claimPages(ThreadPool&) const {}

HostMemory::~HostMemory() {
  std::free(mapping_);
  held -= mappedBytes_;
}

}  // namespace qsim

#include "runtime/host_memory.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <string>

#include "runtime/failure.hpp"

namespace qsim {

HostMemory::HostMemory(size_t bytes) : size_(bytes) {
  constexpr size_t kHugePageBytes = 2 << 20;
  const size_t alignment = bytes >= kHugePageBytes ? kHugePageBytes : 1;
  mappedBytes_ = bytes + alignment - 1;
  mapping_ =
      mmap(nullptr, mappedBytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping_ == MAP_FAILED) {
    throw Failure(Failure::Kind::kOutOfMemory,
                  "the system refused " + std::to_string(bytes) + " bytes of memory");
  }
  data_ = static_cast<char*>(mapping_) + -reinterpret_cast<uintptr_t>(mapping_) % alignment;
#ifdef MADV_HUGEPAGE
  if (alignment > 1) madvise(data_, bytes, MADV_HUGEPAGE);
#endif
}

HostMemory::~HostMemory() {
  munmap(mapping_, mappedBytes_);
}

}  // namespace qsim

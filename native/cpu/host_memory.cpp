#include "cpu/host_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "failure.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(first, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(first, bytes)
#endif

namespace qsim {
namespace {

/// Never touched, and so never backed. It lets AddressSanitizer see an access past the end.
constexpr size_t kMarginBytes = 4096;

}  // namespace

HostMemory::HostMemory(size_t bytes) : size_(bytes) {
  constexpr size_t kHugePageBytes = 2 << 20;
  const size_t alignment = bytes >= kHugePageBytes ? kHugePageBytes : 1;
  mappedBytes_ = bytes + alignment - 1 + kMarginBytes;
  mapping_ =
      mmap(nullptr, mappedBytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping_ == MAP_FAILED) {
    throw Failure(Failure::Kind::kOutOfMemory,
                  "the system refused " + std::to_string(bytes) + " bytes of memory");
  }
  data_ = static_cast<char*>(mapping_) + -reinterpret_cast<uintptr_t>(mapping_) % alignment;
  ASAN_POISON_MEMORY_REGION(data_ + size_, kMarginBytes);
#ifdef MADV_HUGEPAGE
  if (alignment > 1) madvise(data_, bytes, MADV_HUGEPAGE);
#endif
}

void HostMemory::claimPages(ThreadPool& pool) const {
  constexpr size_t kPageBytes = 4096;
  constexpr size_t kPieceBytes = 8 << 20;
  pool.forEach((size_ + kPieceBytes - 1) / kPieceBytes, [&](uint64_t piece, int) {
    const size_t end = std::min<size_t>(size_, (piece + 1) * kPieceBytes);
    for (size_t at = piece * kPieceBytes; at < end; at += kPageBytes) data_[at] = 0;
  });
}

HostMemory::~HostMemory() {
  ASAN_UNPOISON_MEMORY_REGION(data_ + size_, kMarginBytes);
  munmap(mapping_, mappedBytes_);
}

}  // namespace qsim

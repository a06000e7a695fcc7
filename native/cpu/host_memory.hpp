#pragma once

#include <cstddef>

#include "cpu/thread_pool.hpp"

namespace qsim {

/// Pages mapped straight from the system, huge ones where it has them. They read as zeros, at the
/// latest once they are claimed.
class HostMemory {
 public:
  explicit HostMemory(size_t bytes);
  HostMemory(const HostMemory&) = delete;
  ~HostMemory();

  char* data() const { return data_; }
  size_t size() const { return size_; }

  /// Touches every page, so that the memory counts as used when the next state asks what is free.
  /// Several threads do it, which also spreads the pages over a host's memory nodes.
  void claimPages(ThreadPool& pool) const;

 private:
  size_t size_;
  size_t mappedBytes_;
  void* mapping_;
  char* data_;
};

}  // namespace qsim

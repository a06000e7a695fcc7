#pragma once

#include <cstddef>

namespace qsim {

/// Pages mapped straight from the system, huge ones where it has them. They read as zeros.
class HostMemory {
 public:
  explicit HostMemory(size_t bytes);
  HostMemory(const HostMemory&) = delete;
  ~HostMemory();

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  size_t size_;
  size_t mappedBytes_;
  void* mapping_;
  char* data_;
};

}  // namespace qsim

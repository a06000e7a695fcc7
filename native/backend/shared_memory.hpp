#pragma once

#include <memory>
#include <string>

namespace qsim {

/// Memory that the user's other processes on this host can map. It has no name, so nothing is left
/// of it once they have all ended, and it does not count against the size of /dev/shm.
class SharedMemory {
 public:
  explicit SharedMemory(size_t bytes);
  /// Another process's. Null if this one cannot see that process, or may not open its files.
  static std::unique_ptr<SharedMemory> map(const std::string& offer, size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  ~SharedMemory();

  char* data() const { return data_; }
  /// What `map` takes.
  std::string offer() const;

 private:
  SharedMemory(int file, size_t bytes);

  const int file_;
  const size_t bytes_;
  char* data_;
};

}  // namespace qsim

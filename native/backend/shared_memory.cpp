#include "backend/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <new>
#include <sstream>

namespace qsim {

SharedMemory::SharedMemory(size_t bytes) : SharedMemory(memfd_create("qsim", MFD_CLOEXEC), bytes) {}

SharedMemory::SharedMemory(int file, size_t bytes) : file_(file), bytes_(bytes) {
  void* const memory = posix_fallocate(file, 0, bytes) == 0
                           ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
  data_ = static_cast<char*>(memory);
  if (memory != MAP_FAILED) return;
  close(file);
  throw std::bad_alloc();
}

SharedMemory::~SharedMemory() {
  munmap(data_, bytes_);
  close(file_);
}

std::string SharedMemory::offer() const {
  struct stat status;
  if (fstat(file_, &status) != 0) return "";
  std::ostringstream text;
  text << "/proc/" << getpid() << "/fd/" << file_ << ' ' << status.st_dev << ' ' << status.st_ino;
  return text.str();
}

std::unique_ptr<SharedMemory> SharedMemory::map(const std::string& offer, size_t bytes) {
  std::string path;
  dev_t device;
  ino_t inode;
  struct stat status;
  // In another container, the same path is some other process's file.
  if (!(std::istringstream(offer) >> path >> device >> inode) || stat(path.c_str(), &status) != 0 ||
      status.st_dev != device || status.st_ino != inode ||
      static_cast<size_t>(status.st_size) != bytes)
    return nullptr;
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  return std::unique_ptr<SharedMemory>(file < 0 ? nullptr : new SharedMemory(file, bytes));
}

}  // namespace qsim

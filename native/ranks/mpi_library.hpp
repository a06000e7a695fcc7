// The seam between qsim and MPI. Only qsim_mpi.so links MPI, and it is loaded under a launcher
// alone, so that the addon runs where there is no MPI. One thread calls it at a time.
#pragma once

#include <cstddef>

namespace qsim {

/// A send or a receive that has been started.
using Request = struct OpaqueRequest*;

struct World {
  int rank;
  int size;
  int largestTag;
  /// Whether MPI says that messages may be in a GPU's memory, and whether that can be relied on.
  bool takesDevicePointers;
  bool isSureOfThat;
};

/// Throws. A prebuilt addon has its own C++ runtime, so it must be the one to make the exception.
using MpiFailure = void (*)(const char* action, const char* cause);

/// Calls throw through the `MpiFailure` where MPI fails.
class MpiLibrary {
 public:
  virtual World start() = 0;
  /// Must be called on the thread that called `start`.
  virtual void finish() = 0;
  virtual Request send(const void* from, int bytes, int rank, int tag) = 0;
  virtual Request receive(void* to, int bytes, int rank, int tag) = 0;
  /// Releases the request once it is done.
  virtual bool isDone(Request request) = 0;
  /// Releases a request that will never be done.
  virtual void abandon(Request request) = 0;
  /// Receives a short message from any rank, if one has come. Returns that rank, or -1.
  virtual int poll(void* to, int bytes, int tag) = 0;

 protected:
  ~MpiLibrary() = default;
};

}  // namespace qsim

extern "C" __attribute__((visibility("default"))) qsim::MpiLibrary* qsimMpiLibrary(
    qsim::MpiFailure fail);

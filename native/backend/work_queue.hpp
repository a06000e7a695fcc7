#pragma once

#include <functional>
#include <memory>

#include "backend/stop_flag.hpp"

namespace qsim {

/// Runs tasks in order on a thread of its own. CUDA's current device belongs to the thread, and a
/// long task must not hold up Node's worker pool, so each state has one.
class WorkQueue {
 public:
  enum class Owner {
    /// When the thread that made the queue ends, or exits the process, it raises `stop` and waits
    /// for the tasks. So a worker leaves nothing behind, and no task is inside CUDA as that is torn
    /// down.
    kCallingThread,
    kProcess,
  };

  explicit WorkQueue(const StopFlag& stop = {}, Owner owner = Owner::kCallingThread);
  WorkQueue(const WorkQueue&) = delete;
  /// Does not wait: the thread finishes the tasks that it has, then ends.
  ~WorkQueue();

  /// A task must not throw.
  void push(std::function<void()> task);

  /// For a task that waits: throws if the flag of the queue that runs it has been raised.
  static void throwIfStopped();

 private:
  struct Shared;
  class OwnedThreads;

  std::shared_ptr<Shared> shared_;
};

}  // namespace qsim

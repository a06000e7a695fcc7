#pragma once

#include <functional>
#include <memory>

namespace qsim {

/// Runs tasks in order on a thread of its own. CUDA's current device belongs to the thread, and a
/// long task must not hold up Node's worker pool, so each state has one.
class WorkQueue {
 public:
  WorkQueue();
  WorkQueue(const WorkQueue&) = delete;
  /// Does not wait: the thread finishes the tasks that it has, then ends.
  ~WorkQueue();

  /// A task must not throw.
  void push(std::function<void()> task);

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace qsim

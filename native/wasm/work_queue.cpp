// Each thread is a JavaScript worker, which takes megabytes, so one serves all the queues. Where
// there can be none, as on a page that is not cross-origin isolated, a task runs when it is pushed.
#include "backend/work_queue.hpp"

#include <emscripten/threading.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace qsim {
namespace {

class CommonQueue {
 public:
  CommonQueue() { std::thread(&CommonQueue::serve, this).detach(); }

  void push(std::function<void()> task) {
    {
      std::lock_guard lock(mutex_);
      tasks_.push_back(std::move(task));
    }
    changed_.notify_one();
  }

 private:
  void serve() {
    for (;;) take()();
  }

  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !tasks_.empty(); });
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
};

}  // namespace

WorkQueue::WorkQueue(const StopFlag&, Owner) {}

WorkQueue::~WorkQueue() = default;

void WorkQueue::push(std::function<void()> task) {
  if (!emscripten_has_threading_support()) return task();
  static CommonQueue& common = *new CommonQueue;
  common.push(std::move(task));
}

}  // namespace qsim

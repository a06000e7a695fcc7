#include "runtime/work_queue.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace qsim {

struct WorkQueue::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  bool closed = false;

  std::function<void()> take() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return closed || !tasks.empty(); });
    if (tasks.empty()) return nullptr;
    std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }
};

WorkQueue::WorkQueue() : shared_(std::make_shared<Shared>()) {
  std::thread([shared = shared_] {
    while (const std::function<void()> task = shared->take()) task();
  }).detach();
}

WorkQueue::~WorkQueue() {
  std::lock_guard lock(shared_->mutex);
  shared_->closed = true;
  shared_->changed.notify_one();
}

void WorkQueue::push(std::function<void()> task) {
  {
    std::lock_guard lock(shared_->mutex);
    shared_->tasks.push_back(std::move(task));
  }
  shared_->changed.notify_one();
}

}  // namespace qsim

// Each thread is a JavaScript worker, which takes megabytes, so a few serve all the queues. Where
// there can be none, as on a page that is not cross-origin isolated, a task runs when it is pushed.
#include "backend/work_queue.hpp"

#include <emscripten/threading.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "wasm/work_queue.hpp"

namespace qsim {
namespace {

/// With more busy queues than this, they take turns.
constexpr size_t kMostServers = 8;

struct Tasks {
  /// The first stays until it has run, so a queue that has any is either ready or being served.
  std::deque<std::function<void()>> waiting;
};

/// Only JavaScript's thread calls its public methods.
class Servers {
 public:
  bool hasThreads = emscripten_has_threading_support();

  void push(const std::shared_ptr<Tasks>& queue, std::function<void()> task) {
    std::unique_lock lock(mutex_);
    queue->waiting.push_back(std::move(task));
    if (queue->waiting.size() > 1) return;
    ready_.push_back(queue);
    const bool grows = hasThreads && ready_.size() + busy_ > count_ && count_ < kMostServers;
    lock.unlock();
    if (grows) {
      std::thread(&Servers::serve, this).detach();
      count_++;
    }
    hasThreads ? changed_.notify_one() : runReady();
  }

  void runReady() {
    for (std::unique_lock lock(mutex_); !ready_.empty();) runOne(lock);
  }

 private:
  void serve() {
    for (std::unique_lock lock(mutex_);;) {
      changed_.wait(lock, [&] { return !ready_.empty(); });
      runOne(lock);
    }
  }

  void runOne(std::unique_lock<std::mutex>& lock) {
    const std::shared_ptr<Tasks> queue = std::move(ready_.front());
    ready_.pop_front();
    std::function<void()> task = std::move(queue->waiting.front());
    busy_++;
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    busy_--;
    queue->waiting.pop_front();
    if (!queue->waiting.empty()) ready_.push_back(queue);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Tasks>> ready_;
  size_t count_ = 0;
  size_t busy_ = 0;
};

Servers& servers = *new Servers;

}  // namespace

bool hasThreads() {
  return servers.hasThreads;
}

void doWithoutThreads() {
  servers.hasThreads = false;
  servers.runReady();
}

struct WorkQueue::Shared : Tasks {};

WorkQueue::WorkQueue(const StopFlag&, Owner) : shared_(std::make_shared<Shared>()) {}

WorkQueue::~WorkQueue() = default;

void WorkQueue::push(std::function<void()> task) {
  servers.push(shared_, std::move(task));
}

}  // namespace qsim

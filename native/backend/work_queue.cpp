#include "backend/work_queue.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

namespace qsim {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

/// Starting CUDA can take seconds, but a driver that hangs must not keep the process alive.
constexpr std::chrono::seconds kMaxWaitAtEnd(10);

thread_local const StopFlag* runningQueueStop = nullptr;

}  // namespace

struct WorkQueue::Shared {
  StopFlag stop;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  bool isClosed = false;
  std::atomic<bool> hasEnded = false;

  void serve() {
    runningQueueStop = &stop;
    while (const std::function<void()> task = take()) task();
  }

  std::function<void()> take() {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return isClosed || !tasks.empty(); });
    if (tasks.empty()) {
      hasEnded = true;
      changed.notify_all();
      return nullptr;
    }
    std::function<void()> task = std::move(tasks.front());
    tasks.pop_front();
    return task;
  }

  void close() {
    std::lock_guard lock(mutex);
    isClosed = true;
    changed.notify_all();
  }

  bool endsBy(Deadline deadline) {
    std::unique_lock lock(mutex);
    return changed.wait_until(lock, deadline, [&] { return hasEnded.load(); });
  }
};

/// The threads of the queues that one thread has made. `exit` destroys its caller's thread-local
/// objects before it runs any handler, CUDA's among them, in whatever order those were registered.
class WorkQueue::OwnedThreads {
 public:
  ~OwnedThreads() {
    for (Entry& entry : entries_) {
      entry.shared->stop.raise();
      entry.shared->close();
    }
    const Deadline deadline = std::chrono::steady_clock::now() + kMaxWaitAtEnd;
    for (Entry& entry : entries_) {
      if (entry.shared->endsBy(deadline)) {
        entry.thread.join();
      } else {
        entry.thread.detach();
      }
    }
  }

  void start(const std::shared_ptr<Shared>& shared) {
    entries_.remove_if([](Entry& entry) {
      if (entry.shared->hasEnded) entry.thread.join();
      return !entry.thread.joinable();
    });
    entries_.emplace_back(shared);
  }

 private:
  struct Entry {
    explicit Entry(const std::shared_ptr<Shared>& queue)
        : shared(queue), thread(&Shared::serve, queue) {}

    std::shared_ptr<Shared> shared;
    std::thread thread;
  };

  std::list<Entry> entries_;
};

WorkQueue::WorkQueue(const StopFlag& stop, Owner owner) : shared_(std::make_shared<Shared>()) {
  shared_->stop = stop;
  try {
    if (owner == Owner::kProcess) {
      std::thread(&Shared::serve, shared_).detach();
    } else {
      thread_local OwnedThreads threads;
      threads.start(shared_);
    }
  } catch (const std::system_error&) {
    throw Failure(Failure::Kind::kOutOfMemory,
                  "the system allows no more threads, and each live state has one");
  }
}

WorkQueue::~WorkQueue() {
  shared_->close();
}

void WorkQueue::push(std::function<void()> task) {
  {
    std::lock_guard lock(shared_->mutex);
    shared_->tasks.push_back(std::move(task));
  }
  shared_->changed.notify_one();
}

void WorkQueue::throwIfStopped() {
  if (runningQueueStop) runningQueueStop->throwIfRaised();
}

}  // namespace qsim

#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "kernels/common.hpp"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace qsim {
namespace {

/// Subnormal numbers slow x86 arithmetic a hundredfold, and lie far below any rounding error here.
void flushSubnormalsToZero() {
#ifdef __SSE2__
  constexpr unsigned kFlushResultsAndInputs = 0x8040;
  _mm_setcsr(_mm_getcsr() | kFlushResultsAndInputs);
#endif
}

}  // namespace

/// The threads beside the caller's. They take one loop at a time.
class ThreadPool::Helpers {
 public:
  ~Helpers() {
    {
      std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    started_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void run(const ThreadPool& pool, uint64_t count, const Body& body) {
    try {
      while (canGrow_ && threads_.size() + 1 < std::min<uint64_t>(pool.size(), count)) {
        threads_.emplace_back(&Helpers::serve, this, static_cast<int>(threads_.size()) + 1);
      }
    } catch (const std::system_error&) {
      canGrow_ = false;
    }
    std::unique_lock lock(mutex_);
    pool_ = &pool;
    body_ = &body;
    count_ = count;
    next_ = 0;
    lock.unlock();
    if (count > 1 && pool.size() > 1) started_.notify_all();
    drain(0);
    lock.lock();
    finished_.wait(lock, [&] { return busy_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  void serve(int thread) {
    std::unique_lock lock(mutex_);
    for (;;) {
      started_.wait(lock, [&] { return stopping_ || (next_ < count_ && thread < pool_->size()); });
      if (stopping_) return;
      busy_++;
      lock.unlock();
      drain(thread);
      lock.lock();
      if (--busy_ == 0) finished_.notify_one();
    }
  }

  void drain(int thread) {
    flushSubnormalsToZero();
    for (uint64_t item; (item = next_++) < count_;) {
      try {
        pool_->stop().throwIfRaised();
        (*body_)(item, thread);
      } catch (...) {
        std::lock_guard lock(mutex_);
        if (!failure_) failure_ = std::current_exception();
        next_ = count_;
      }
    }
  }

  std::vector<std::thread> threads_;
  /// Until the system allows no more threads.
  bool canGrow_ = true;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const ThreadPool* pool_ = nullptr;
  const Body* body_ = nullptr;
  uint64_t count_ = 0;
  std::atomic<uint64_t> next_ = 0;
  int busy_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
};

void ThreadPool::forEach(uint64_t count, const Body& body) {
  if constexpr (kIsWasm) {
    // Each thread is a JavaScript worker, which is slow to start, so all pools share them. A loop
    // that finds them taken does without.
    static Helpers& common = *new Helpers;
    static std::mutex turn;
    if (size_ > 1 && count > 1) {
      if (const std::unique_lock own(turn, std::try_to_lock); own)
        return common.run(*this, count, body);
    }
    for (uint64_t item = 0; item < count; item++) {
      stop_.throwIfRaised();
      body(item, 0);
    }
  } else {
    if (!helpers_) helpers_ = std::make_shared<Helpers>();
    helpers_->run(*this, count, body);
  }
}

}  // namespace qsim

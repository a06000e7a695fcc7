#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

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

ThreadPool::~ThreadPool() {
  {
    std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  started_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::forEach(uint64_t count, const Body& body) {
  try {
    while (helpers_.size() + 1 < std::min<uint64_t>(size_, count)) {
      helpers_.emplace_back(&ThreadPool::serve, this, static_cast<int>(helpers_.size()) + 1);
    }
  } catch (const std::system_error&) {
    size_ = static_cast<int>(helpers_.size()) + 1;  // The system allows no more threads.
  }
  std::unique_lock lock(mutex_);
  body_ = &body;
  count_ = count;
  next_ = 0;
  lock.unlock();
  if (count > 1) started_.notify_all();
  drain(0);
  lock.lock();
  finished_.wait(lock, [&] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::serve(int thread) {
  std::unique_lock lock(mutex_);
  for (;;) {
    started_.wait(lock, [&] { return stopping_ || next_ < count_; });
    if (stopping_) return;
    busy_++;
    lock.unlock();
    drain(thread);
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

void ThreadPool::drain(int thread) {
  flushSubnormalsToZero();
  for (uint64_t item; (item = next_++) < count_;) {
    try {
      stop_.throwIfRaised();
      (*body_)(item, thread);
    } catch (...) {
      std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      next_ = count_;
    }
  }
}

}  // namespace qsim

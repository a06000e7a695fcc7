#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "backend/stop_flag.hpp"

namespace qsim {

/// Shares loops among threads, the caller's included. Threads start when a loop first needs them.
class ThreadPool {
 public:
  /// Takes the item's number, and the number of the thread that runs it.
  using Body = std::function<void(uint64_t item, int thread)>;

  ThreadPool(int threads, const StopFlag& stop) : size_(threads), stop_(stop) {}
  ~ThreadPool();

  int size() const { return size_; }
  /// For a body whose items are long.
  const StopFlag& stop() const { return stop_; }

  /// Runs `body` for each item below `count`, and rethrows the first exception that it threw. After
  /// one, or once the flag is raised, no more items start.
  void forEach(uint64_t count, const Body& body);

 private:
  void serve(int thread);
  void drain(int thread);

  int size_;
  const StopFlag stop_;
  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const Body* body_ = nullptr;
  uint64_t count_ = 0;
  std::atomic<uint64_t> next_ = 0;
  int busy_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
};

}  // namespace qsim

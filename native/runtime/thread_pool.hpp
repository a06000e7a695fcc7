#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace qsim {

/// Shares loops among threads, the caller's included. Threads start when a loop first needs them.
class ThreadPool {
 public:
  /// Takes the item's number, and the number of the thread that runs it.
  using Body = std::function<void(uint64_t item, int thread)>;

  explicit ThreadPool(int threads) : size_(threads) {}
  ~ThreadPool();

  int size() const { return size_; }

  /// Runs `body` for each item below `count`, and rethrows the first exception that it threw.
  void forEach(uint64_t count, const Body& body);

 private:
  void serve(int thread);
  void drain(int thread);

  int size_;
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

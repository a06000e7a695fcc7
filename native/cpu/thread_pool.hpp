#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "backend/stop_flag.hpp"

namespace qsim {

/// Shares loops among threads, the caller's included. Threads start when a loop first needs them.
class ThreadPool {
 public:
  /// Takes the item's number, and the number of the thread that runs it.
  using Body = std::function<void(uint64_t item, int thread)>;

  ThreadPool(int threads, const StopFlag& stop) : size_(threads), stop_(stop) {}

  int size() const { return size_; }
  /// For a body whose items are long.
  const StopFlag& stop() const { return stop_; }

  /// Runs `body` for each item below `count`, and rethrows the first exception that it threw. After
  /// one, or once the flag is raised, no more items start.
  void forEach(uint64_t count, const Body& body);

 private:
  class Helpers;

  const int size_;
  const StopFlag stop_;
  std::shared_ptr<Helpers> helpers_;
};

}  // namespace qsim

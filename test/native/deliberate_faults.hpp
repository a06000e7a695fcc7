// Faults that the sanitizers must report. They show that a clean run means something.
#pragma once

#include <climits>
#include <string>
#include <thread>

#include "cpu/host_memory.hpp"
#include "cpu/thread_pool.hpp"

namespace qsim::checking {

inline void commitFault(const std::string& name) {
  static volatile int number;
  if (name == "overrun") {
    const HostMemory shard(1 << 16);
    shard.data()[shard.size()] = 1;
  } else if (name == "leak") {
    for (int i = 0; i < 100; i++) number = *new int(i);
  } else if (name == "overflow") {
    number = INT_MAX;
    number = number + 1;
  } else {
    require(name == "race", "the name of a fault");
    // Relaxed operations let the threads take turns without ordering their writes.
    std::atomic<int> arrived = 0;
    ThreadPool(2, {}).forEach(2, [&](uint64_t, int thread) {
      arrived.fetch_add(1, std::memory_order_relaxed);
      while (arrived.load(std::memory_order_relaxed) < 2 + thread) std::this_thread::yield();
      number = thread;
      arrived.fetch_add(1, std::memory_order_relaxed);
    });
  }
}

}  // namespace qsim::checking

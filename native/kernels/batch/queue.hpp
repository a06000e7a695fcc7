// How the teams of one launch on a GPU share out a job's items, and where they leave their rows.
#pragma once

#include "kernels/batch/task.hpp"

namespace qsim::batch {

struct Counters {
  unsigned long long reservedBytes;
  /// The end of the last row that had room.
  unsigned long long usedBytes;
  uint32_t nextItem;
  /// Whether an item is left for the next launch, because the rows were full.
  uint32_t isUnfinished;
  /// The host sets this while the kernel runs, to end it early. Its rows are then of no use.
  uint32_t isStopped;
};

struct Queue {
  const Task* tasks;
  uint32_t taskCount;
  uint32_t items;
  Counters* counters;
  /// For each item, how many of its shots earlier launches have done.
  uint32_t* progress;
  char* rows;
  uint64_t rowBytes;
  /// For each team.
  char* scratch;
  uint64_t scratchBytes;
};

/// The shared memory that a block needs besides its tiles.
constexpr size_t kWorkbenchBytes = 11 << 10;

}  // namespace qsim::batch

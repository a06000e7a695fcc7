// A round's eight cells fill all of AVX2's registers, so its work is best not done op by op.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace qsim::x86 {

constexpr int kCells = 8;

/// The part of an op that acts on one, two or four cells.
struct Task {
  int op;
  uint32_t cells;
  /// Those of its cells that no later task has.
  uint32_t finished = 0;

  int firstCell() const { return std::countr_zero(cells); }
};

/// Keeps each cell's tasks in order, and stays with the cells at hand for as long as it can.
inline std::vector<Task> orderTasks(const std::vector<Task>& tasks, size_t cellsAtHand) {
  // Each cell's next task is at the back.
  std::array<std::vector<int>, kCells> waiting;
  for (int index = static_cast<int>(tasks.size()) - 1; index >= 0; index--) {
    for (int cell = 0; cell < kCells; cell++) {
      if (tasks[index].cells >> cell & 1) waiting[cell].push_back(index);
    }
  }
  // The task itself if it is ready, and else one that it waits for.
  const auto earliestBefore = [&](int index) {
    int earliest = index;
    for (int cell = 0; cell < kCells; cell++) {
      if (tasks[index].cells >> cell & 1) earliest = std::min(earliest, waiting[cell].back());
    }
    return earliest;
  };

  std::vector<Task> ordered;
  std::vector<int> atHand;
  const int none = static_cast<int>(tasks.size());
  while (ordered.size() < tasks.size()) {
    uint32_t held = 0;
    for (int cell : atHand) held |= 1u << cell;
    int ready = none;
    int wanted = none;
    for (int cell = 0; cell < kCells; cell++) {
      if (waiting[cell].empty() || (held != 0 && !(held >> cell & 1))) continue;
      const int index = waiting[cell].back();
      wanted = std::min(wanted, index);
      if ((tasks[index].cells & ~held) == 0 && earliestBefore(index) == index) {
        ready = std::min(ready, index);
      }
    }
    if (ready == none) {
      for (ready = wanted; earliestBefore(ready) != ready;) ready = earliestBefore(ready);
    }

    Task& task = ordered.emplace_back(tasks[ready]);
    for (int cell = 0; cell < kCells; cell++) {
      if (!(task.cells >> cell & 1)) continue;
      waiting[cell].pop_back();
      std::erase(atHand, cell);
      if (waiting[cell].empty()) {
        task.finished |= 1u << cell;
      } else {
        atHand.push_back(cell);
      }
    }
    if (atHand.size() > cellsAtHand) atHand.erase(atHand.begin(), atHand.end() - cellsAtHand);
  }
  return ordered;
}

}  // namespace qsim::x86

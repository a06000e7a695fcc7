// The tasks that a runner is given at once, and what their rows add up to.
#pragma once

#include <memory>
#include <vector>

#include "batch/compiler.hpp"
#include "kernels/batch/task.hpp"

namespace qsim::batch {

/// A task with the memory that it points to.
struct OwnedTask {
  std::shared_ptr<const Compiled> compiled;
  std::shared_ptr<const double> values;
  std::vector<double> weights;
  std::vector<Complex<double>> start;
  Task task;
};

/// Each list goes task by task, and then point by point.
struct Results {
  /// The shots that were simulated; 2 if one had a fault, or else 1 if they could branch; each
  /// observable's mean; and each one's sum of squared distances from that.
  std::vector<double> moments;
  /// The exact outputs, from the history of a point's first shot.
  std::vector<double> exact;
  /// In any order: a task, a point, a number of shots, and their record. That is its key's bits, 32
  /// to a word, and then each other slot as a double.
  std::vector<uint32_t> records;
};

class Job {
 public:
  /// So many threads may add rows at once.
  Job(std::vector<OwnedTask>& tasks, int threads);

  const std::vector<Task>& tasks() const { return tasks_; }
  uint32_t items() const { return items_; }
  const Task& taskOf(uint32_t item) const {
    return batch::taskOf(tasks_.data(), tasks_.size(), item);
  }

  /// Takes all of a row but its shots. The rows of one item must come in order.
  void addOutputs(Row& row);
  void addShots(Row& row, int thread);
  Results finish();

 private:
  struct Offsets {
    size_t moments, exact;
  };

  double* momentsOfItem(uint32_t item, const Task& task);

  std::vector<Task> tasks_;
  std::vector<Offsets> offsets_;
  uint32_t items_ = 0;
  /// Until `finish`, its moments are by item.
  Results results_;
  std::vector<std::vector<uint32_t>> records_;
};

/// Runs jobs, one at a time, on one GPU or on some cores.
class Runner {
 public:
  virtual ~Runner() = default;
  virtual Results run(std::vector<OwnedTask>& tasks) = 0;
};

}  // namespace qsim::batch

#include "batch/job.hpp"

#include <algorithm>
#include <atomic>

#include "batch/recorder.hpp"
#include "failure.hpp"

namespace qsim::batch {
namespace {

constexpr double kFault = 2;

size_t momentsOf(const Program& program) {
  return 2 + 2 * size_t{program.observables.size};
}

/// Joins two sets of shots, by the formula of Chan, Golub and LeVeque. `squares` may be null.
void addMoments(double* to, uint32_t count, double shots, const double* means,
                const double* squares) {
  if (shots == 0) return;
  const double before = to[0], share = shots / (to[0] += shots);
  for (uint32_t at = 0; at < count; at++) {
    const double distance = means[at] - to[2 + at];
    to[2 + at] += share * distance;
    to[2 + count + at] += before * share * distance * distance + (squares ? squares[at] : 0);
  }
}

}  // namespace

Job::Job(std::vector<OwnedTask>& tasks, int threads) : records_(threads) {
  Offsets end{0, 0};
  for (OwnedTask& owned : tasks) {
    Task& task = tasks_.emplace_back(owned.task);
    const Program& program = owned.compiled->program();
    task.program = &program;
    task.values = owned.values.get();
    task.weights = owned.weights.data();
    task.start = owned.start.empty() ? nullptr : owned.start.data();
    task.firstItem = items_;
    require(items_ + uint64_t{task.points} * task.chunks < kConstant, "a smaller job");
    items_ += task.points * task.chunks;
    offsets_.push_back(end);
    end.moments += size_t{task.points} * task.chunks * momentsOf(program);
    end.exact += task.points * program.exactOutputs();
  }
  results_.moments.resize(end.moments);
  results_.exact.resize(end.exact);
}

double* Job::momentsOfItem(uint32_t item, const Task& task) {
  const size_t first = offsets_[&task - tasks_.data()].moments;
  return &results_.moments[first + (item - task.firstItem) * momentsOf(*task.program)];
}

void Job::addOutputs(Row& row) {
  const Task& task = taskOf(row.item);
  const Program& program = *task.program;
  double* moments = momentsOfItem(row.item, task);
  moments[1] = std::max<double>(moments[1], row.hasFault ? kFault : row.couldBranch);
  if (row.hasFault) return;
  if (const uint32_t item = row.item - task.firstItem; moments[0] == 0 && item % task.chunks == 0) {
    const size_t first =
        offsets_[&task - tasks_.data()].exact + item / task.chunks * program.exactOutputs();
    std::copy_n(row.numbers() + program.observables.size, program.exactOutputs(),
                results_.exact.data() + first);
  }
  addMoments(moments, program.observables.size, row.shots, row.numbers(), nullptr);
}

void Job::addShots(Row& row, int thread) {
  const Task& task = taskOf(row.item);
  if (row.hasFault || !task.program->hasCounts) return;
  const uint32_t number = &task - tasks_.data(), point = (row.item - task.firstItem) / task.chunks;
  if (recordShots(*task.program, row, number, point, records_[thread])) return;
  std::atomic_ref(momentsOfItem(row.item, task)[1]) = kFault;
}

Results Job::finish() {
  double* to = results_.moments.data();
  const double* from = to;
  for (const Task& task : tasks_) {
    const uint32_t count = task.program->observables.size;
    const size_t size = momentsOf(*task.program);
    for (uint32_t point = 0; point < task.points; point++, to += size) {
      if (to != from) std::copy_n(from, size, to);
      from += size;
      for (uint32_t chunk = 1; chunk < task.chunks; chunk++, from += size) {
        to[1] = std::max(to[1], from[1]);
        addMoments(to, count, from[0], from + 2, from + 2 + count);
      }
    }
  }
  results_.moments.resize(to - results_.moments.data());
  results_.records = std::move(records_[0]);
  for (size_t thread = 1; thread < records_.size(); thread++) {
    results_.records.insert(results_.records.end(), records_[thread].begin(),
                            records_[thread].end());
  }
  return std::move(results_);
}

}  // namespace qsim::batch

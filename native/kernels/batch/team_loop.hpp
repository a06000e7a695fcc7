// What each team of a launch does: it takes items from the queue until none is left.
#pragma once

#include "kernels/batch/history.hpp"
#include "kernels/batch/queue.hpp"
#include "kernels/batch/strided_kernels.hpp"

namespace qsim::batch {
namespace {

/// `fast` is the team's shared memory.
template <class Real, class Team>
QSIM_INLINE void serve(const Queue& queue, const Team& members, uint32_t number, char* fast) {
  static_assert(sizeof(Workbench<Real>) <= kWorkbenchBytes);
  const StridedKernels<Real, Team> team{members};
  Workbench<Real>& bench = *reinterpret_cast<Workbench<Real>*>(fast);
  Complex<Real>* tiles = reinterpret_cast<Complex<Real>*>(fast + kWorkbenchBytes);
  for (;;) {
    if (team.isLeader())
      bench.item = team.isStopped() ? kNone : team.increment(queue.counters->nextItem);
    team.sync();
    const uint32_t item = bench.item;
    if (item >= queue.items) return;
    const Task& task = taskOf(queue.tasks, queue.taskCount, item);
    const uint32_t chunk = (item - task.firstItem) % task.chunks;
    const uint32_t first = task.chunkStart(chunk), end = task.chunkStart(chunk + 1);
    History<StridedKernels<Real, Team>> history(team, *task.program, bench, tiles,
                                                queue.scratch + number * queue.scratchBytes);
    uint32_t shot = first + queue.progress[item];
    team.sync();
    while (shot < end) {
      const uint32_t next = history.simulate(task, item, shot);
      if (next == shot) break;
      shot = next < end ? next : end;
    }
    if (team.isLeader()) queue.progress[item] = shot - first;
    if (shot == end) continue;
    queue.counters->isUnfinished = true;
    return;
  }
}

}  // namespace
}  // namespace qsim::batch

// What a core or a GPU block is given to do, the memory that it does it in, and what it leaves.
#pragma once

#include "kernels/batch/program.hpp"
#include "kernels/random.hpp"

namespace qsim::batch {

/// Some of the shots of some points of one program. An item is one chunk of one point's shots.
struct Task {
  const Program* program;
  /// For each point: its inputs, and the weight of each observable if the gradient is weighted.
  const double* values;
  const double* weights;
  /// The state to start from, in index order, or null for |0...0>.
  const Complex<double>* start;
  uint64_t seed, stream;
  /// The number of the first point in the caller's batch, from which its seed follows.
  uint64_t firstPoint;
  uint32_t points;
  /// A point has `shots`, of which those from `from` up to `to` are this task's.
  uint32_t shots, from, to;
  uint32_t chunks;
  /// Items are numbered across all the tasks of a job.
  uint32_t firstItem;

  QSIM_INLINE uint32_t chunkStart(uint32_t chunk) const {
    return from + static_cast<uint32_t>(uint64_t{to - from} * chunk / chunks);
  }
};

QSIM_INLINE const Task& taskOf(const Task* tasks, uint32_t count, uint32_t item) {
  uint32_t low = 0;
  for (uint32_t high = count; high - low > 1;) {
    const uint32_t middle = (low + high) / 2;
    (tasks[middle].firstItem <= item ? low : high) = middle;
  }
  return tasks[low];
}

/// What one lot of the shots of one history gave. Its numbers follow it: the expectation values,
/// the exact outputs, the recorded slots, and room for clocks.
struct Row {
  uint32_t item;
  uint32_t shots;
  uint32_t lot;
  uint32_t couldBranch;
  /// A lone shot has its `index`. More have `clocks`, which the host finishes.
  uint32_t index;
  uint32_t clocks, clockRoom;
  /// The program met something that only the general method can report or do. Nothing follows.
  uint32_t hasFault;
  uint64_t key;

  QSIM_INLINE double* numbers() { return reinterpret_cast<double*>(this + 1); }

  QSIM_INLINE static double horizon(double shots) { return shots + 8 * sqrt(shots) + 30; }
  QSIM_INLINE uint64_t clockKey() const { return hashWith(hashWith(0, key), lot); }

  QSIM_INLINE static uint32_t roomFor(const Program& program, uint32_t shots) {
    if (!program.isSampled || shots < 2) return 0;
    return static_cast<uint32_t>(fmin(horizon(horizon(shots)), 1.0 * (1u << program.qubits)));
  }

  QSIM_INLINE static uint64_t bytes(const Program& program, uint32_t clockRoom) {
    const uint64_t numbers =
        program.observables.size + program.exactOutputs() + program.recorded.size;
    return sizeof(Row) + sizeof(double) * numbers + sizeof(Clock) * clockRoom;
  }
};

/// Takes basis states, and finds the first tick of their clocks or lists those that may be early.
struct Sampler {
  Row& row;
  Clock* const clocks;
  const uint64_t key = row.clockKey();
  const bool isLone = row.shots == 1;
  /// For a lone shot, the earliest tick so far; and else the horizon.
  double time = isLone ? INFINITY : Row::horizon(row.shots);
  uint32_t index = 0;

  QSIM_INLINE Sampler(Row& row, Clock* clocks) : row(row), clocks(clocks) {}

  template <class Team>
  QSIM_INLINE void offer(uint32_t state, double rate, const Team& team) {
    const double u = uniform(clockBits(key, state));
    if (!(u < rate * time)) return;
    if (!isLone) {
      const uint32_t place = team.increment(row.clocks);
      if (place < row.clockRoom) clocks[place] = {state, rate};
    } else if (const double tick = -log1p(-u) / rate; tick < time) {
      time = tick;
      index = state;
    }
  }
};

/// Sums are kept apart for each warp, so that the order of their additions is fixed.
constexpr uint32_t kMaxWarps = 8;
constexpr uint32_t kSumsPerOperation = 4;

/// Where the parts of a member's own memory lie, in bytes. Its tiles are elsewhere.
struct Scratch {
  uint64_t slots, adjoints, strings, weights, cosines, sines, sums, spareTile, states, bytes = 0;

  QSIM_INLINE Scratch(const Program& program, uint64_t amplitudeBytes) {
    slots = take(8 * uint64_t{program.slots});
    adjoints = take(program.gradients > 0 ? 8 * uint64_t{program.slots} : 0);
    strings = take(8 * uint64_t{program.strings});
    weights = take(8 * (2 * kMaxKrausOperators + 1));
    cosines = take(8 * kMaxPassAngles);
    sines = take(8 * kMaxPassAngles);
    sums = take(8 * kMaxPassOperations * kSumsPerOperation * kMaxWarps);
    spareTile = take(program.hasDense ? amplitudeBytes << program.tileBits : 0);
    states = take(program.isTiled() ? program.states() * amplitudeBytes << program.bits : 0);
  }

 private:
  QSIM_INLINE uint64_t take(uint64_t size) {
    const uint64_t start = bytes;
    bytes += (size + 127) / 128 * 128;
    return start;
  }
};

}  // namespace qsim::batch

// Sampling that does not depend on where the amplitudes are.
//
// Each basis state has a Poisson clock whose rate is its probability, with random numbers hashed
// from a key and the state's logical index. The first S ticks of all the clocks are S independent
// shots. A device only lists the clocks that may tick before a horizon; the host finishes them.
#pragma once

#include <vector>

#include "kernels/scramble.hpp"

namespace qsim {

struct Clock {
  uint64_t index;
  double rate;
};

/// The random bits of a clock's first tick, from which those of its later ticks follow.
QSIM_INLINE uint64_t clockBits(uint64_t key, uint64_t index) {
  return scramble(scramble(key + index * kGoldenRatio) ^ key);
}

/// In [0, 1), with 53 random bits.
QSIM_INLINE double uniform(uint64_t bits) {
  return static_cast<double>(static_cast<int64_t>(bits >> 11)) * 0x1p-53;
}

/// The search of one shard for early clocks.
struct ClockSearch {
  /// The addresses that hold amplitudes, and the logical index bits that each of those bits flips.
  Address free;
  uint64_t indexColumns[kMaxAddressBits];
  /// The logical index of the shard's first amplitude.
  uint64_t firstIndex;
  /// Turns an amplitude's squared magnitude into its probability.
  double weight;
  uint64_t key;
  double horizon;
  /// If `share` is not 0, the search is instead for a random share of the states whose probability
  /// is above `floor`. It is then expected to find no more than `horizon` of them.
  double share;
  double floor;

  /// The first tick comes at -ln(1 - u) / rate, which is no earlier than u / rate.
  template <class Real>
  QSIM_INLINE bool mayTick(const Complex<Real>& amplitude, uint64_t index, Clock& clock) const {
    clock = {index, squaredMagnitude(amplitude) * weight};
    const double chance = share == 0 ? clock.rate * horizon : clock.rate > floor ? share : 0;
    return uniform(clockBits(key, index)) < chance;
  }
};

/// Bounds the memory of a search. Only a state that is far from normalised has so many early
/// clocks.
void checkClockCount(uint64_t count, double horizon);

/// The indices of the first `shots` ticks, in order of time, or none if fewer come by `horizon`.
std::vector<double> firstTicks(const std::vector<Clock>& clocks, uint64_t key, double horizon,
                               size_t shots);

}  // namespace qsim

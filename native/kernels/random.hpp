// How shots share themselves out among outcomes. Every method of simulating draws with these
// functions, which is why a seed gives the same counts on all of them.
//
// Shots with the same outcomes so far are a group, and have a key: at first the seed. The group's
// n-th event of chance takes its random numbers from the key and n alone.
#pragma once

#include <cmath>

#include "kernels/clocks.hpp"

namespace qsim {

/// The final measurements of a group are drawn this many at a time, each lot with its own clocks.
constexpr uint32_t kSampleLot = 1 << 20;
/// Readout errors are drawn for this many shots at a time.
constexpr uint32_t kReadoutLot = 256;

/// Uniform numbers for one decision. An event that takes several numbers them by `part`.
class RandomStream {
 public:
  QSIM_INLINE RandomStream(uint64_t key, uint64_t event, uint64_t part)
      : state_(hashWith(hashWith(scramble(key), event), part)) {}

  QSIM_INLINE uint64_t bits() { return scramble(state_ += kGoldenRatio); }
  QSIM_INLINE double next() { return uniform(bits()); }

 private:
  uint64_t state_;
};

/// The key of the shots that took a branch. It has 53 bits, so that JavaScript can hold it.
QSIM_INLINE uint64_t keyAfter(uint64_t key, uint64_t event, uint64_t branch) {
  return branch == 0 ? key : RandomStream(key, event, ~branch).bits() >> 11;
}

/// The seed of one of a call's points. The first has the call's own, which so repeats them all.
QSIM_INLINE uint64_t seedOfPoint(uint64_t seed, uint64_t point) {
  return keyAfter(seed, ~uint64_t{0}, point);
}

/// The first key of a point. Runs that are parts of one answer differ in their `stream`.
QSIM_INLINE uint64_t keyOfPoint(uint64_t seed, uint64_t point, uint64_t stream) {
  return keyAfter(seedOfPoint(seed, point), ~uint64_t{1}, stream);
}

/// ln(k!), by Stirling's series from 10 on.
QSIM_INLINE double logFactorial(double k) {
  double divisor = 1;
  for (; k < 10; k++) divisor *= k + 1;
  const double r = 1 / (k * k);
  const double series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / k;
  return (k + 0.5) * log(k) - k + 0.9189385332046728 + series - (divisor > 1 ? log(divisor) : 0);
}

/// Hörmann's transformed rejection (1993), for n p of at least 10 and p up to a half.
QSIM_INLINE uint32_t binomialByRejection(double n, double p, RandomStream& random) {
  const double spread = sqrt(n * p * (1 - p));
  const double b = 1.15 + 2.53 * spread;
  const double a = -0.0873 + 0.0248 * b + 0.01 * p;
  for (;;) {
    const double u = random.next() - 0.5;
    const double v = random.next();
    const double edge = 0.5 - fabs(u);
    const double k = floor((2 * a / edge + b) * u + n * p + 0.5);
    if (!(k >= 0 && k <= n)) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return static_cast<uint32_t>(k);
    const double mode = floor((n + 1) * p);
    const double height = v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b);
    const double logRatio = logFactorial(mode) + logFactorial(n - mode) - logFactorial(k) -
                            logFactorial(n - k) + (k - mode) * log(p / (1 - p));
    if (log(height) <= logRatio) return static_cast<uint32_t>(k);
  }
}

/// How many of the trials succeed. The ways of drawing meet at odd values, because at a common one,
/// such as a half, rounding in the probability would choose between them.
QSIM_INLINE uint32_t binomial(uint32_t trials, double probability, RandomStream random) {
  if (!(probability > 0)) return 0;
  if (probability >= 1) return trials;
  uint32_t successes = 0;
  if (trials <= 8) {
    for (uint32_t trial = 0; trial < trials; trial++) successes += random.next() < probability;
    return successes;
  }
  const bool countsFailures = probability > 0.500013;
  const double p = countsFailures ? 1 - probability : probability;
  if (trials * p > 10.3713) {
    successes = binomialByRejection(trials, p, random);
  } else if (double u = random.next(); u > 1 - trials * p) {
    const double odds = p / (1 - p);
    for (double mass = exp(trials * log1p(-p)); u > mass && mass > 1e-30 && successes < trials;) {
      u -= mass;
      mass *= odds * (trials - successes) / (successes + 1);
      successes++;
    }
  }
  return countsFailures ? trials - successes : successes;
}

/// Visits the readings that may be wrong among those of one lot, numbered shot by shot, if none is
/// more likely to be than `bound`. One is wrong if its own chance is above the number given with
/// it.
template <class Visit>
void forEachReadoutCandidate(uint64_t key, uint64_t lot, double readings, double bound,
                             Visit visit) {
  if (!(bound > 0)) return;
  RandomStream random(key, ~uint64_t{1}, lot);
  const double logOfRight = log1p(-bound);
  for (double at = 0; (at += floor(log1p(-random.next()) / logOfRight)) < readings; at++) {
    visit(static_cast<uint64_t>(at), random.next() * bound);
  }
}

}  // namespace qsim

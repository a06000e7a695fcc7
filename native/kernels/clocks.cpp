#include "kernels/clocks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "failure.hpp"

namespace qsim {
namespace {

constexpr double kMaxProbability = 16;

struct Tick {
  double time;
  uint64_t index;

  bool operator<(const Tick& other) const {
    return time != other.time ? time < other.time : index < other.index;
  }
};

/// Times are uniform up to the horizon, so buckets of equal length hold about as many each.
std::vector<Tick> sortByTime(const std::vector<Tick>& ticks, double horizon) {
  const size_t buckets = ticks.size() / 8 + 1;
  const double perTime = static_cast<double>(buckets) / horizon;
  const auto bucketOf = [&](const Tick& tick) {
    return std::min(static_cast<size_t>(tick.time * perTime), buckets - 1);
  };
  std::vector<uint32_t> starts(buckets + 1);
  for (const Tick& tick : ticks) starts[bucketOf(tick)]++;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Tick> sorted(ticks.size());
  for (const Tick& tick : ticks) sorted[--starts[bucketOf(tick)]] = tick;
  for (size_t i = 0; i < buckets; i++) {
    std::sort(sorted.begin() + starts[i], sorted.begin() + starts[i + 1]);
  }
  return sorted;
}

}  // namespace

void checkClockCount(uint64_t count, double horizon) {
  require(static_cast<double>(count) < kMaxProbability * horizon + 1024, "a normalised state");
}

std::vector<double> firstTicks(const std::vector<Clock>& clocks, uint64_t key, double horizon,
                               size_t shots) {
  double probability = 0;
  for (const Clock& clock : clocks) probability += clock.rate;
  require(probability < kMaxProbability, "a normalised state");
  std::vector<Tick> ticks;
  ticks.reserve(static_cast<size_t>(horizon + 8 * std::sqrt(horizon)));
  for (const Clock& clock : clocks) {
    const uint64_t first = clockBits(key, clock.index);
    double waited = -std::log1p(-uniform(first));
    for (uint64_t count = 1; waited < clock.rate * horizon; count++) {
      ticks.push_back({waited / clock.rate, clock.index});
      waited -= std::log(1 - uniform(scramble(first + count * kGoldenRatio)));
    }
  }
  if (ticks.size() < shots) return {};
  ticks = sortByTime(ticks, horizon);
  std::vector<double> indices(shots);
  for (size_t i = 0; i < shots; i++) indices[i] = static_cast<double>(ticks[i].index);
  return indices;
}

}  // namespace qsim

// Sines and cosines, a vector at a time. On a few qubits, libm's would take longer than the gates.
#pragma once

#include <cmath>

#include "kernels/cpu/cells.hpp"

namespace qsim::batch {
namespace {

/// The Taylor series 1 - s / (n (n + 1)) (1 - s / ((n + 2) (n + 3)) (...)), less its 1. Eight terms
/// are exact to rounding for the square s of an angle up to an eighth of a turn.
template <int kFirst>
QSIM_INLINE cpu::DoubleVector taylorTail(cpu::DoubleVector square) {
  constexpr auto coefficient = [](int term) {
    double value = 1;
    for (int n = kFirst; n <= kFirst + 2 * term; n += 2) value /= -n * (n + 1);
    return value;
  };
  return [&]<int... kTerm>(std::integer_sequence<int, kTerm...>) {
    constexpr double kCoefficients[] = {coefficient(7 - kTerm)...};
    cpu::DoubleVector sum{};
    ((sum = (sum + kCoefficients[kTerm]) * square), ...);
    return sum;
  }
  (std::make_integer_sequence<int, 8>());
}

/// `sines` holds the angles at first. Both arrays are aligned, and have room for whole vectors.
inline void replaceBySines(double* sines, double* cosines, uint32_t count) {
  using Vector = cpu::DoubleVector;
  using Integers = decltype(Vector{} < Vector{});
  constexpr uint32_t kLanes = sizeof(Vector) / sizeof(double);
  // Adding this rounds to a whole number, and leaves that in the low bits.
  constexpr double kRounder = 0x1.8p52;
  // A quarter turn in three parts, of which the first two have exact multiples up to 2^20.
  constexpr double kQuarter[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
  constexpr double kMaxAngle = 1e6;
  for (uint32_t first = 0; first < count; first += kLanes) {
    Vector& sine = *reinterpret_cast<Vector*>(sines + first);
    Vector& cosine = *reinterpret_cast<Vector*>(cosines + first);
    const Vector angle = sine;
    const Vector shifted = angle * M_2_PI + kRounder;
    const Vector quarters = shifted - kRounder;
    const Vector r =
        angle - quarters * kQuarter[0] - quarters * kQuarter[1] - quarters * kQuarter[2];
    const Vector s = r + r * taylorTail<2>(r * r);
    const Vector c = 1 + taylorTail<1>(r * r);
    const Integers quadrant = reinterpret_cast<Integers>(shifted);
    const Vector first90 = (quadrant & 1) == 0 ? s : c;
    const Vector second90 = (quadrant & 1) == 0 ? c : -s;
    sine = (quadrant & 2) == 0 ? first90 : -first90;
    cosine = (quadrant & 2) == 0 ? second90 : -second90;
    for (uint32_t lane = 0; lane < kLanes; lane++) {
      if (!(std::fabs(angle[lane]) > kMaxAngle)) continue;
      sine[lane] = std::sin(angle[lane]);
      cosine[lane] = std::cos(angle[lane]);
    }
  }
}

}  // namespace
}  // namespace qsim::batch

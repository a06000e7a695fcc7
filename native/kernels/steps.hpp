// Rounds the numbers of a tile program to a kernel's precision.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/register_ops.hpp"
#include "kernels/tile_program.hpp"

namespace qsim {

/// One of an op's numbers. Always rounded to the nearest float, a gate that is repeated, as in
/// Trotter steps, would add the same error each time. So the point between two floats at which
/// rounding goes up moves from op to op, by the golden ratio, and those errors cancel.
template <class Real>
Real rounded(const Op& op, double number) {
  if constexpr (sizeof(Real) == 4) {
    constexpr int kDroppedBits = 29;
    const uint32_t dither = (op.ordinal * 0x9e3779b9u + 0x80000000u) >> (32 - kDroppedBits);
    const uint64_t bits = std::bit_cast<uint64_t>(number) + dither;
    number = std::bit_cast<double>(bits >> kDroppedBits << kDroppedBits);
  }
  return static_cast<Real>(number);
}

template <class Real>
void roundInto(Real* values, const Op& op, const double* numbers, int count) {
  for (int at = 0; at < count; at++) values[at] = rounded<Real>(op, numbers[at]);
}

/// Beside a slope this steep, the 1 of a step is lost in rounding. A steeper could overflow.
template <class Real>
constexpr double kSteepestSlope = sizeof(Real) == 4 ? 0x1p28 : 0x1p56;

/// The step with w = `factor` v, whose real part may be 0.
template <class Real>
Step<Real> roundedStep(const Op& op, const double* factor, double first, double second) {
  const double least = std::abs(factor[1]) / kSteepestSlope<Real>;
  const double re = std::abs(factor[0]) < least ? std::copysign(least, factor[0]) : factor[0];
  return {rounded<Real>(op, re == 0 ? 0 : factor[1] / re), rounded<Real>(op, first * re),
          rounded<Real>(op, second * re)};
}

/// Writes an entry of a lookup as six numbers: two steps, or else two factors and any tangent.
template <class Real>
void roundEntry(const TileProgram& program, const Op& op, const Lookup& lookup, uint32_t entry,
                Real* values) {
  const double* factors = &program.numbers[lookup.numbers + 4 * entry];
  const double tangent = op.kind == OpKind::kPhase ? 0 : program.numbers[op.numbers];
  if (op.kind != OpKind::kStep) {
    roundInto(values, op, factors, 4);
    values[4] = rounded<Real>(op, tangent);
    return;
  }
  const Step<Real> steps[] = {roundedStep<Real>(op, factors, -tangent, 1 / tangent),
                              roundedStep<Real>(op, factors + 2, -tangent, 1 / tangent)};
  std::memcpy(values, steps, sizeof steps);
}

/// `Steps` is `PairSteps` or `ParitySteps`. A program has four numbers for each step, as
/// `roundedStep` takes them, and then the factors.
template <template <class> class Steps, class Real>
Steps<Real> roundedSteps(const TileProgram& program, const Op& op) {
  const double* numbers = &program.numbers[op.numbers];
  Steps<Real> pair{};
  for (Step<Real>& step : pair.steps) {
    step = roundedStep<Real>(op, numbers, numbers[2], numbers[3]);
    numbers += 4;
  }
  if constexpr (requires { pair.odd; }) {
    roundInto(pair.odd, op, numbers, 2);
    numbers += 2;
  }
  roundInto(pair.last, op, numbers, 2);
  return pair;
}

}  // namespace qsim

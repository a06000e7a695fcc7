// Rounds the numbers of a tile program to a kernel's precision.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/register_ops.hpp"
#include "kernels/tile_program.hpp"

namespace qsim {

/// Beside a slope this steep, the 1 of a step is lost in rounding. A steeper could overflow.
template <class Real>
constexpr double kSteepestSlope = sizeof(Real) == 4 ? 0x1p28 : 0x1p56;

/// The step with w = `factor` v, whose real part may be 0.
template <class Real>
Step<Real> roundedStep(const double* factor, double first, double second) {
  const double least = std::abs(factor[1]) / kSteepestSlope<Real>;
  const double re = std::abs(factor[0]) < least ? std::copysign(least, factor[0]) : factor[0];
  return {static_cast<Real>(re == 0 ? 0 : factor[1] / re), static_cast<Real>(first * re),
          static_cast<Real>(second * re)};
}

/// Writes an entry of a lookup as six numbers: two steps, or else two factors and any tangent.
template <class Real>
void roundEntry(const TileProgram& program, const Op& op, const Lookup& lookup, uint32_t entry,
                Real* values) {
  const double* factors = &program.numbers[lookup.numbers + 4 * entry];
  const double tangent = op.kind == OpKind::kPhase ? 0 : program.numbers[op.numbers];
  if (op.kind != OpKind::kStep) {
    *std::copy_n(factors, 4, values) = static_cast<Real>(tangent);
    return;
  }
  const Step<Real> steps[] = {roundedStep<Real>(factors, -tangent, 1 / tangent),
                              roundedStep<Real>(factors + 2, -tangent, 1 / tangent)};
  std::memcpy(values, steps, sizeof steps);
}

/// `Steps` is `PairSteps` or `ParitySteps`. A program has four numbers for each step, as
/// `roundedStep` takes them, and then the factors.
template <template <class> class Steps, class Real>
Steps<Real> roundedSteps(const double* numbers) {
  Steps<Real> pair{};
  for (Step<Real>& step : pair.steps) {
    step = roundedStep<Real>(numbers, numbers[2], numbers[3]);
    numbers += 4;
  }
  if constexpr (requires { pair.odd; }) {
    std::copy_n(numbers, 2, pair.odd);
    numbers += 2;
  }
  std::copy_n(numbers, 2, pair.last);
  return pair;
}

}  // namespace qsim

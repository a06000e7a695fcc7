// Saves a quarter of the arithmetic of most gates. A unitary 2x2 matrix over the mean of its
// diagonal has 1 for the real parts there. The divisors are numbers, so a later gate can make up
// for them all.
#pragma once

#include <limits>

#include "kernels/batch/binding.hpp"

namespace qsim::batch {
namespace {

/// Changes the operations of a pass, which run in the order `step`. Sets `weights` to what a
/// product of two amplitudes must be multiplied by, just before each runs.
template <class Real>
void divideByDiagonals(Bound<Real>* bound, int count, int step, double* weights) {
  constexpr Real kTolerance = 8 * std::numeric_limits<Real>::epsilon();
  // The amplitudes grow by at most 32 in a step, and by about 1000 before they are made up for.
  constexpr double kLeastDivisor = 1e-3, kLeastOwed = 1e-6;
  const auto isCandidate = [&](int at) {
    return bound[at].form == Form::kGeneral && !bound[at].hasControls;
  };
  int last = step > 0 ? count - 1 : 0;
  while (last >= 0 && last < count && !isCandidate(last)) last -= step;
  Complex<Real> owed{1, 0};
  for (int at = step > 0 ? 0 : count - 1; at >= 0 && at < count; at += step) {
    weights[at] = squaredMagnitude(owed);
    if (!isCandidate(at)) continue;
    Complex<Real>* m = bound[at].matrix.m;
    const Complex<Real> mean{(m[0].re + m[3].re) / 2, (m[0].im + m[3].im) / 2};
    const Real size = mean.re * mean.re + mean.im * mean.im;
    if (at != last && size > kLeastDivisor && weights[at] > kLeastOwed &&
        weights[at] < 1 / kLeastOwed) {
      const Complex<Real> inverse{mean.re / size, -mean.im / size}, first = times(m[0], inverse);
      if (std::fabs(first.re - 1) < kTolerance * (1 + std::fabs(first.im))) {
        bound[at].matrix = {
            {{1, first.im}, times(m[1], inverse), times(m[2], inverse), {1, -first.im}}};
        bound[at].form = Form::kUnit;
        owed = times(owed, mean);
        continue;
      }
    }
    for (int entry = 0; entry < 4; entry++) m[entry] = times(m[entry], owed);
    owed = {1, 0};
  }
}

}  // namespace
}  // namespace qsim::batch

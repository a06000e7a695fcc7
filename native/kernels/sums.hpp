// Sums over a region, taken in parts so that threads need no atomics and the result never varies.
#pragma once

#include <vector>

#include "kernels/common.hpp"

namespace qsim {

/// The bits of `bits` at the set bits of `mask`, packed together.
inline uint64_t gatherBits(Address bits, Address mask) {
  uint64_t packed = 0;
  for (int place = 0; mask; mask &= mask - 1, place++)
    packed |= uint64_t{(bits & mask & -mask) != 0} << place;
  return packed;
}

/// Calls `visit` with each subset of `mask`, in order, and with its bits at `chosen` packed
/// together.
template <class Visit>
void forEachOutcome(Address mask, Address chosen, Visit visit) {
  // From one subset to the next, a bit is set and those of the mask below it are cleared.
  uint64_t steps[kMaxAddressBits];
  for (Address rest = mask; rest; rest &= rest - 1) {
    steps[__builtin_ctzll(rest)] = gatherBits(mask & (rest ^ (rest - 1)), chosen);
  }
  uint64_t outcome = 0;
  for (Address subset = 0;; outcome ^= steps[__builtin_ctzll(subset)]) {
    visit(subset, outcome);
    if ((subset = nextSubset(subset, mask)) == 0) return;
  }
}

/// Appends a sum for each value of the bits `chosen`, given a part for each value of those `kept`.
inline void appendOutcomes(std::vector<double>& sums, const double* parts, Address kept,
                           Address chosen) {
  const size_t start = sums.size();
  sums.resize(start + Region{chosen}.size());
  forEachOutcome(kept, chosen,
                 [&](Address, uint64_t outcome) { sums[start + outcome] += *parts++; });
}

/// Appends the sum of each column of a table that is given row by row.
inline void appendColumnSums(std::vector<double>& sums, const std::vector<double>& table,
                             size_t columns) {
  const size_t start = sums.size();
  sums.resize(start + columns);
  for (size_t row = 0; row < table.size(); row += columns) {
    for (size_t column = 0; column < columns; column++) sums[start + column] += table[row + column];
  }
}

/// Adds each of the matrices that follow one another in `parts` to `sum`.
inline void addMatrices(std::vector<Complex<double>>& sum,
                        const std::vector<Complex<double>>& parts) {
  for (size_t first = 0; first < parts.size(); first += sum.size()) {
    for (size_t at = 0; at < sum.size(); at++) {
      sum[at] = {sum[at].re + parts[first + at].re, sum[at].im + parts[first + at].im};
    }
  }
}

inline Complex<double> sumOf(const std::vector<Complex<double>>& parts) {
  Complex<double> sum{0, 0};
  for (const Complex<double>& part : parts) sum = {sum.re + part.re, sum.im + part.im};
  return sum;
}

template <class Real>
QSIM_INLINE void addOverlap(Complex<double>& sum, const Complex<Real>& bra,
                            const Complex<Real>& ket) {
  addProduct(sum, Complex<double>{bra.re, -bra.im}, Complex<double>{ket.re, ket.im});
}

}  // namespace qsim

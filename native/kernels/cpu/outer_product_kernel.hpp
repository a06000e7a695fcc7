// The arithmetic of a partial trace on the CPU's vector unit.
#pragma once

#include "kernels/cpu/cells.hpp"

namespace qsim::cpu {
namespace {

/// An `OuterProductKernel`. All its arrays are aligned to a vector.
void addOuterProducts(const double* u, const double* v, uint32_t count, uint32_t size,
                      double* matrix) {
  constexpr uint32_t kLanes = kVectorBytes / sizeof(double);
  constexpr int kRows = 4;
  const auto load = [](const double* from) { return *reinterpret_cast<const DoubleVector*>(from); };
  for (uint32_t row = 0; row < size; row += kRows) {
    for (uint32_t column = 0; column < size; column += kLanes) {
      Complex<DoubleVector> sums[kRows] = {};
      for (uint32_t at = 0; at < 2 * size * count; at += 2 * size) {
        const Complex<DoubleVector> right{load(v + at + column), -load(v + at + size + column)};
        QSIM_UNROLL
        for (int r = 0; r < kRows; r++) {
          addProduct(sums[r], right, Complex<double>{u[at + row + r], u[at + size + row + r]});
        }
      }
      QSIM_UNROLL
      for (int r = 0; r < kRows; r++) {
        double* to = matrix + 2 * size * (row + r) + column;
        *reinterpret_cast<DoubleVector*>(to) += sums[r].re;
        *reinterpret_cast<DoubleVector*>(to + size) += sums[r].im;
      }
    }
  }
}

}  // namespace
}  // namespace qsim::cpu

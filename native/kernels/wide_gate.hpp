// A dense matrix on more qubits than a round takes. It makes a trip through memory of its own.
#pragma once

#include "kernels/common.hpp"

namespace qsim {

constexpr int kMaxWideTargets = 10;

struct WideGate {
  int targetCount;
  /// The address bit of each bit of the matrix's row and column numbers.
  Address targets[kMaxWideTargets];
  /// The first address of each set of amplitudes that the matrix mixes.
  Region sets;

  QSIM_INLINE Address offset(uint32_t row) const { return combine(row, targets, kMaxWideTargets); }
};

/// One entry of a matrix times a vector. The matrix is stored column by column.
template <class Real>
QSIM_INLINE Complex<Real> rowProduct(const Complex<Real>* matrix, const Complex<Real>* vector,
                                     uint32_t size, uint32_t row) {
  Complex<Real> sum{0, 0};
  for (uint32_t column = 0; column < size; column++) {
    addProduct(sum, vector[column], matrix[column * size + row]);
  }
  return sum;
}

}  // namespace qsim

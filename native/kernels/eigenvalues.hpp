// The eigenvalues of a Hermitian matrix, in two steps. The matrix is given row by row as re, im,
// and only its diagonal and what lies below it are used.
#pragma once

#include <cstddef>
#include <vector>

namespace qsim {

/// Clears one row and column beyond the diagonal's neighbours, by a Householder reflection of the
/// rows before it. Done for each row from the last down to 2, it leaves a tridiagonal matrix.
void reduceRow(double* matrix, size_t size, size_t row);

/// The eigenvalues of a tridiagonal matrix, in no order.
std::vector<double> tridiagonalEigenvalues(const double* matrix, size_t size);

}  // namespace qsim

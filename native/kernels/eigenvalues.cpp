#include "kernels/eigenvalues.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "failure.hpp"
#include "kernels/common.hpp"

namespace qsim {
namespace {

using Number = Complex<double>;

Number conjugate(Number a) {
  return {a.re, -a.im};
}

Number entryOf(const double* row, size_t column) {
  return {row[2 * column], row[2 * column + 1]};
}

}  // namespace

void reduceRow(double* matrix, size_t size, size_t row) {
  // A shorter row cannot move an eigenvalue of a density matrix, and its square would underflow.
  constexpr double kNegligibleSquare = 1e-200;
  double* last = matrix + 2 * size * row;
  std::vector<Number> v(row);
  double square = 0;
  for (size_t at = 0; at < row; at++)
    square += squaredMagnitude(v[at] = conjugate(entryOf(last, at)));
  if (!(square > kNegligibleSquare)) return;

  // The reflection is I - v v†, with v of length sqrt(2).
  const double length = std::sqrt(square);
  Number& pivot = v.back();
  const double magnitude = std::hypot(pivot.re, pivot.im);
  const Number phase = magnitude > kNegligibleSquare
                           ? Number{pivot.re / magnitude, pivot.im / magnitude}
                           : Number{1, 0};
  addProduct(pivot, phase, Number{length, 0});
  const double scale = 1 / std::sqrt(length * (length + magnitude));
  for (Number& part : v) part = {scale * part.re, scale * part.im};
  // No eigenvalue depends on the phase of an entry beside the diagonal.
  last[2 * row - 2] = length;
  last[2 * row - 1] = 0;

  // With w = A v - (v† A v / 2) v, the reflected matrix is A - v w† - w v†.
  std::vector<Number> w(row);
  for (size_t i = 0; i < row; i++) {
    const double* entries = matrix + 2 * size * i;
    Number sums[2] = {{entries[2 * i] * v[i].re, entries[2 * i] * v[i].im}, {0, 0}};
    const Number own = v[i];
    const auto add = [&](size_t j, Number& sum) {
      const Number entry = entryOf(entries, j);
      const Number product = times(entry, v[j]);
      sum = {sum.re + product.re, sum.im + product.im};
      addProduct(w[j], conjugate(entry), own);
    };
    for (size_t j = 0; j + 1 < i; j += 2) {
      add(j, sums[0]);
      add(j + 1, sums[1]);
    }
    if (i % 2 == 1) add(i - 1, sums[0]);
    w[i] = {sums[0].re + sums[1].re, sums[0].im + sums[1].im};
  }
  double mean = 0;
  for (size_t i = 0; i < row; i++) mean += v[i].re * w[i].re + v[i].im * w[i].im;
  for (size_t i = 0; i < row; i++) addProduct(w[i], v[i], Number{-mean / 2, 0});
  for (size_t i = 0; i < row; i++) {
    double* entries = matrix + 2 * size * i;
    const Number ownV = v[i];
    const Number ownW = w[i];
    for (size_t j = 0; j <= i; j++) {
      Number change = times(ownV, conjugate(w[j]));
      addProduct(change, ownW, conjugate(v[j]));
      entries[2 * j] -= change.re;
      entries[2 * j + 1] -= change.im;
    }
  }
}

/// QR steps with Wilkinson's shift, each of which chases a bulge down the diagonal.
std::vector<double> tridiagonalEigenvalues(const double* matrix, size_t size) {
  constexpr size_t kMaxStepsEach = 60;
  std::vector<double> diagonal(size);
  // `beside[i]` joins i - 1 and i.
  std::vector<double> beside(size + 1);
  double norm = 0;
  for (size_t i = 0; i < size; i++) {
    const double* entry = matrix + 2 * (size + 1) * i;
    diagonal[i] = entry[0];
    if (i > 0) beside[i] = std::hypot(entry[-2], entry[-1]);
    require(std::isfinite(diagonal[i] + beside[i]), "a matrix of finite numbers");
    norm = std::max(norm, std::abs(diagonal[i]) + beside[i]);
  }
  const double negligible = std::numeric_limits<double>::epsilon() * norm;
  for (size_t last = size - 1, steps = 0; last > 0;) {
    size_t first = last;
    while (first > 0 && std::abs(beside[first]) > negligible) first--;
    if (first == last) {
      last--;
      continue;
    }
    require(++steps <= kMaxStepsEach * size, "a matrix whose eigenvalues converge");
    const double half = (diagonal[last - 1] - diagonal[last]) / 2;
    const double root = std::copysign(std::hypot(half, beside[last]), half);
    double x = diagonal[first] - diagonal[last] + beside[last] * (beside[last] / (half + root));
    double bulge = beside[first + 1];
    for (size_t i = first; i < last; i++) {
      const double length = std::hypot(x, bulge);
      const double c = length > 0 ? x / length : 1;
      const double s = length > 0 ? bulge / length : 0;
      if (i > first) beside[i] = length;
      const double gap = diagonal[i + 1] - diagonal[i];
      const double moved = s * (s * gap + 2 * c * beside[i + 1]);
      diagonal[i] += moved;
      diagonal[i + 1] -= moved;
      x = beside[i + 1] = c * s * gap + (c * c - s * s) * beside[i + 1];
      if (i + 1 == last) break;
      bulge = s * beside[i + 2];
      beside[i + 2] *= c;
    }
  }
  return diagonal;
}

}  // namespace qsim

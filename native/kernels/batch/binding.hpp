// Works out one member's matrices from its angles and its outcomes.
#pragma once

#include "kernels/batch/program.hpp"

namespace qsim::batch {

/// Row by row. An amplitude of parity p becomes `m[3 p]` times itself plus `m[1 + p]` times its
/// partner, which is the usual product wherever partners differ in their parity.
template <class Real>
struct Matrix2 {
  Complex<Real> m[4];
};

/// What a kernel may leave out of a matrix. In `kUnit`, the real parts of the diagonal are 1.
enum class Form : uint8_t {
  kIdentity,
  kDiagonal,
  kReal,
  kRealAndImaginary,
  kUnit,
  kGeneral,
  kDense
};

/// An operation with one member's numbers.
template <class Real>
struct Bound {
  Matrix2<Real> matrix;
  Form form;
  /// What the operation itself would say, from slower memory.
  bool hasControls, hasAngle;
  /// The later operation that a diagonal one becomes a part of, or 0.
  uint8_t joins;
  uint32_t flips;
  TileParity signs;
};

/// One tile's view of a `TileParity`.
struct Parity {
  uint32_t mask;
  uint32_t odd;

  QSIM_INLINE Parity(const TileParity& signs, uint32_t tile)
      : mask(signs.inner), odd(parity(signs.outer & tile)) {}
  QSIM_INLINE uint32_t operator()(uint32_t x) const { return parity(x & mask) ^ odd; }
};

/// One tile's view of some wires.
struct Wires {
  const Wire* list;
  uint32_t count;
  uint32_t tile;

  QSIM_INLINE Parity signs(uint32_t at) const { return {list[at].signs, tile}; }

  /// For targets: their values, the first least significant. For controls: 0 if all of them hold.
  QSIM_INLINE uint32_t valueAt(uint32_t x) const {
    uint32_t value = 0;
    for (uint32_t at = 0; at < count; at++) value |= (signs(at)(x) ^ list[at].value) << at;
    return value;
  }

  QSIM_INLINE uint32_t flipsOf(uint32_t targets) const {
    uint32_t flips = 0;
    for (uint32_t at = 0; at < count; at++) flips ^= targets >> at & 1 ? list[at].flips : 0;
    return flips;
  }
};

/// A matrix on several targets, times `scale`, or its adjoint.
struct Dense {
  const double* entries;
  double scale;
  bool isAdjoint;
  Wires controls, targets;

  QSIM_INLINE Complex<double> at(uint32_t row, uint32_t column) const {
    const double* entry =
        entries + 2 * (isAdjoint ? column << targets.count | row : row << targets.count | column);
    return {scale * entry[0], (isAdjoint ? -scale : scale) * entry[1]};
  }
};

/// The amplitude at `x` after a dense matrix, one term at a time.
template <class Kernels, class Real>
QSIM_INLINE Complex<Real> denseRow(const Complex<Real>* tile, uint32_t x, const Dense& dense) {
  if (dense.controls.valueAt(x) != 0) return Kernels::get(tile, x);
  const uint32_t row = dense.targets.valueAt(x);
  Complex<double> sum{0, 0};
  // In the order of a Gray code, each term flips one more target.
  for (uint32_t term = 1, column = row;; term++) {
    addProduct(sum, dense.at(row, column), Kernels::get(tile, x));
    if (term >> dense.targets.count) return {static_cast<Real>(sum.re), static_cast<Real>(sum.im)};
    column ^= term & -term;
    x ^= dense.targets.list[highestBit(term & -term)].flips;
  }
}

/// The imaginary parts of <bra|P|ket> for the identity and for a wire's Paulis.
struct CrossSums {
  double i, x, y, z;
};

QSIM_INLINE Matrix2<double> product(const Matrix2<double>& later, const Matrix2<double>& earlier) {
  Matrix2<double> result;
  QSIM_UNROLL
  for (int at = 0; at < 4; at++) {
    result.m[at] = times(later.m[at & 2], earlier.m[at & 1]);
    addProduct(result.m[at], later.m[at | 1], earlier.m[at | 2]);
  }
  return result;
}

/// `crosses` says whether partners differ in their parity.
QSIM_INLINE Matrix2<double> adjoint(const Matrix2<double>& a, bool crosses) {
  const Complex<double> upper = crosses ? a.m[2] : a.m[1];
  const Complex<double> lower = crosses ? a.m[1] : a.m[2];
  return {{{a.m[0].re, -a.m[0].im},
           {upper.re, -upper.im},
           {lower.re, -lower.im},
           {a.m[3].re, -a.m[3].im}}};
}

/// `c` and `s` are of half the angle, but for a phase of all of it.
QSIM_INLINE Matrix2<double> rotation(FactorKind axis, double c, double s) {
  // clang-format off
  switch (axis) {
    case FactorKind::kI: return {{{c, -s}, {0, 0}, {0, 0}, {c, -s}}};
    case FactorKind::kX: return {{{c, 0}, {0, -s}, {0, -s}, {c, 0}}};
    case FactorKind::kY: return {{{c, 0}, {-s, 0}, {s, 0}, {c, 0}}};
    case FactorKind::kZ: return {{{c, -s}, {0, 0}, {0, 0}, {c, s}}};
    case FactorKind::kSignedX: return {{{c, 0}, {0, -s}, {0, s}, {c, 0}}};
    default: return {{{1, 0}, {0, 0}, {0, 0}, {c, s}}};
  }
  // clang-format on
}

/// A rotation about X, Y or Z times a matrix, in half the arithmetic of a product.
QSIM_INLINE void rotate(Matrix2<double>& a, FactorKind axis, double c, double s) {
  const auto set = [&](auto upper, auto lower) {
    a = {{upper(a.m[0], a.m[2]), upper(a.m[1], a.m[3]), lower(a.m[0], a.m[2]),
          lower(a.m[1], a.m[3])}};
  };
  using Entry = Complex<double>;
  if (axis == FactorKind::kZ) {
    set(
        [&](Entry u, Entry) {
          return Entry{c * u.re + s * u.im, c * u.im - s * u.re};
        },
        [&](Entry, Entry v) {
          return Entry{c * v.re - s * v.im, c * v.im + s * v.re};
        });
  } else if (axis == FactorKind::kY) {
    set(
        [&](Entry u, Entry v) {
          return Entry{c * u.re - s * v.re, c * u.im - s * v.im};
        },
        [&](Entry u, Entry v) {
          return Entry{c * v.re + s * u.re, c * v.im + s * u.im};
        });
  } else {
    set(
        [&](Entry u, Entry v) {
          return Entry{c * u.re + s * v.im, c * u.im - s * v.re};
        },
        [&](Entry u, Entry v) {
          return Entry{c * v.re + s * u.im, c * v.im - s * u.re};
        });
  }
}

QSIM_INLINE Matrix2<double> matrixAt(const double* n, double scale) {
  return {{{scale * n[0], scale * n[1]},
           {scale * n[2], scale * n[3]},
           {scale * n[4], scale * n[5]},
           {scale * n[6], scale * n[7]}}};
}

QSIM_INLINE Form formOf(const Matrix2<double>& a) {
  const bool isDiagonalReal = a.m[0].im == 0 && a.m[3].im == 0;
  const bool hasReal = a.m[1].re != 0 || a.m[2].re != 0;
  const bool hasImaginary = a.m[1].im != 0 || a.m[2].im != 0;
  if (!hasReal && !hasImaginary) {
    return isDiagonalReal && a.m[0].re == 1 && a.m[3].re == 1 ? Form::kIdentity : Form::kDiagonal;
  }
  if (!isDiagonalReal || (hasReal && hasImaginary)) return Form::kGeneral;
  return hasReal ? Form::kReal : Form::kRealAndImaginary;
}

/// What the factors of one pass are made from.
struct FactorSources {
  const double* numbers;
  const double* slots;
  const double* cosines;
  const double* sines;

  /// The digit of a Pauli string: 0 for I, then X, Y and Z.
  QSIM_INLINE uint32_t letterOf(const Factor& factor) const {
    return static_cast<uint64_t>(slots[factor.slot]) >> 2 * factor.source & 3;
  }

  QSIM_INLINE Matrix2<double> matrixOf(const Factor& factor) const {
    if (factor.kind < FactorKind::kFixed) {
      return rotation(factor.kind, cosines[factor.source], sines[factor.source]);
    }
    if (factor.kind == FactorKind::kFixed) return matrixAt(numbers + factor.source, 1);
    if (factor.kind == FactorKind::kChosen) {
      const uint32_t outcome = static_cast<uint32_t>(slots[factor.slot]);
      return matrixAt(numbers + factor.source + 8 * outcome, slots[factor.slot + 1]);
    }
    // A half turn is the Pauli but for a phase, which no output of a mixture can show.
    return rotation(static_cast<FactorKind>(letterOf(factor)), 0, 1);
  }

  /// The product of the factors whose times are from `from` up to `to`.
  QSIM_INLINE Matrix2<double> productOf(const Factor* factors, uint32_t count, uint32_t from,
                                        uint32_t to) const {
    Matrix2<double> result = rotation(FactorKind::kPhase, 1, 0);
    for (const Factor* factor = factors; factor < factors + count; factor++) {
      if (factor->time - from >= to - from) continue;
      if (factor->kind >= FactorKind::kX && factor->kind <= FactorKind::kZ) {
        rotate(result, factor->kind, cosines[factor->source], sines[factor->source]);
      } else if (factor->kind != FactorKind::kPauli || letterOf(*factor) != 0) {
        result = factor == factors ? matrixOf(*factor) : product(matrixOf(*factor), result);
      }
    }
    return result;
  }

  /// Writes the derivative by each rotation's angle, as it is in `Angle`, to its place in `slopes`.
  /// The sums are of the states after the last factor, and are carried back as one matrix.
  QSIM_INLINE void differentiate(const Factor* factors, uint32_t count, CrossSums sums,
                                 double* slopes) const {
    for (const Factor* factor = factors + count; factor-- > factors;) {
      // Its slope takes the place of its sine.
      const double half = factor->kind < FactorKind::kFixed ? sines[factor->source] : 0;
      if (factor->kind < FactorKind::kFixed) {
        const FactorKind axis = factor->kind;
        slopes[factor->source] = axis == FactorKind::kPhase ? sums.z - sums.i
                                 : axis == FactorKind::kI   ? 2 * sums.i
                                 : axis == FactorKind::kY   ? 2 * sums.y
                                 : axis == FactorKind::kZ   ? 2 * sums.z
                                                            : 2 * sums.x;
      }
      if (factor == factors) return;
      if (factor->kind >= FactorKind::kX && factor->kind <= FactorKind::kZ) {
        const double c = cosines[factor->source], s = half;
        const double cosine = c * c - s * s, sine = 2 * c * s;
        const auto turn = [&](double& u, double& v) {
          const double old = u;
          u = cosine * u + sine * v;
          v = cosine * v - sine * old;
        };
        if (factor->kind == FactorKind::kX) turn(sums.y, sums.z);
        if (factor->kind == FactorKind::kY) turn(sums.z, sums.x);
        if (factor->kind == FactorKind::kZ) turn(sums.x, sums.y);
        continue;
      }
      const Matrix2<double> own = factor->kind < FactorKind::kFixed
                                      ? rotation(factor->kind, cosines[factor->source], half)
                                      : matrixOf(*factor);
      const Matrix2<double> after{{{sums.z, 0}, {sums.x, -sums.y}, {sums.x, sums.y}, {-sums.z, 0}}};
      const Matrix2<double> before = product(adjoint(own, true), product(after, own));
      sums = {sums.i, before.m[2].re, before.m[2].im, before.m[0].re};
    }
  }
};

}  // namespace qsim::batch

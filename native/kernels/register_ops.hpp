// The arithmetic of a round, on amplitudes held in registers: numbers on the GPU, and vectors of
// them on the CPU. Every index is a compile-time constant, so no array reaches memory.
//
// `Merge` is how a condition that differs between vector lanes keeps the old value in some.
#pragma once

#include "kernels/common.hpp"

namespace qsim {

struct MergeAll {
  template <class Value>
  QSIM_INLINE Value operator()(const Value& changed, const Value&) const {
    return changed;
  }
};

/// A phase and an unnormalised rotation: eight multiply-adds a pair, where a 2x2 takes sixteen.
template <int kBits, int kTarget, int kPartner, class Value, class Real>
QSIM_INLINE void rotate(Complex<Value>* a, const Complex<Value>& partnerOff,
                        const Complex<Value>& partnerOn, Real tangent) {
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if (r >> kTarget & 1) continue;
    Complex<Value>& zero = a[r];
    Complex<Value>& one = a[r | 1 << kTarget];
    const Complex<Value> turned = times(one, r >> kPartner & 1 ? partnerOn : partnerOff);
    one.re = turned.re + tangent * zero.re;
    one.im = turned.im + tangent * zero.im;
    zero.re -= tangent * turned.re;
    zero.im -= tangent * turned.im;
  }
}

/// With w = (1 + i slope) v, takes two amplitudes u and v to u + first w and u + second w. That is
/// any 2x2 unitary in six multiply-adds, but for a factor on each result.
template <class Value>
struct Step {
  Value slope, first, second;
};

template <class Value, class Factor>
QSIM_INLINE void applyStep(Complex<Value>& u, Complex<Value>& v, const Step<Factor>& step) {
  const Complex<Value> w{v.re - step.slope * v.im, v.im + step.slope * v.re};
  v.re = u.re + step.second * w.re;
  v.im = u.im + step.second * w.im;
  u.re += step.first * w.re;
  u.im += step.first * w.im;
}

template <int kBits, int kTarget, int kPartner, class Value>
QSIM_INLINE void applySteps(Complex<Value>* a, const Step<Value>& partnerOff,
                            const Step<Value>& partnerOn) {
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if (r >> kTarget & 1) continue;
    applyStep(a[r], a[r | 1 << kTarget], r >> kPartner & 1 ? partnerOn : partnerOff);
  }
}

template <int kBits, int kMask, class Value>
QSIM_INLINE void phase(Complex<Value>* a, const Complex<Value>& factor) {
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    constexpr uint32_t kOddParities = 0x96696996;
    if (kMask == 0 || (kOddParities >> (r & kMask) & 1)) a[r] = times(a[r], factor);
  }
}

template <int kBits, int kTarget, class Value, class Merge>
QSIM_INLINE void flip(Complex<Value>* a, uint32_t registers, Merge merge) {
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if ((r >> kTarget & 1) || !(registers >> r & 1)) continue;
    const Complex<Value> zero = a[r];
    const Complex<Value> one = a[r | 1 << kTarget];
    a[r] = merge(one, zero);
    a[r | 1 << kTarget] = merge(zero, one);
  }
}

/// The registers whose number has `bit` set, as a mask of registers.
QSIM_INLINE constexpr uint32_t registersWith(int bit, int registerBits) {
  uint32_t registers = 0;
  for (int r = 0; r < 1 << registerBits; r++) registers |= static_cast<uint32_t>(r >> bit & 1) << r;
  return registers;
}

template <int kBit>
constexpr uint32_t kRegistersWith = registersWith(kBit, 5);

template <int kBits, class Value, class Real, class Merge>
QSIM_INLINE void scale(Complex<Value>* a, Complex<Real> factor, uint32_t registers, Merge merge) {
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if (registers >> r & 1) a[r] = merge(times(a[r], factor), a[r]);
  }
}

/// Multiplies the `kSize` registers `at` by a matrix given row by row.
template <int kSize, class Value, class Real, class Merge>
QSIM_INLINE void multiply(Complex<Value>* a, const int (&at)[kSize], const Complex<Real>* matrix,
                          Merge merge) {
  Complex<Value> in[kSize];
  QSIM_UNROLL
  for (int i = 0; i < kSize; i++) in[i] = a[at[i]];
  QSIM_UNROLL
  for (int row = 0; row < kSize; row++) {
    // The diagonal comes last, so that the last row's result can take its input's register.
    const int first = (row + 1) % kSize;
    Complex<Value> sum = times(in[first], matrix[kSize * row + first]);
    QSIM_UNROLL
    for (int i = 1; i < kSize; i++) {
      const int column = (first + i) % kSize;
      addProduct(sum, in[column], matrix[kSize * row + column]);
    }
    a[at[row]] = merge(sum, in[row]);
  }
}

template <int kBits, int kTarget, class Value, class Real, class Merge>
QSIM_INLINE void applyMatrix(Complex<Value>* a, const Complex<Real>* matrix, uint32_t registers,
                             Merge merge) {
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if ((r >> kTarget & 1) || !(registers >> r & 1)) continue;
    multiply<2>(a, {r, r | 1 << kTarget}, matrix, merge);
  }
}

template <int kBits, int kLow, int kHigh, class Value, class Real, class Merge>
QSIM_INLINE void applyPairMatrix(Complex<Value>* a, const Complex<Real>* matrix, uint32_t registers,
                                 Merge merge) {
  constexpr int kBoth = 1 << kLow | 1 << kHigh;
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if ((r & kBoth) || !(registers >> r & 1)) continue;
    multiply<4>(a, {r, r | 1 << kLow, r | 1 << kHigh, r | kBoth}, matrix, merge);
  }
}

/// A 4x4 unitary as six steps and a factor on its last row: 40 multiply-adds where the matrix takes
/// 64, all in place. Most need only the first four, and have 0 for the others' `first`.
/// src/plan/bind/pair-steps.ts works them out.
template <class Real>
struct PairSteps {
  Step<Real> steps[6];
  Real last[2];
};

/// One that keeps the parity: a step on each half, unless its `first` is 0, then a real factor on
/// each of the odd rows, and the last row's.
template <class Real>
struct ParitySteps {
  Step<Real> steps[2];
  Real odd[2];
  Real last[2];
};

template <int kBits, int kPair, int kU, int kV, class Value, class Real>
QSIM_INLINE void applyPairStep(Complex<Value>* a, const Step<Real> step) {
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if ((r & kPair) == 0) applyStep(a[r | kU], a[r | kV], step);
  }
}

template <int kBits, int kLow, int kHigh, class Value, class Real>
QSIM_INLINE void applyFirstPairSteps(Complex<Value>* a, const Step<Real>* steps, const Real* last) {
  constexpr int k1 = 1 << kLow;
  constexpr int k2 = 1 << kHigh;
  constexpr int k3 = k1 | k2;
  applyPairStep<kBits, k3, k2, k3>(a, steps[0]);
  applyPairStep<kBits, k3, k1, k3>(a, steps[1]);
  applyPairStep<kBits, k3, k1, k2>(a, steps[2]);
  applyPairStep<kBits, k3, k3, 0>(a, steps[3]);
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if ((r & k3) == k3) a[r] = times(a[r], Complex<Real>{last[0], last[1]});
  }
}

template <int kBits, int kLow, int kHigh, class Value, class Real>
QSIM_INLINE void applyLastPairSteps(Complex<Value>* a, const Step<Real>* steps) {
  constexpr int k1 = 1 << kLow;
  constexpr int k2 = 1 << kHigh;
  applyPairStep<kBits, k1 | k2, 0, k2>(a, steps[0]);
  applyPairStep<kBits, k1 | k2, 0, k1>(a, steps[1]);
}

template <int kBits, int kLow, int kHigh, class Value, class Real>
QSIM_INLINE void applyPairSteps(Complex<Value>* a, const PairSteps<Real>& pair) {
  applyFirstPairSteps<kBits, kLow, kHigh>(a, pair.steps, pair.last);
  if (pair.steps[4].first != 0) applyLastPairSteps<kBits, kLow, kHigh>(a, pair.steps + 4);
}

template <int kBits, int kLow, int kHigh, class Value, class Real>
QSIM_INLINE void applyParitySteps(Complex<Value>* a, const ParitySteps<Real> pair) {
  constexpr int k1 = 1 << kLow;
  constexpr int k2 = 1 << kHigh;
  constexpr int k3 = k1 | k2;
  if (pair.steps[0].first != 0) applyPairStep<kBits, k3, k1, k2>(a, pair.steps[0]);
  if (pair.steps[1].first != 0) applyPairStep<kBits, k3, 0, k3>(a, pair.steps[1]);
  QSIM_UNROLL
  for (int r = 0; r < 1 << kBits; r++) {
    if ((r & k3) == k3) {
      a[r] = times(a[r], Complex<Real>{pair.last[0], pair.last[1]});
    } else if (r & k3) {
      a[r] = {a[r].re * pair.odd[r >> kHigh & 1], a[r].im * pair.odd[r >> kHigh & 1]};
    }
  }
}

/// Multiplies each run of `kSize` real registers by a real matrix given column by column. Half of
/// the rows are summed at a time, so that their sums stay in the machine's registers.
template <int kRegisters, int kSize, class Value, class Real>
QSIM_INLINE void multiplyReal(Value* a, const Real* matrix) {
  constexpr int kRuns = kRegisters / kSize;
  Value sums[kRegisters];
  QSIM_UNROLL
  for (int first = 0; first < kSize; first += kSize / 2) {
    QSIM_UNROLL
    for (int column = 0; column < kSize; column++) {
      QSIM_UNROLL
      for (int at = 0; at < kRuns * kSize / 2; at++) {
        const int row = first + at / kRuns;
        const int run = at % kRuns * kSize;
        const Real entry = matrix[kSize * column + row];
        sums[run + row] =
            column == 0 ? a[run] * entry : multiplyAdd(a[run + column], entry, sums[run + row]);
      }
    }
  }
  QSIM_UNROLL
  for (int r = 0; r < kRegisters; r++) a[r] = sums[r];
}

}  // namespace qsim

// The arithmetic of a round, on amplitudes held in registers. A value is one number on the GPU and
// a vector of them on the CPU. Every index is a compile-time constant, so no array reaches memory.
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

}  // namespace qsim

// A batch's loops over a tile, for a team whose threads each take every so many amplitudes.
//
// `Team` has `rank`, `size`, `sync`, `any`, `addTo`, `earliest`, `increment`, `reserve` and
// `isStopped`. It is a GPU block, or in the tests one thread of the host.
#pragma once

#include "kernels/batch/binding.hpp"
#include "kernels/batch/task.hpp"

namespace qsim::batch {
namespace {

template <class RealType, class Team>
struct StridedKernels : Team {
  using Real = RealType;
  using Amplitude = Complex<Real>;
  using Team::rank, Team::size, Team::sync;

  struct Halves {
    double even, odd;
  };

  /// Shared memory is slower than the arithmetic, so two operations share a trip through it.
  static constexpr bool kPairsOperations = true;
  /// Threads that are served together must differ in this many low bits of their addresses.
  static constexpr uint32_t kBankBits = sizeof(Real) == 4 ? 4 : 3;

  QSIM_INLINE static Amplitude get(const Amplitude* state, uint32_t x) { return state[x]; }
  QSIM_INLINE static void set(Amplitude* state, uint32_t x, Amplitude value) { state[x] = value; }

  QSIM_INLINE bool isLeader() const { return rank() == 0; }
  /// Whether the work is to end.
  QSIM_INLINE bool poll() const { return Team::any(isLeader() && Team::isStopped()); }
  QSIM_INLINE void simplify(Bound<Real>*, uint32_t, bool, uint32_t) const {}

  template <class Body>
  QSIM_INLINE void forEach(uint32_t count, Body body) const {
    for (uint32_t at = rank(); at < count; at += size()) body(at);
  }

  QSIM_INLINE void clearSums(double* sums, uint32_t count) const {
    forEach(count * kMaxWarps, [&](uint32_t at) { sums[at] = 0; });
  }

  QSIM_INLINE double total(const volatile double* sums, uint32_t at) const {
    double sum = 0;
    for (uint32_t warp = 0; 32 * warp < size(); warp++) sum += sums[at * kMaxWarps + warp];
    return sum;
  }

  template <class AngleAt>
  QSIM_INLINE void sinesAndCosines(uint32_t count, AngleAt angleAt, double* sines,
                                   double* cosines) const {
    forEach(count, [&](uint32_t at) { sineAndCosine(angleAt(at), sines + at, cosines + at); });
  }

  QSIM_INLINE void clear(Amplitude* state, uint32_t bits) const {
    forEach(1 << bits, [&](uint32_t x) { state[x] = {0, 0}; });
  }

  /// Whether any amplitude is not 0. A tile is a multiple of four amplitudes for each thread.
  QSIM_INLINE bool load(Amplitude* tile, const Amplitude* state, uint32_t first, LinearMap place,
                        const uint32_t* words, uint32_t bits) const {
    const uint32_t own = first ^ place(words, rank());
    bool hasAny = false;
    for (uint32_t x = 0; x < 1u << bits; x += 4 * size()) {
      Amplitude values[4];
      QSIM_UNROLL
      for (uint32_t k = 0; k < 4; k++) values[k] = state[own ^ place(words, x + k * size())];
      QSIM_UNROLL
      for (uint32_t k = 0; k < 4; k++) {
        hasAny |= values[k].re != 0 || values[k].im != 0;
        tile[x + k * size() + rank()] = values[k];
      }
    }
    return Team::any(hasAny);
  }

  QSIM_INLINE void store(const Amplitude* tile, Amplitude* state, uint32_t first, LinearMap place,
                         const uint32_t* words, uint32_t bits) const {
    const uint32_t own = first ^ place(words, rank());
    for (uint32_t x = 0; x < 1u << bits; x += size())
      state[own ^ place(words, x)] = tile[x + rank()];
  }

  QSIM_INLINE void apply(Amplitude* tile, uint32_t bits, const Bound<Real>& bound,
                         const Wires& controls) const {
    const Matrix2<Real> matrix = bound.matrix;
    const Parity signs(bound.signs, controls.tile);
    const uint32_t flips = bound.flips;
    if (flips == 0) {
      return forEach(1 << bits, [&](uint32_t x) {
        if (controls.valueAt(x) == 0) tile[x] = times(tile[x], diagonal(matrix, signs(x)));
      });
    }
    const Gap gap(flips, kBankBits - 1);
    const uint32_t crosses = parity(flips & signs.mask);
    forEach(1 << (bits - 1), [&](uint32_t k) {
      const uint32_t x = gap.open(k) ^ gap.shift(k);
      if (controls.valueAt(x) != 0) return;
      Amplitude a = tile[x], b = tile[x ^ flips];
      mix(a, b, matrix, signs(x), crosses);
      tile[x] = a;
      tile[x ^ flips] = b;
    });
  }

  /// The two have no controls, and flip differently unless both are diagonal.
  QSIM_INLINE void applyTwo(Amplitude* tile, uint32_t bits, const Bound<Real>& first,
                            const Bound<Real>& second, uint32_t outer) const {
    const bool isDiagonal[2] = {first.flips == 0, second.flips == 0};
    // A diagonal operation is content with any partner.
    const uint32_t top = 1u << (bits - 1);
    const uint32_t f = first.flips ? first.flips : second.flips == top ? top / 2 : top;
    const uint32_t g = second.flips ? second.flips : f == top ? top / 2 : top;
    const uint32_t larger = f > g ? f : g, smaller = f > g ? g : f;
    const uint32_t reduced = (larger ^ smaller) < smaller ? larger ^ smaller : smaller;
    const Gap low(reduced, kBankBits - 1), high(larger, kBankBits - 2);
    const Matrix2<Real> m = first.matrix, n = second.matrix;
    const Parity s(first.signs, outer), t(second.signs, outer);
    const uint32_t sf = parity(s.mask & f), sg = parity(s.mask & g);
    const uint32_t tf = parity(t.mask & f), tg = parity(t.mask & g);
    if (!isDiagonal[0] && !isDiagonal[1] && sf && tg && !sg && !tf) {
      // On two qubits, each thread starts where both are 0, and has no entries to choose between.
      return forEach(1 << (bits - 2), [&](uint32_t k) {
        uint32_t x = high.open(low.open(k));
        x ^= (s(x) ? f : 0) ^ (t(x) ? g : 0);
        Amplitude a = tile[x], b = tile[x ^ f], c = tile[x ^ g], d = tile[x ^ f ^ g];
        mix(a, b, m, 0, 1);
        mix(c, d, m, 0, 1);
        mix(a, c, n, 0, 1);
        mix(b, d, n, 0, 1);
        tile[x] = a;
        tile[x ^ f] = b;
        tile[x ^ g] = c;
        tile[x ^ f ^ g] = d;
      });
    }
    forEach(1 << (bits - 2), [&](uint32_t k) {
      const uint32_t x = high.open(low.open(k)) ^ low.shift(k) ^ high.shift(k);
      Amplitude a = tile[x], b = tile[x ^ f], c = tile[x ^ g], d = tile[x ^ f ^ g];
      const uint32_t p = s(x), q = t(x);
      if (isDiagonal[0]) {
        scale(a, b, m, p, sf);
        scale(c, d, m, p ^ sg, sf);
      } else {
        mix(a, b, m, p, sf);
        mix(c, d, m, p ^ sg, sf);
      }
      if (isDiagonal[1]) {
        scale(a, c, n, q, tg);
        scale(b, d, n, q ^ tf, tg);
      } else {
        mix(a, c, n, q, tg);
        mix(b, d, n, q ^ tf, tg);
      }
      tile[x] = a;
      tile[x ^ f] = b;
      tile[x ^ g] = c;
      tile[x ^ f ^ g] = d;
    });
  }

  QSIM_INLINE void applyDense(Amplitude* tile, Amplitude* spare, uint32_t bits,
                              const Dense& dense) const {
    forEach(1 << bits, [&](uint32_t x) { spare[x] = denseRow<StridedKernels>(tile, x, dense); });
    sync();
    forEach(1 << bits, [&](uint32_t x) { tile[x] = spare[x]; });
  }

  /// This thread's part of the sum of conj(v) P v, without its signs, for each parity.
  QSIM_INLINE Halves sumPauli(const Amplitude* tile, uint32_t bits, uint32_t flips,
                              Parity signs) const {
    const bool isImaginary = parity(flips & signs.mask);
    Halves sums{0, 0};
    const auto add = [&](uint32_t x, double term) {
      const bool isOdd = signs(x);
      sums.even += isOdd ? 0 : term;
      sums.odd += isOdd ? term : 0;
    };
    if (flips == 0) {
      forEach(1 << bits, [&](uint32_t x) { add(x, squaredMagnitude(tile[x])); });
      return sums;
    }
    // Partners add the same.
    const Gap gap(flips, kBankBits - 1);
    forEach(1 << (bits - 1), [&](uint32_t k) {
      const uint32_t x = gap.open(k) ^ gap.shift(k);
      const Amplitude a = tile[x], b = tile[x ^ flips];
      add(x, 2 * (isImaginary ? a.re * b.im - a.im * b.re : a.re * b.re + a.im * b.im));
    });
    return sums;
  }

  QSIM_INLINE void addPauli(Amplitude* to, const Amplitude* from, uint32_t bits, uint32_t flips,
                            Parity signs, Real weight) const {
    const Amplitude factor =
        parity(flips & signs.mask) ? Amplitude{0, -weight} : Amplitude{weight, 0};
    forEach(1 << bits, [&](uint32_t x) {
      addProduct(to[x], from[x ^ flips], signs(x) ? Amplitude{-factor.re, -factor.im} : factor);
    });
  }

  /// This thread's part, where the controls hold.
  QSIM_INLINE CrossSums cross(uint32_t, const Amplitude* bra, const Amplitude* ket, uint32_t bits,
                              uint32_t flips, Parity signs, const Wires& controls) const {
    const Real partnerSign = parity(flips & signs.mask) ? -1 : 1;
    // A diagonal operation needs only i and z, and is content with any partner.
    const uint32_t mask = flips ? flips : 1u << (bits - 1);
    const Real maskSign = parity(mask & signs.mask) ? -1 : 1;
    const Gap gap(mask, kBankBits - 1);
    Real i = 0, x = 0, y = 0, z = 0;
    forEach(1 << (bits - 1), [&](uint32_t k) {
      const uint32_t at = gap.open(k) ^ gap.shift(k);
      const Amplitude none{0, 0};
      const Amplitude a = controls.valueAt(at) == 0 ? bra[at] : none, b = ket[at];
      const Amplitude c = controls.valueAt(at ^ mask) == 0 ? bra[at ^ mask] : none,
                      d = ket[at ^ mask];
      const Real sign = signs(at) ? -1 : 1;
      i += imaginary(a, b) + imaginary(c, d);
      z += sign * (imaginary(a, b) + maskSign * imaginary(c, d));
      x += (partnerSign < 0 ? 1 : sign) * (imaginary(a, d) + imaginary(c, b));
      y -= sign * (real(a, d) + partnerSign * real(c, b));
    });
    return {i, x, y, z};
  }

  /// `cross` and then `apply` on both states, without controls, where partners differ in their
  /// parity.
  QSIM_INLINE CrossSums crossAndApply(Amplitude* bra, Amplitude* ket, uint32_t bits,
                                      const Bound<Real>& bound, uint32_t outer) const {
    const uint32_t flips = bound.flips;
    const Matrix2<Real> matrix = bound.matrix;
    const Parity signs(bound.signs, outer);
    const Gap gap(flips, kBankBits - 1);
    Real x = 0, y = 0, z = 0;
    forEach(1 << (bits - 1), [&](uint32_t k) {
      const uint32_t even = gap.open(k) ^ (signs(gap.open(k)) ? flips : 0), odd = even ^ flips;
      Amplitude a = bra[even], b = ket[even], c = bra[odd], d = ket[odd];
      x += imaginary(a, d) + imaginary(c, b);
      y += real(c, b) - real(a, d);
      z += imaginary(a, b) - imaginary(c, d);
      mix(a, c, matrix, 0, 1);
      mix(b, d, matrix, 0, 1);
      bra[even] = a;
      ket[even] = b;
      bra[odd] = c;
      ket[odd] = d;
    });
    return {0, x, y, z};
  }

 private:
  /// The parts of conj(a) b.
  QSIM_INLINE static Real real(Amplitude a, Amplitude b) { return a.re * b.re + a.im * b.im; }
  QSIM_INLINE static Real imaginary(Amplitude a, Amplitude b) { return a.re * b.im - a.im * b.re; }

  /// Numbers the pairs of a mask, by leaving out its highest bit. If that is a bank's bit, some
  /// threads start from the other end of their pair, so that they still use all the banks.
  struct Gap {
    uint32_t above, spread, chooser;

    QSIM_INLINE Gap(uint32_t flips, uint32_t chooserBit)
        : above(~0u << highestBit(flips)),
          spread(flips >> kBankBits ? 0 : flips),
          chooser(1u << chooserBit) {}
    QSIM_INLINE uint32_t open(uint32_t k) const { return k + (k & above); }
    QSIM_INLINE uint32_t shift(uint32_t k) const { return k & chooser ? spread : 0; }
  };

  QSIM_APART static void sineAndCosine(double angle, double* sine, double* cosine) {
    sincos(angle, sine, cosine);
  }

  QSIM_INLINE static Amplitude diagonal(const Matrix2<Real>& matrix, uint32_t isOdd) {
    return isOdd ? matrix.m[3] : matrix.m[0];
  }

  QSIM_INLINE static void scale(Amplitude& a, Amplitude& b, const Matrix2<Real>& matrix,
                                uint32_t isOdd, uint32_t crosses) {
    a = times(a, diagonal(matrix, isOdd));
    b = times(b, diagonal(matrix, isOdd ^ crosses));
  }

  QSIM_INLINE static void mix(Amplitude& a, Amplitude& b, const Matrix2<Real>& matrix,
                              uint32_t isOdd, uint32_t crosses) {
    const Amplitude oldA = a, oldB = b;
    scale(a, b, matrix, isOdd, crosses);
    addProduct(a, oldB, isOdd ? matrix.m[2] : matrix.m[1]);
    addProduct(b, oldA, isOdd ^ crosses ? matrix.m[2] : matrix.m[1]);
  }
};

}  // namespace
}  // namespace qsim::batch

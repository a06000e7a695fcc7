// A trip through memory that takes many Pauli strings at once, to measure them or to apply their
// sum.
//
// A string pairs each address with its exclusive or with a mask. So a tile here is not a set of
// address bits but the span of the four lowest and a few such masks, however many bits those have.
#pragma once

#include "kernels/common.hpp"

namespace qsim {

constexpr int kPauliLowBits = 4;
constexpr int kMinPauliTileBits = 8;
constexpr int kMaxPauliTileBits = 12;
/// A tile fits an L1 cache, and the shared memory that a GPU block has without asking.
constexpr size_t kPauliTileBytes = 32 << 10;
constexpr size_t kMaxPauliTerms = 256;

/// Neighbouring terms with the same `flips` and `imaginary` share their products.
struct PauliTerm {
  /// In the tile's coordinates: what the string flips, and the bits whose parity gives its sign.
  uint32_t flips;
  uint32_t signs;
  /// The bits of the tile's first address that add to that parity.
  Address outerSigns;
  /// Whether an odd number of bits are both flipped and signs.
  bool imaginary;
  double weight;

  QSIM_INLINE bool sharesProducts(const PauliTerm& other) const {
    return flips == other.flips && imaginary == other.imaginary;
  }
};

/// With s the sign at address j, and a' the amplitude at its partner:
/// - without a destination, it sums s conj(a') a over j for each term, and keeps the real part, or
///   the imaginary part if the term is imaginary;
/// - with one, it adds weight s a', times i if imaginary, at j with the destination's bit set.
struct PauliPass {
  int tileBits;
  Address basis[kMaxPauliTileBits];
  /// The address bits that number the tiles, and those at which an amplitude counts as 0.
  Address outer;
  Address absent;
  Address destination;

  QSIM_INLINE Address offset(uint32_t place) const {
    return combine(place, basis, kMaxPauliTileBits);
  }
};

template <class Value>
QSIM_INLINE Value pauliProduct(const Complex<Value>& own, const Complex<Value>& partner,
                               bool imaginary) {
  return imaginary ? partner.re * own.im - partner.im * own.re
                   : partner.re * own.re + partner.im * own.im;
}

template <class Value>
QSIM_INLINE void addPauliImage(Complex<Value>& sum, const Complex<Value>& partner, Value weight,
                               bool imaginary) {
  sum.re += weight * (imaginary ? -partner.im : partner.re);
  sum.im += weight * (imaginary ? partner.re : partner.im);
}

}  // namespace qsim

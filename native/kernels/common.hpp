// What every kernel shares: bit tricks, complex numbers and sets of addresses.
//
// On every back end a shard is an array of interleaved (re, im) pairs, so only the tile kernels
// know about vector lanes or warps.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define QSIM_INLINE __host__ __device__ __forceinline__
#else
#define QSIM_INLINE inline __attribute__((always_inline))
#endif

/// For a long function that is called rarely, and whose registers its callers should not pay for.
#ifdef __CUDACC__
#define QSIM_APART __host__ __device__ __noinline__
#else
#define QSIM_APART inline
#endif

#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
#define QSIM_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define QSIM_UNROLL
#else
#define QSIM_UNROLL _Pragma("GCC unroll 32")
#endif

namespace qsim {

/// The WebAssembly build has neither GPUs nor ranks, and shares no memory with JavaScript's arrays.
#ifdef __wasm__
constexpr bool kIsWasm = true;
#else
constexpr bool kIsWasm = false;
#endif

/// The position of an amplitude, or a set of the bits of such a position.
using Address = uint64_t;

/// JavaScript's numbers hold addresses exactly up to here.
constexpr int kMaxAddressBits = 52;

enum class Precision { kSingle, kDouble };

constexpr size_t amplitudeBytes(Precision precision) {
  return precision == Precision::kSingle ? 8 : 16;
}

QSIM_INLINE constexpr Address addressBit(int position) {
  return Address{1} << position;
}

QSIM_INLINE int countBits(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

/// The position of the highest bit of a word that is not 0.
QSIM_INLINE int highestBit(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(bits);
#else
  return 31 - __builtin_clz(bits);
#endif
}

QSIM_INLINE uint32_t parity(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(static_cast<uint32_t>(bits) ^ static_cast<uint32_t>(bits >> 32)) & 1;
#else
  return __builtin_parityll(bits);
#endif
}

/// The exclusive or of `columns[i]` over the set bits i of `bits`.
template <class Column>
QSIM_INLINE Column combine(uint64_t bits, const Column* columns, int count) {
  Column sum = 0;
  QSIM_UNROLL
  for (int i = 0; i < count; i++) {
    if (bits >> i & 1) sum ^= columns[i];
  }
  return sum;
}

/// `Value` is a float, a double or a vector of them.
template <class Value>
struct alignas(2 * sizeof(Value) <= 16 ? 2 * sizeof(Value) : sizeof(Value)) Complex {
  Value re, im;
};

template <class Value, class Factor>
QSIM_INLINE Value multiplyAdd(Value a, Factor b, Value c) {
#ifdef __CUDA_ARCH__
  return fma(a, b, c);
#else
  return a * b + c;
#endif
}

template <class Value, class Factor>
QSIM_INLINE Complex<Value> times(const Complex<Value>& a, const Complex<Factor>& b) {
  // Each part of `a` is last read where its own new value is made, so it can keep its register.
  const Value fromIm = a.im * b.im;
  const Value fromRe = a.re * b.im;
  return {multiplyAdd(a.re, b.re, -fromIm), multiplyAdd(a.im, b.re, fromRe)};
}

template <class Value, class Factor>
QSIM_INLINE void addProduct(Complex<Value>& sum, const Complex<Value>& a,
                            const Complex<Factor>& b) {
  sum.re += a.re * b.re;
  sum.im += a.re * b.im;
  sum.re -= a.im * b.im;
  sum.im += a.im * b.re;
}

template <class Real>
QSIM_INLINE double squaredMagnitude(const Complex<Real>& a) {
  const double re = a.re;
  const double im = a.im;
  return re * re + im * im;
}

/// The addresses whose `free` bits take every value while the others are those of `fixed`.
struct Region {
  Address free = 0;
  Address fixed = 0;

  QSIM_INLINE uint64_t size() const { return uint64_t{1} << countBits(free); }

  bool overlaps(const Region& other) const {
    return ((fixed ^ other.fixed) & ~(free | other.free)) == 0;
  }

  /// The smallest region that holds both.
  Region hull(const Region& other) const {
    const Address wider = free | other.free | (fixed ^ other.fixed);
    return {wider, fixed & ~wider};
  }
};

/// Spreads the bits of a counter over the set bits of a mask, one step for each gap in the mask.
class Spreader {
 public:
  Spreader() = default;

  explicit Spreader(Address mask) {
    for (int position = 0; mask >> position; position++) {
      if (mask >> position & 1) continue;
      const int width = __builtin_ctzll(mask >> position);
      start_[gaps_] = static_cast<uint8_t>(position);
      width_[gaps_++] = static_cast<uint8_t>(width);
      position += width;
    }
  }

  QSIM_INLINE Address operator()(uint64_t counter) const {
    for (int gap = 0; gap < gaps_; gap++) {
      const Address below = counter & (addressBit(start_[gap]) - 1);
      counter = (counter ^ below) << width_[gap] | below;
    }
    return counter;
  }

 private:
  int gaps_ = 0;
  uint8_t start_[kMaxAddressBits / 2 + 2] = {};
  uint8_t width_[kMaxAddressBits / 2 + 2] = {};
};

/// The next larger subset of `mask`, or 0 after the last.
QSIM_INLINE Address nextSubset(Address subset, Address mask) {
  return (subset - mask) & mask;
}

}  // namespace qsim

// A cell is a vector of real parts and a vector of imaginary parts, so arithmetic on cells needs no
// shuffles. The build gives the vectors' size, and nothing here is visible outside its own object
// file.
#pragma once

#include <type_traits>
#include <utility>

#include "kernels/cpu/vector_pass.hpp"

namespace qsim::cpu {
namespace {

constexpr int kVectorBytes = QSIM_VECTOR_BYTES;
constexpr int kRegisterBits = QSIM_REGISTER_BITS;
constexpr int kRegisters = 1 << kRegisterBits;

typedef float FloatVector __attribute__((vector_size(kVectorBytes)));
typedef double DoubleVector __attribute__((vector_size(kVectorBytes)));

template <class Real, class Vector>
struct Cells {
  using Integer = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  using LaneMask = decltype(Vector{} < Vector{});
  using Cell = Complex<Vector>;
  using Amplitude = Complex<Real>;

  static constexpr int kLanes = kVectorBytes / sizeof(Real);
  static constexpr int kLaneBits = __builtin_ctz(kLanes);
  static constexpr auto kEachLane = std::make_integer_sequence<int, kLanes>();

  template <int... kFrom>
  static QSIM_INLINE Vector shuffle(Vector a, Vector b) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, kFrom...);
#else
    return __builtin_shuffle(a, b, LaneMask{kFrom...});
#endif
  }

  template <int... kLane>
  static QSIM_INLINE Cell split(const Amplitude* from, std::integer_sequence<int, kLane...>) {
    const Vector* halves = reinterpret_cast<const Vector*>(from);
    return {shuffle<(2 * kLane)...>(halves[0], halves[1]),
            shuffle<(2 * kLane + 1)...>(halves[0], halves[1])};
  }

  template <int... kLane>
  static QSIM_INLINE void join(Amplitude* to, Cell cell, std::integer_sequence<int, kLane...>) {
    Vector* halves = reinterpret_cast<Vector*>(to);
    halves[0] = shuffle<(kLane / 2 + kLane % 2 * kLanes)...>(cell.re, cell.im);
    halves[1] = shuffle<((kLanes + kLane) / 2 + kLane % 2 * kLanes)...>(cell.re, cell.im);
  }

  struct MergeLanes {
    LaneMask lanes;

    QSIM_INLINE Cell operator()(const Cell& changed, const Cell& old) const {
      return {lanes < 0 ? changed.re : old.re, lanes < 0 ? changed.im : old.im};
    }
  };

  template <int... kLane>
  static QSIM_INLINE LaneMask lanesWithout(Address bits, std::integer_sequence<int, kLane...>) {
    return (LaneMask{kLane...} & static_cast<Integer>(bits & (kLanes - 1))) == 0;
  }
};

}  // namespace
}  // namespace qsim::cpu

// The part of a pass's kernel that one thread runs by itself. It is plain C++, so that the tests'
// pretend GPUs run the same code.
#pragma once

#include <cstring>
#include <type_traits>

#include "kernels/cuda/device_pass.hpp"

namespace qsim::cuda {

/// One thread's amplitudes, and its place in the program. `Registers` has `get` and `set`, and
/// `rejoin` for after a branch that only some of a warp's threads take.
///
/// A multiprocessor goes on with a warp that has arithmetic to do, so the others make little
/// headway between two ops. Each instruction from the end of a case to the next jump therefore
/// counts.
template <class Real, class Registers>
struct Thread {
  static constexpr int kBits = kRegisterBits<Real>;

  template <int kCount>
  struct alignas(16) Numbers {
    Complex<Real> values[kCount];
  };

  /// Copied, numbers are loaded once and not for each use. In f64 those of a pair do not fit the
  /// registers.
  template <class T>
  using Loaded = std::conditional_t<sizeof(Real) == 4, const T, const T&>;

  Registers amplitudes;
  uint32_t number;
  uint32_t tests;
  Address outer;
  /// The op that is to run next, and its place.
  DeviceOp next;
  const DeviceOp* upcoming;

  QSIM_INLINE void start(const DeviceWalk& walk) {
    upcoming = walk.ops();
    next = *upcoming;
  }

  QSIM_INLINE const Entry<Real>* nextEntry() const {
    return reinterpret_cast<const Entry<Real>*>(reinterpret_cast<const char*>(upcoming) +
                                                next.toEntry<Real>(tests));
  }

  /// Moves on to the next op, and returns its code.
  QSIM_INLINE uint32_t advance(const Entry<Real>*& data, Real* values) {
    const uint32_t code = next.code();
    const uint32_t isLoaded = next.bits & DeviceOp::kFollowsFactor;
#ifdef __CUDA_ARCH__
    // As PTX, all this stays before the jump, and is not copied into the cases.
    asm volatile(
        "{ .reg .u64 bytes; cvt.u64.u32 bytes, %4; add.u64 %0, %1, bytes; add.u64 %1, %1, 8;"
        "ld.global.nc.v2.u32 {%2, %3}, [%1]; }"
        : "=l"(data), "+l"(upcoming), "=r"(next.bits), "=r"(next.data)
        : "r"(next.toEntry<Real>(tests)));
    __builtin_assume(__isGlobal(data));
    if constexpr (sizeof(Real) == 4) {
      asm volatile(
          "{ .reg .pred p; setp.eq.u32 p, %7, 0;"
          "@p ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%6];"
          "@p ld.global.nc.v2.f32 {%4, %5}, [%6 + 16]; }"
          : "+f"(values[0]), "+f"(values[1]), "+f"(values[2]), "+f"(values[3]), "+f"(values[4]),
            "+f"(values[5])
          : "l"(data), "r"(isLoaded));
    } else {
      asm volatile(
          "{ .reg .pred p; setp.eq.u32 p, %7, 0;"
          "@p ld.global.nc.v2.f64 {%0, %1}, [%6];"
          "@p ld.global.nc.v2.f64 {%2, %3}, [%6 + 16];"
          "@p ld.global.nc.v2.f64 {%4, %5}, [%6 + 32]; }"
          : "+d"(values[0]), "+d"(values[1]), "+d"(values[2]), "+d"(values[3]), "+d"(values[4]),
            "+d"(values[5])
          : "l"(data), "r"(isLoaded));
    }
#else
    data = nextEntry();
    if (!isLoaded) memcpy(values, data, sizeof data->values);
    next = *++upcoming;
#endif
    return code;
  }

  template <class T>
  static QSIM_INLINE const T& as(const Entry<Real>* data) {
    return *reinterpret_cast<const T*>(data);
  }

  QSIM_INLINE bool holds(const DeviceCondition& condition) const {
    return (outer & condition.outerMask) == condition.outerValue &&
           (number & condition.threadMask) == condition.threadValue;
  }

#define QSIM_CHANGE(...)       \
  Complex<Real> a[1 << kBits]; \
  amplitudes.get(a);           \
  __VA_ARGS__;                 \
  amplitudes.set(a)
// Each case exists only if the precision has that many register bits.
#define QSIM_CASE(code, exists, ...) \
  case code:                         \
    if constexpr (exists) {          \
      QSIM_CHANGE(__VA_ARGS__);      \
      break;                         \
    }                                \
    return nullptr;
#define QSIM_CONDITIONAL(code, exists, ...)         \
  case code:                                        \
    if constexpr (exists) {                         \
      DeviceCondition condition;                    \
      memcpy(&condition, values, sizeof condition); \
      if (holds(condition)) {                       \
        QSIM_CHANGE(__VA_ARGS__);                   \
      }                                             \
      amplitudes.rejoin();                          \
      break;                                        \
    }                                               \
    return nullptr;
#define QSIM_ORDERED(target, other)                                                         \
  QSIM_CASE(kRotateCode + 5 * target + other, target < kBits && other < kBits,              \
            rotate<kBits, target, other>(a, off, on, values[4]))                            \
  QSIM_CASE(kStepCode + 5 * target + other, target < kBits && other < kBits,                \
            applySteps<kBits, target, other>(a, steps[0], steps[1]))                        \
  QSIM_CONDITIONAL(kRegisterFlipCode + 5 * target + other, target < kBits && other < kBits, \
                   flip<kBits, target>(a, kRegistersWith<other>, typename Registers::Move()))
#define QSIM_PAIR(low, high)                                                           \
  QSIM_ORDERED(low, high)                                                              \
  QSIM_ORDERED(high, low)                                                              \
  QSIM_CASE(kPairStepsCode + 5 * low + high, high < kBits,                             \
            Loaded<PairSteps<Real>> pair = as<PairSteps<Real>>(data);                  \
            applyPairSteps<kBits, low, high>(a, steps, pair))                          \
  QSIM_CASE(kParityStepsCode + 5 * low + high, high < kBits,                           \
            applyParitySteps<kBits, low, high>(a, steps, as<ParitySteps<Real>>(data))) \
  QSIM_CONDITIONAL(                                                                    \
      kPairMatrixCode + 5 * low + high, high < kBits,                                  \
      Loaded<Numbers<16>> matrix = as<Numbers<16>>(data + 1);                          \
      applyPairMatrix<kBits, low, high>(a, matrix.values, condition.registers, MergeAll()))
#define QSIM_TARGET(target)                                                                 \
  QSIM_CONDITIONAL(kFlipCode + target, target < kBits,                                      \
                   flip<kBits, target>(a, condition.registers, typename Registers::Move())) \
  QSIM_CONDITIONAL(kMatrixCode + target, target < kBits,                                    \
                   const Numbers<4> matrix = as<Numbers<4>>(data + 1);                      \
                   applyMatrix<kBits, target>(a, matrix.values, condition.registers, MergeAll()))
#define QSIM_PHASE(mask) \
  QSIM_CASE(kPhaseCode + mask, (mask) < 1 << kBits, phase<kBits, (mask)>(a, off))
#define QSIM_TWO_PHASES(first) QSIM_PHASE(first) QSIM_PHASE(first + 1)
#define QSIM_FOUR_PHASES(first) QSIM_TWO_PHASES(first) QSIM_TWO_PHASES(first + 2)
#define QSIM_EIGHT_PHASES(first) QSIM_FOUR_PHASES(first) QSIM_FOUR_PHASES(first + 4)

  /// Runs a round's ops. Returns the next round, or null at the end.
  QSIM_INLINE const DeviceRound* runRound() {
    Real values[6] = {};
    for (;;) {
      const Entry<Real>* data;
      const uint32_t code = advance(data, values);
      const Complex<Real> off{values[0], values[1]}, on{values[2], values[3]};
      const Step<Real> steps[] = {{values[0], values[1], values[2]},
                                  {values[3], values[4], values[5]}};
      switch (code) {
        QSIM_TARGET(0)
        QSIM_TARGET(1)
        QSIM_TARGET(2)
        QSIM_TARGET(3)
        QSIM_TARGET(4)
        QSIM_PAIR(0, 1)
        QSIM_PAIR(0, 2)
        QSIM_PAIR(0, 3)
        QSIM_PAIR(0, 4)
        QSIM_PAIR(1, 2)
        QSIM_PAIR(1, 3)
        QSIM_PAIR(1, 4)
        QSIM_PAIR(2, 3)
        QSIM_PAIR(2, 4)
        QSIM_PAIR(3, 4)
        QSIM_EIGHT_PHASES(0)
        QSIM_EIGHT_PHASES(8)
        QSIM_EIGHT_PHASES(16)
        QSIM_EIGHT_PHASES(24)
        QSIM_CONDITIONAL(
            kScaleCode, true,
            scale<kBits>(a, as<Complex<Real>>(data + 1), condition.registers, MergeAll()))
        case kFactorCode:
          multiplyFactors(off, on, values);
          break;
        case kTransposeCode:
          return &as<DeviceRound>(data);
        default:
          return nullptr;
      }
    }
  }

  /// Leaves in `values` the entry of the op that the factors are for.
  QSIM_INLINE void multiplyFactors(Complex<Real> off, Complex<Real> on, Real* values) {
    for (;; next = *++upcoming) {
      const Entry<Real> entry = *nextEntry();
      off = times(off, Complex<Real>{entry.values[0], entry.values[1]});
      on = times(on, Complex<Real>{entry.values[2], entry.values[3]});
      values[4] = entry.values[4];
      if (next.code() != kFactorCode) break;
    }
    values[0] = off.re;
    values[1] = off.im;
    values[2] = on.re;
    values[3] = on.im;
  }
};

/// Runs the ops of a real pass's round, from `op` on. Returns the next round, or null at the end.
template <class Real>
QSIM_INLINE const DeviceRound* runRealRound(Real* a, const Superoperator<Real>* matrices,
                                            const DeviceOp*& op) {
  for (;;) {
    const char* const place = reinterpret_cast<const char*>(op);
    const DeviceOp own = *op++;
    if (own.code() == kEndCode) return nullptr;
    if (own.code() == kTransposeCode) return reinterpret_cast<const DeviceRound*>(place + own.data);
    multiplyReal<1 << kRegisterBits<Real>, kSuperoperatorSize>(a, matrices[own.field()].columns);
  }
}

}  // namespace qsim::cuda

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
/// The compiler gives the cursor a uniform register only if all that is read through it can be a
/// uniform operand. So conditions, which are compared, come from the tables. A build for Hopper
/// should show `UR` operands on the multiply-adds of the uniform steps.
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
  /// The tile's address, with the warp's number in the bits above it.
  uint64_t place;
  const char* records;
  const Entry<Real>* tables;
  uint32_t cursor;
  uint32_t nextCode;
  /// The next entry that an op will need, and its place. Each op that uses one fetches the next.
  Real values[6];
  const Entry<Real>* entry;

  QSIM_INLINE void start(const PassParameters& parameters, const DeviceWalk& walk) {
    records = parameters.records;
    tables =
        reinterpret_cast<const Entry<Real>*>(reinterpret_cast<const char*>(&walk) + walk.ownBytes);
    tests = cursor = 0;
    fetch();
  }

  template <class T>
  QSIM_INLINE const T& takeRecord() {
    const T& record = *reinterpret_cast<const T*>(records + cursor);
    nextCode = record.nextCode;
#ifdef __CUDA_ARCH__
    // As PTX, this stays in its case and out of the dispatch.
    asm volatile("add.u32 %0, %0, %1;" : "+r"(cursor) : "n"(sizeof record));
#else
    cursor += sizeof record;
#endif
    return record;
  }

  template <class Numbers>
  QSIM_INLINE const Numbers& take() {
    return takeRecord<Record<Numbers>>().numbers;
  }

  QSIM_INLINE void lookUp() {
    entry = tables + takeRecord<LookupRecord>().entryOf(number, tests);
  }

  QSIM_INLINE void load(Real* to) const {
#ifdef __CUDA_ARCH__
    // As PTX, the loads stay after the arithmetic that needs the old values.
    if constexpr (sizeof(Real) == 4) {
      asm volatile(
          "ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%6]; ld.global.nc.v2.f32 {%4, %5}, [%6 + 16];"
          : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3]), "=f"(to[4]), "=f"(to[5])
          : "l"(entry));
    } else {
      asm volatile(
          "ld.global.nc.v2.f64 {%0, %1}, [%6]; ld.global.nc.v2.f64 {%2, %3}, [%6 + 16];"
          "ld.global.nc.v2.f64 {%4, %5}, [%6 + 32];"
          : "=d"(to[0]), "=d"(to[1]), "=d"(to[2]), "=d"(to[3]), "=d"(to[4]), "=d"(to[5])
          : "l"(entry));
    }
#else
    memcpy(to, entry, sizeof values);
#endif
  }

  QSIM_INLINE void fetch() {
    lookUp();
    load(values);
  }

  template <class T>
  QSIM_INLINE T fetched() const {
    T value;
    memcpy(&value, values, sizeof value);
    return value;
  }

  QSIM_INLINE bool holds(const DeviceCondition& condition) const {
    return (place & condition.outerMask) == condition.outerValue &&
           (number & condition.threadMask) == condition.threadValue;
  }

  template <int kCount>
  QSIM_INLINE void multiplyFactors() {
    Real more[kCount][6];
    QSIM_UNROLL
    for (int i = 0; i < kCount; i++) {
      lookUp();
      load(more[i]);
    }
    QSIM_UNROLL
    for (int i = 0; i < 2 * kCount; i++) {
      Real* own = values + i % 2 * 2;
      const Real* other = more[i / 2] + i % 2 * 2;
      const auto product = times(Complex<Real>{own[0], own[1]}, Complex<Real>{other[0], other[1]});
      own[0] = product.re;
      own[1] = product.im;
    }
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
      __VA_ARGS__;                   \
      break;                         \
    }                                \
    return false;
#define QSIM_UNIFORM(code, exists, ...) QSIM_CASE(code, exists, QSIM_CHANGE(__VA_ARGS__))
#define QSIM_LOOKUP(code, exists, ...) \
  QSIM_CASE(code, exists, lookUp(); QSIM_CHANGE(__VA_ARGS__); load(values))
#define QSIM_CONDITIONAL(code, exists, ...)                            \
  QSIM_CASE(                                                           \
      code, exists, const auto condition = fetched<DeviceCondition>(); \
      [[maybe_unused]] const void* constants = entry + 1; fetch();     \
      if (holds(condition)) { QSIM_CHANGE(__VA_ARGS__); } amplitudes.rejoin())
#define QSIM_ORDERED(target, other, pair, exists)                                                \
  QSIM_LOOKUP(kRotateCode + pair, exists, rotate<kBits, target, other>(a, off, on, values[4]))   \
  QSIM_LOOKUP(kStepCode + pair, exists, applySteps<kBits, target, other>(a, steps[0], steps[1])) \
  QSIM_UNIFORM(kUniformStepCode + pair, exists, const auto& two = take<TwoSteps<Real>>();        \
               applySteps<kBits, target, other>(a, two.steps[0], two.steps[1]))                  \
  QSIM_UNIFORM(kUniformFlipCode + pair, exists, takeRecord<BareRecord>();                        \
               flip<kBits, target>(a, kRegistersWith<other>, Move()))                            \
  QSIM_CONDITIONAL(kRegisterFlipCode + pair, exists,                                             \
                   flip<kBits, target>(a, kRegistersWith<other>, Move()))
#define QSIM_PAIR(low, high)                                                          \
  QSIM_ORDERED(low, high, orderedPair(low, high), high < kBits)                       \
  QSIM_ORDERED(high, low, orderedPair(high, low), high < kBits)                       \
  QSIM_UNIFORM(kFirstPairStepsCode + orderedPair(low, high), high < kBits,            \
               const auto& pair = take<FirstPairSteps<Real>>();                       \
               applyFirstPairSteps<kBits, low, high>(a, pair.steps, pair.last))       \
  QSIM_UNIFORM(kLastPairStepsCode + orderedPair(low, high), high < kBits,             \
               applyLastPairSteps<kBits, low, high>(a, take<TwoSteps<Real>>().steps)) \
  QSIM_UNIFORM(kParityStepsCode + orderedPair(low, high), high < kBits,               \
               applyParitySteps<kBits, low, high>(a, take<ParitySteps<Real>>()))      \
  QSIM_CONDITIONAL(                                                                   \
      kPairMatrixCode + orderedPair(low, high), high < kBits,                         \
      Loaded<Numbers<16>> matrix = *static_cast<const Numbers<16>*>(constants);       \
      applyPairMatrix<kBits, low, high>(a, matrix.values, condition.registers, MergeAll()))
#define QSIM_TARGET(target)                                                              \
  QSIM_CONDITIONAL(kFlipCode + target, target < kBits,                                   \
                   flip<kBits, target>(a, condition.registers, Move()))                  \
  QSIM_CONDITIONAL(kMatrixCode + target, target < kBits,                                 \
                   const Numbers<4> matrix = *static_cast<const Numbers<4>*>(constants); \
                   applyMatrix<kBits, target>(a, matrix.values, condition.registers, MergeAll()))
#define QSIM_PHASE(mask) \
  QSIM_LOOKUP(kPhaseCode + mask, (mask) < 1 << kBits, phase<kBits, (mask)>(a, off))
#define QSIM_TWO_PHASES(first) QSIM_PHASE(first) QSIM_PHASE(first + 1)
#define QSIM_FOUR_PHASES(first) QSIM_TWO_PHASES(first) QSIM_TWO_PHASES(first + 2)
#define QSIM_EIGHT_PHASES(first) QSIM_FOUR_PHASES(first) QSIM_FOUR_PHASES(first + 4)
#define QSIM_FACTORS(count) QSIM_CASE(kFactorsCode + count - 1, true, multiplyFactors<count>())

  /// Runs ops, and gives false at the end. Between rounds, with the next `LaneSetup` fetched, it
  /// calls `transpose`, and pauses unless that gives true.
  template <class Transpose>
  QSIM_INLINE bool run(Transpose transpose) {
    using Move = typename Registers::Move;
    for (;;) {
      const Complex<Real> off{values[0], values[1]}, on{values[2], values[3]};
      const Step<Real> steps[] = {{values[0], values[1], values[2]},
                                  {values[3], values[4], values[5]}};
      switch (nextCode & 0xff) {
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
        QSIM_FACTORS(1)
        QSIM_FACTORS(2)
        QSIM_FACTORS(3)
        QSIM_FACTORS(4)
        QSIM_CONDITIONAL(kScaleCode, true,
                         scale<kBits>(a, *static_cast<const Complex<Real>*>(constants),
                                      condition.registers, MergeAll()))
        case kTransposeCode:
          if (transpose()) break;
          return true;
        default:
          return false;
      }
    }
  }

  /// A round of a real pass, whose amplitudes are `a`. It moves `matrices` past those that it uses.
  QSIM_INLINE bool runRealRound(Real* a, const Superoperator<Real>*& matrices) {
    for (; nextCode == kSuperoperatorCode; takeRecord<BareRecord>())
      multiplyReal<1 << kBits, kSuperoperatorSize>(a, matrices++->columns);
    return nextCode == kTransposeCode;
  }
};

}  // namespace qsim::cuda

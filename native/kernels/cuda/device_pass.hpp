// A tile program compiled for the GPU, and the part of the kernel that one thread runs by itself.
// It is plain C++, so that the tests' pretend GPUs run the same code.
//
// A block holds a tile: 256 threads with 32 amplitudes each in f32, and 16 in f64. Ops, tables and
// rounds lie in one buffer in global memory, which stays in the L1 cache.
#pragma once

#include <cstring>
#include <type_traits>

#include "kernels/register_ops.hpp"
#include "kernels/tile_program.hpp"

namespace qsim::cuda {

constexpr int kWarpLaneBits = 5;
constexpr int kThreadBits = 8;
constexpr int kThreads = 1 << kThreadBits;
constexpr int kTileBytes = 64 << 10;

template <class Real>
constexpr int kRegisterBits = sizeof(Real) == 4 ? 5 : 4;

constexpr TileShape tileShape(Precision precision) {
  const int registerBits = precision == Precision::kSingle ? 5 : 4;
  return {kThreadBits + registerBits, kThreadBits + registerBits, registerBits, 0,
          registerBits - 1};
}

/// The cases of the kernel's one switch. Each family is followed by room for its variants.
enum Code : uint32_t {
  kRotateCode = 0,                        // + 5 * target + partner
  kPhaseCode = kRotateCode + 25,          // + mask
  kRegisterFlipCode = kPhaseCode + 32,    // + 5 * target + control
  kFlipCode = kRegisterFlipCode + 25,     // + target
  kMatrixCode = kFlipCode + 5,            // + target
  kPairMatrixCode = kMatrixCode + 5,      // + 5 * low + high
  kPairStepsCode = kPairMatrixCode + 25,  // + 5 * low + high
  kScaleCode = kPairStepsCode + 25,
  kTransposeCode,
  kEndCode,
  /// A lookup whose factors multiply those of the next op.
  kFactorCode,
  /// The only arithmetic of a real pass.
  kSuperoperatorCode,
};

/// What a thread needs to look up an op's factors and jump to its case. It is fetched an op ahead.
struct alignas(8) OpHead {
  /// From the low byte up: a lookup's shift, the code, and the lookup's field.
  uint32_t bits;
  /// Where the op's table or constants start, in factor pairs. A table is aligned to its size.
  uint32_t data;

  QSIM_INLINE uint32_t code() const { return bits >> 8 & 0xff; }
  QSIM_INLINE uint32_t entry(uint32_t tests) const {
    return (tests >> (bits & 31) & bits >> 16) | data;
  }
};

/// A rotation's tangent; the steps of a pair; where a round starts; or the registers that take
/// part, then the mask and the value of the thread's number.
struct alignas(8) OpTail {
  uint32_t words[2];
};

struct DeviceOp {
  OpHead head;
  OpTail tail;
};

/// The first factor pair of a conditional op's data. Its constants follow.
struct alignas(16) OuterCondition {
  Address mask;
  Address value;
};

/// What one lane of a warp reads at the start of a round. Lane i works out bit i of the tests and
/// of the slot for its whole warp, and a ballot collects the bits.
struct alignas(16) LaneSetup {
  /// Masks of a `place`: the tile's address, with the warp's number in the bits above it.
  uint64_t test;
  uint64_t slotTest;
};

struct alignas(8) LaneShare {
  uint32_t tests;
  uint32_t slot;
};

/// Slots are byte offsets into shared memory.
struct DeviceRound {
  LaneSetup setups[32];
  LaneShare shares[32];
  alignas(16) uint32_t registerSlots[5];
  /// Whether the amplitudes come from other warps, so that the whole block must wait.
  uint32_t crossesWarps;
};

/// Byte offsets from the tile's first amplitude.
struct DeviceAddresses {
  Address threads[kThreadBits];
  Address registers[32];
};

/// The kernel's parameters that do not depend on the precision.
struct PassHeader {
  Spreader tiles;
  /// The bits of a thread's number, and the registers, whose amplitudes are 0 and are not loaded.
  uint32_t absentThreadBits;
  uint32_t absentRegisters;
  DeviceAddresses load;
  DeviceAddresses store;
  /// Where the ops start. The first round is at 0.
  uint32_t ops;
  /// Whether a thread could overwrite what another has yet to load.
  uint32_t waitsBeforeStore;
  /// Where a real pass's matrices start, in the order of their ops, and how many there are.
  uint32_t superoperators;
  uint32_t superoperatorCount;
};

template <class Real>
struct alignas(16) FactorPair {
  Complex<Real> off;
  Complex<Real> on;
};

/// One thread's amplitudes, and its place in the program. `Registers` has `get` and `set`.
template <class Real, class Registers>
struct Thread {
  static constexpr int kBits = kRegisterBits<Real>;

  template <int kCount>
  struct alignas(16) Entries {
    Complex<Real> values[kCount];
  };

  /// Copied, a matrix is loaded once and not for each use. In f64 a 4x4 does not fit the registers.
  using PairEntries = std::conditional_t<sizeof(Real) == 4, const Entries<16>, const Entries<16>&>;

  Registers amplitudes;
  uint32_t number;
  uint32_t tests;
  Address outer;
  const FactorPair<Real>* program;
  const DeviceOp* upcoming;
  OpHead upcomingHead;

  QSIM_INLINE void start(const void* memory, uint32_t ops) {
    program = static_cast<const FactorPair<Real>*>(memory);
    upcoming = &at<DeviceOp>(ops);
    upcomingHead = upcoming->head;
  }

  template <class T>
  QSIM_INLINE const T& at(uint32_t data) const {
    return *reinterpret_cast<const T*>(program + data);
  }

  /// The data of the op that runs, from its `skipped`th factor pair on.
  template <class T>
  QSIM_INLINE const T* data(uint32_t skipped = 0) const {
    return &at<T>(upcoming[-1].head.data + skipped);
  }

  /// Moves on to the next op, and returns its code.
  QSIM_INLINE uint32_t advance(FactorPair<Real>& pair, OpTail& tail) {
    const uint32_t code = upcomingHead.code();
    pair = program[upcomingHead.entry(tests)];
    tail = upcoming->tail;
    upcomingHead = (++upcoming)->head;
    return code;
  }

  QSIM_INLINE bool holds(const FactorPair<Real>& pair, const OpTail& tail) const {
    const auto condition = bitsAs<OuterCondition>(pair);
    return (outer & condition.mask) == condition.value &&
           (number & tail.words[1] & 0xffff) == tail.words[1] >> 16;
  }

  template <class To, class From>
  static QSIM_INLINE To bitsAs(const From& from) {
    static_assert(sizeof(To) <= sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
  }

// Each case exists only if the precision has that many register bits.
#define QSIM_CASE(code, exists, runs, ...) \
  case code:                               \
    if constexpr (exists) {                \
      if (runs) {                          \
        Complex<Real> a[1 << kBits];       \
        amplitudes.get(a);                 \
        __VA_ARGS__;                       \
        amplitudes.set(a);                 \
      }                                    \
    }                                      \
    break;
#define QSIM_ROTATE(target, partner)                                                     \
  QSIM_CASE(kRotateCode + 5 * target + partner, target < kBits && partner < kBits, true, \
            rotate<kBits, target, partner>(a, pair.off, pair.on, bitsAs<Real>(tail)))
#define QSIM_REGISTER_FLIP(target, control)                                              \
  QSIM_CASE(kRegisterFlipCode + 5 * target + control, target < kBits && control < kBits, \
            holds(pair, tail), flip<kBits, target>(a, kRegistersWith<control>, MergeAll()))
#define QSIM_PAIR(low, high)                                                              \
  QSIM_ROTATE(low, high)                                                                  \
  QSIM_ROTATE(high, low)                                                                  \
  QSIM_REGISTER_FLIP(low, high)                                                           \
  QSIM_REGISTER_FLIP(high, low)                                                           \
  QSIM_CASE(kPairStepsCode + 5 * low + high, high < kBits, true,                          \
            applyPairSteps<kBits, low, high>(a, *data<PairSteps<Real>>(), tail.words[0])) \
  QSIM_CASE(kPairMatrixCode + 5 * low + high, high < kBits, holds(pair, tail),            \
            PairEntries matrix = *data<Entries<16>>(1);                                   \
            applyPairMatrix<kBits, low, high>(a, matrix.values, tail.words[0], MergeAll()))
#define QSIM_TARGET(target)                                          \
  QSIM_CASE(kFlipCode + target, target < kBits, holds(pair, tail),   \
            flip<kBits, target>(a, tail.words[0], MergeAll()))       \
  QSIM_CASE(kMatrixCode + target, target < kBits, holds(pair, tail), \
            const Entries<4> matrix = *data<Entries<4>>(1);          \
            applyMatrix<kBits, target>(a, matrix.values, tail.words[0], MergeAll()))
#define QSIM_PHASE(mask) \
  QSIM_CASE(kPhaseCode + mask, (mask) < 1 << kBits, true, phase<kBits, (mask)>(a, pair.off))
#define QSIM_TWO_PHASES(first) QSIM_PHASE(first) QSIM_PHASE(first + 1)
#define QSIM_FOUR_PHASES(first) QSIM_TWO_PHASES(first) QSIM_TWO_PHASES(first + 2)
#define QSIM_EIGHT_PHASES(first) QSIM_FOUR_PHASES(first) QSIM_FOUR_PHASES(first + 4)

  /// Runs a round's ops. Returns the next round, or null at the end.
  QSIM_INLINE const DeviceRound* runRound() {
    for (;;) {
      FactorPair<Real> pair;
      OpTail tail;
      uint32_t code = advance(pair, tail);
      while (code == kFactorCode) {
        FactorPair<Real> next;
        code = advance(next, tail);
        pair = {times(pair.off, next.off), times(pair.on, next.on)};
      }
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
        QSIM_CASE(kScaleCode, true, holds(pair, tail),
                  scale<kBits>(a, *data<Complex<Real>>(1), tail.words[0], MergeAll()))
        case kTransposeCode:
          return &at<DeviceRound>(tail.words[0]);
        case kEndCode:
          return nullptr;
        default:
          __builtin_unreachable();
      }
    }
  }
};

/// A pass's matrices lie in shared memory, which feeds them twice as fast as the L1 cache.
constexpr uint32_t kMaxSuperoperators = 8;

template <class Real>
struct alignas(16) Superoperator {
  Real columns[kSuperoperatorSize * kSuperoperatorSize];
};

/// Runs the ops of a real pass's round, from `op` on. Returns the next round, or null at the end.
template <class Real>
QSIM_INLINE const DeviceRound* runRealRound(Real* a, const FactorPair<Real>* program,
                                            const Superoperator<Real>* matrices,
                                            const DeviceOp*& op) {
  for (;;) {
    const DeviceOp own = *op++;
    if (own.head.code() == kEndCode) return nullptr;
    if (own.head.code() == kTransposeCode)
      return reinterpret_cast<const DeviceRound*>(program + own.tail.words[0]);
    multiplyReal<1 << kRegisterBits<Real>, kSuperoperatorSize>(a, matrices[own.head.data].columns);
  }
}

}  // namespace qsim::cuda

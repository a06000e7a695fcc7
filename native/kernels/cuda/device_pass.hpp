// A tile program compiled for the GPU, and the part of the kernel that one thread runs by itself.
// It is plain C++, so that the tests' pretend GPUs run the same code.
//
// A block holds a tile: 256 threads with 32 amplitudes each in f32, and 16 in f64. Ops, tables and
// rounds lie in one buffer in global memory, which stays in the L1 cache.
#pragma once

#include <cstring>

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
  kRotateCode = 0,                      // + 5 * target + partner
  kPhaseCode = kRotateCode + 25,        // + mask
  kRegisterFlipCode = kPhaseCode + 32,  // + 5 * target + control
  kFlipCode = kRegisterFlipCode + 25,   // + target
  kMatrixCode = kFlipCode + 5,          // + target
  kPairMatrixCode = kMatrixCode + 5,    // + 5 * low + high
  kScaleCode = kPairMatrixCode + 25,
  kTransposeCode,
  kEndCode,
};

/// Sixteen bytes, so that one load fetches it.
struct alignas(16) DeviceOp {
  /// From the low byte up: the code; a lookup's shift and field; and how many entries follow that
  /// belong to this op (further lookups, or a condition on the tile's address).
  uint32_t head;
  /// The byte offset of a table, of constants or of a round; or the number of a 4x4 matrix.
  uint32_t data;
  /// A rotation's tangent; or the registers, then the mask and value of the thread's number.
  uint32_t words[2];

  QSIM_INLINE uint32_t code() const { return head & 0xff; }
  QSIM_INLINE uint32_t entry(uint32_t tests) const {
    return tests >> (head >> 8 & 31) & head >> 16 & 0xff;
  }
  QSIM_INLINE uint32_t more() const { return head >> 24; }
};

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

struct DeviceAddresses {
  Address threads[kThreadBits];
  Address registers[32];
};

/// The kernel's parameters that do not depend on the precision.
struct PassHeader {
  Spreader tiles;
  Address absent;
  DeviceAddresses load;
  DeviceAddresses store;
  /// The byte offset of the ops. The first round is at offset 0.
  uint32_t ops;
  /// Whether a thread could overwrite what another has yet to load.
  uint32_t waitsBeforeStore;
};

/// As kernel parameters, these are read through the constant cache and take no vector registers.
template <class Real>
struct PairMatrices {
  Complex<Real> entries[kMaxPairMatrices][16];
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

  Registers amplitudes;
  uint32_t number;
  uint32_t tests;
  Address outer;
  const char* program;
  /// The op after the one that runs is fetched early, to hide the load's latency.
  DeviceOp upcoming;
  uint32_t upcomingOffset;

  template <class T>
  QSIM_INLINE const T& at(uint32_t offset) const {
    return *reinterpret_cast<const T*>(program + offset);
  }

  QSIM_INLINE void start(uint32_t ops) {
    upcomingOffset = ops;
    upcoming = at<DeviceOp>(ops);
  }

  QSIM_INLINE DeviceOp fetch() {
    const DeviceOp op = upcoming;
    start(upcomingOffset + sizeof(DeviceOp));
    return op;
  }

  QSIM_INLINE FactorPair<Real> lookUp(const DeviceOp& op) const {
    return at<FactorPair<Real>>(op.data + op.entry(tests) * sizeof(FactorPair<Real>));
  }

  QSIM_INLINE FactorPair<Real> factors(DeviceOp op) {
    FactorPair<Real> product = lookUp(op);
    while (op.more()) {
      op = fetch();
      const FactorPair<Real> next = lookUp(op);
      product = {times(product.off, next.off), times(product.on, next.on)};
    }
    return product;
  }

  QSIM_INLINE bool holds(const DeviceOp& op) {
    if (op.more()) {
      const OuterCondition condition = at<OuterCondition>(upcomingOffset);
      fetch();
      if ((outer & condition.mask) != condition.value) return false;
    }
    return (number & op.words[1] & 0xffff) == op.words[1] >> 16;
  }

// Each case exists only if the precision has that many register bits.
#define QSIM_CASE(code, exists, ...) \
  case code:                         \
    if constexpr (exists) {          \
      Complex<Real> a[1 << kBits];   \
      amplitudes.get(a);             \
      __VA_ARGS__;                   \
      amplitudes.set(a);             \
    }                                \
    break;
#define QSIM_EACH_OTHER(family, target, b, c, d, e) \
  family(target, b) family(target, c) family(target, d) family(target, e)
#define QSIM_EACH_PAIR(family)           \
  QSIM_EACH_OTHER(family, 0, 1, 2, 3, 4) \
  QSIM_EACH_OTHER(family, 1, 0, 2, 3, 4) \
  QSIM_EACH_OTHER(family, 2, 0, 1, 3, 4) \
  QSIM_EACH_OTHER(family, 3, 0, 1, 2, 4) \
  QSIM_EACH_OTHER(family, 4, 0, 1, 2, 3)
#define QSIM_EACH_BIT(family) family(0) family(1) family(2) family(3) family(4)
#define QSIM_ROTATE(target, partner)                                               \
  QSIM_CASE(kRotateCode + 5 * target + partner, target < kBits && partner < kBits, \
            rotate<kBits, target, partner>(a, pair.off, pair.on, tangent))
#define QSIM_PHASE(mask) \
  QSIM_CASE(kPhaseCode + mask, (mask) < 1 << kBits, phase<kBits, (mask)>(a, pair.off))
#define QSIM_FOUR_PHASES(first) \
  QSIM_PHASE(first) QSIM_PHASE(first + 1) QSIM_PHASE(first + 2) QSIM_PHASE(first + 3)
#define QSIM_SIXTEEN_PHASES(first) \
  QSIM_FOUR_PHASES(first)          \
  QSIM_FOUR_PHASES(first + 4) QSIM_FOUR_PHASES(first + 8) QSIM_FOUR_PHASES(first + 12)
#define QSIM_REGISTER_FLIP(target, control)                                              \
  QSIM_CASE(kRegisterFlipCode + 5 * target + control, target < kBits && control < kBits, \
            constexpr uint32_t kOn = registersWith(control, kBits);                      \
            flip<kBits, target>(a, kOn, MergeAll()))
#define QSIM_FLIP(target) \
  QSIM_CASE(kFlipCode + target, target < kBits, flip<kBits, target>(a, registers, MergeAll()))
#define QSIM_MATRIX(target)                       \
  QSIM_CASE(kMatrixCode + target, target < kBits, \
            applyMatrix<kBits, target>(a, &at<Complex<Real>>(op.data), registers, MergeAll()))
#define QSIM_PAIR_MATRIX(low, high)                                 \
  QSIM_CASE(                                                        \
      kPairMatrixCode + 5 * low + high, low < high && high < kBits, \
      applyPairMatrix<kBits, low, high>(a, matrices.entries[op.data], registers, MergeAll()))

  /// Runs a round's ops, and returns the transpose or the end that follows them.
  QSIM_INLINE DeviceOp runRound(const PairMatrices<Real>& matrices) {
    for (;;) {
      const DeviceOp op = fetch();
      if (op.code() < kRegisterFlipCode) {
        const FactorPair<Real> pair = factors(op);
        Real tangent;
        memcpy(&tangent, op.words, sizeof tangent);
        switch (op.code()) {
          QSIM_EACH_PAIR(QSIM_ROTATE)
          QSIM_SIXTEEN_PHASES(0)
          QSIM_SIXTEEN_PHASES(16)
        }
      } else if (op.code() >= kTransposeCode) {
        return op;
      } else if (holds(op)) {
        const uint32_t registers = op.words[0];
        switch (op.code()) {
          QSIM_EACH_PAIR(QSIM_REGISTER_FLIP)
          QSIM_EACH_BIT(QSIM_FLIP)
          QSIM_EACH_BIT(QSIM_MATRIX)
          QSIM_EACH_PAIR(QSIM_PAIR_MATRIX)
          QSIM_CASE(kScaleCode, true,
                    scale<kBits>(a, at<Complex<Real>>(op.data), registers, MergeAll()))
        }
      }
    }
  }
};

}  // namespace qsim::cuda

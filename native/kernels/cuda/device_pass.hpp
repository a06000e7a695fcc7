// A tile program compiled for the GPU. What is the same for every thread goes into the kernel's
// parameters, so that a warp's uniform registers walk the program and feed the multiply-adds. What
// differs lies in tables in global memory, which stay in the L1 cache.
//
// A block holds a tile: 256 threads with 32 amplitudes each in f32, and 16 in f64. A GPU with
// little shared memory is given tiles for 128 threads, so that two blocks still share a
// multiprocessor.
#pragma once

#include "kernels/register_ops.hpp"
#include "kernels/tile_program.hpp"

namespace qsim::cuda {

constexpr int kWarpLaneBits = 5;
constexpr int kMaxThreadBits = 8;
constexpr int kMaxThreads = 1 << kMaxThreadBits;
constexpr int kTileBytesPerThread = 256;
/// A line of the GPU's caches.
constexpr int kCacheLineBytes = 128;

template <class Real>
constexpr int kRegisterBits = sizeof(Real) == 4 ? 5 : 4;

constexpr TileShape tileShape(Precision precision) {
  const int registerBits = precision == Precision::kSingle ? 5 : 4;
  const int largest = kMaxThreadBits + registerBits;
  return {largest - 1, largest, registerBits, 0, registerBits - 1};
}

/// The most lookups that one op multiplies into the factors of the next.
constexpr uint32_t kMaxFactors = 4;

/// The cases of the kernel's one switch. Each family is followed by room for its variants.
enum Code : uint16_t {
  kTransposeCode = 0,
  kEndCode,
  /// The only arithmetic of a real pass.
  kSuperoperatorCode,
  kFactorsCode,                                   // + lookups - 1
  kUniformStepCode = kFactorsCode + kMaxFactors,  // + orderedPair(target, partner)
  kStepCode = kUniformStepCode + 20,              // the same
  kRotateCode = kStepCode + 20,                   // the same
  kUniformFlipCode = kRotateCode + 20,            // + orderedPair(target, control)
  kFirstPairStepsCode = kUniformFlipCode + 20,    // + orderedPair(low, high)
  kParityStepsCode = kFirstPairStepsCode + 16,    // the same
  kPhaseCode = kParityStepsCode + 16,             // + mask
  kFlipCode = kPhaseCode + 32,                    // + target
  kRegisterFlipCode = kFlipCode + 5,              // + orderedPair(target, control)
  kLastPairStepsCode = kRegisterFlipCode + 20,    // + orderedPair(low, high)
  kPairMatrixCode = kLastPairStepsCode + 16,      // the same
  kMatrixCode = kPairMatrixCode + 16,             // + target
  /// With the first code and this last one, the jump table covers a byte, and needs no test of its
  /// bounds.
  kScaleCode = 255,
};

QSIM_INLINE constexpr uint32_t orderedPair(uint32_t first, uint32_t second) {
  return 4 * first + second - (second > first);
}

/// What a thread looks up for an op: two steps; two factors and a tangent; a condition, which
/// constants may follow; or a `LaneSetup`.
template <class Real>
struct alignas(16) Entry {
  Real values[6];
};

/// Ops are made of records, each of which ends with the code of the op that follows it.
template <class Numbers>
struct alignas(8) Record {
  Numbers numbers;
  uint16_t unused[3];
  uint16_t nextCode;
};

/// The record of an op that has no numbers.
struct alignas(8) BareRecord {
  uint16_t unused[3];
  uint16_t nextCode;
};

/// Chooses an entry by a field of a thread's tests, which have its number in the bits above them.
/// An op that uses an entry ends with the lookup of the next one, so that it is fetched in time.
struct alignas(8) LookupRecord {
  static constexpr uint8_t kThreadShift = 32;

  uint32_t firstEntry;
  uint8_t field;
  uint8_t shift;
  uint16_t nextCode;

  QSIM_INLINE uint32_t entryOf(uint32_t thread, uint32_t tests) const {
    const uint64_t both = uint64_t{thread} << kThreadShift | tests;
    return (static_cast<uint32_t>(both >> shift) & field) + firstEntry;
  }
};

template <class Real>
struct TwoSteps {
  Step<Real> steps[2];
};

template <class Real>
struct FirstPairSteps {
  Step<Real> steps[4];
  Real last[2];
};

struct DeviceCondition {
  Address outerMask;
  Address outerValue;
  uint32_t registers;
  uint16_t threadMask;
  uint16_t threadValue;
};

/// What one lane of a warp reads at the start of a round. Lane i works out bit i of the tests and
/// of the slot for its whole warp, and a ballot collects the bits.
struct LaneSetup {
  /// Masks of a thread's `place`.
  uint64_t test;
  uint64_t slotTest;
  /// The lane's own share of each.
  uint32_t tests;
  uint32_t slot;
};

/// Slots are byte offsets into shared memory.
struct RoundShape {
  uint32_t registerSlots[5];
  /// Whether the amplitudes come from other warps, so that the whole block must wait.
  uint32_t crossesWarps;
};

/// What a thread's lane and warp add to the tile's first amplitude, in bytes.
struct ThreadOffsets {
  Address lanes[32];
  Address warps[kMaxThreads / 32];

  QSIM_INLINE Address of(uint32_t thread) const { return lanes[thread % 32] + warps[thread / 32]; }
};

/// It comes before a pass's tables.
struct DeviceWalk {
  /// For lane i: the bits of a block's number that become bits i and i + 32 of its tile's address.
  struct alignas(8) {
    uint32_t low, high;
  } tileBits[32];
  /// Each lane has two of the 64 lines that its warp loads.
  struct alignas(16) {
    Address offsets[2];
  } lines[32];
  ThreadOffsets load;
  ThreadOffsets store;
  /// As a constant, it would be added to the kernel's parameter again for each op.
  uint32_t ownBytes = sizeof(DeviceWalk);
};

/// The kernel's parameters. A pass with more ops than fit takes several launches.
struct PassParameters {
  /// What each register bit adds to a thread's address, in bytes.
  Address loadStrides[5];
  Address storeStrides[5];
  /// The bits of a thread's number, and the registers, whose amplitudes are 0 and are not loaded.
  uint32_t absentThreadBits;
  uint32_t absentRegisters;
  /// Whether a thread could overwrite what another has yet to load.
  uint32_t waitsBeforeStore;
  /// For a launch that another follows.
  uint32_t storesAsLoaded;
  /// The byte at which a real pass's matrices start among the tables, and how many there are.
  uint32_t superoperators;
  uint32_t superoperatorCount;
  /// The lookup of the first round's `LaneSetup`, what follows a transpose's code, and then the
  /// ops. They are one list, since the constant cache is small and several would evict one another.
  alignas(8) char records[15 << 10];
};

/// A pass's matrices lie in shared memory, which feeds them twice as fast as the L1 cache.
constexpr uint32_t kMaxSuperoperators = 8;

template <class Real>
struct alignas(16) Superoperator {
  Real columns[kSuperoperatorSize * kSuperoperatorSize];
};

}  // namespace qsim::cuda

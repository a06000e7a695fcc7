// A tile program compiled for the GPU. Its ops, tables and rounds lie in one buffer in global
// memory, which stays in the L1 cache.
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

/// The cases of the kernel's one switch. Each family is followed by room for its variants.
enum Code : uint32_t {
  kTransposeCode = 0,
  kRotateCode,                             // + 5 * target + partner
  kStepCode = kRotateCode + 25,            // + 5 * target + partner
  kPhaseCode = kStepCode + 25,             // + mask
  kRegisterFlipCode = kPhaseCode + 32,     // + 5 * target + control
  kFlipCode = kRegisterFlipCode + 25,      // + target
  kMatrixCode = kFlipCode + 5,             // + target
  kPairMatrixCode = kMatrixCode + 5,       // + 5 * low + high
  kPairStepsCode = kPairMatrixCode + 25,   // + 5 * low + high
  kParityStepsCode = kPairStepsCode + 25,  // + 5 * low + high
  kScaleCode = kParityStepsCode + 25,
  /// The only arithmetic of a real pass.
  kSuperoperatorCode,
  kEndCode,
  /// A lookup whose factors multiply those of the next op. With the first code and this last one,
  /// the jump table covers a byte, and needs no test of its bounds.
  kFactorCode = 255,
};

/// The numbers that a thread loads for an op while it jumps to its case.
/// They are two steps; two factors and a tangent; or a condition, which constants may follow.
template <class Real>
struct alignas(16) Entry {
  Real values[6];
};

/// It is fetched an op ahead.
struct alignas(8) DeviceOp {
  /// Set beside the shift if the op before has worked out this one's entry.
  static constexpr uint32_t kFollowsFactor = 1 << 7;

  /// From the low byte up: a lookup's shift, the code, and the lookup's field or a
  /// superoperator's number.
  uint32_t bits;
  /// How many bytes after the op its table, constants or round start.
  uint32_t data;

  QSIM_INLINE uint32_t code() const { return bits >> 8 & 0xff; }
  QSIM_INLINE uint32_t field() const { return bits >> 16; }
  /// The bytes from the op to a thread's entry.
  template <class Real>
  QSIM_INLINE uint32_t toEntry(uint32_t tests) const {
    return (tests >> (bits & 31) & field()) * uint32_t{sizeof(Entry<Real>)} + data;
  }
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
struct alignas(16) LaneSetup {
  /// Masks of a `place`: the tile's address, with the warp's number in the bits above it.
  uint64_t test;
  uint64_t slotTest;
};

struct alignas(8) LaneShare {
  uint32_t tests;
  uint32_t slot;
};

struct alignas(16) RoundShape {
  uint32_t registerSlots[5];
  /// Whether the amplitudes come from other warps, so that the whole block must wait.
  uint32_t crossesWarps;
};

/// Slots are byte offsets into shared memory.
struct DeviceRound {
  RoundShape shape;
  LaneSetup setups[32];
  LaneShare shares[32];
};

/// What a thread's lane and warp add to the tile's first amplitude, in bytes.
struct ThreadOffsets {
  Address lanes[32];
  Address warps[kMaxThreads / 32];

  QSIM_INLINE Address of(uint32_t thread) const { return lanes[thread % 32] + warps[thread / 32]; }
};

/// The start of a program. Its ops follow, and then their data.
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
  DeviceRound firstRound;

  QSIM_INLINE const DeviceOp* ops() const { return reinterpret_cast<const DeviceOp*>(this + 1); }
};

/// The kernel's parameters that do not depend on the precision.
struct PassHeader {
  /// What each register adds to a thread's address, in lines.
  uint32_t loadRegisters[32];
  uint32_t storeRegisters[32];
  /// The bits of a thread's number, and the registers, whose amplitudes are 0 and are not loaded.
  uint32_t absentThreadBits;
  uint32_t absentRegisters;
  /// Whether a thread could overwrite what another has yet to load.
  uint32_t waitsBeforeStore;
  /// The byte at which a real pass's matrices start, and how many there are.
  uint32_t superoperators;
  uint32_t superoperatorCount;
};

/// A pass's matrices lie in shared memory, which feeds them twice as fast as the L1 cache.
constexpr uint32_t kMaxSuperoperators = 8;

template <class Real>
struct alignas(16) Superoperator {
  Real columns[kSuperoperatorSize * kSuperoperatorSize];
};

}  // namespace qsim::cuda

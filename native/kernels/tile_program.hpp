// The tile program: what one pass does, in the form that both back ends compile from.
// src/plan/bind/tile-program.ts writes it, and docs/architecture.md explains it.
//
// An amplitude's place in a tile has `tileBits` coordinates. The low ones number a thread (on the
// CPU, a vector lane and a loop counter) and the top `registerBits` number one of its registers.
#pragma once

#include <span>
#include <vector>

#include "kernels/common.hpp"

namespace qsim {

constexpr int kMaxTileBits = 16;
constexpr int kMaxTests = 32;
constexpr int kMaxLookupBits = 4;
/// A superoperator on two qubits of a density matrix is a real matrix on four wires.
constexpr int kSuperoperatorBits = 4;
constexpr int kSuperoperatorSize = 1 << kSuperoperatorBits;

/// What a back end asks of the tile programs that it runs.
struct TileShape {
  int minTileBits;
  int maxTileBits;
  int registerBits;
  /// The coordinates that lie across a CPU vector. They reach a register only by a trade.
  int laneBits;
  /// Neighbouring threads are free of conflicts if their slots differ in this many low bits.
  int bankBits;
};

enum class OpKind : uint32_t {
  /// Multiplies the half where `first` is 1 by a factor, which `second` selects from a lookup's
  /// two, then applies [[1, -t], [t, 1]] to `first`.
  kRotate,
  /// The same with one lookup, and with the half where `first` is 1 left divided by t.
  kStep,
  /// Multiplies by a factor the registers that have an odd number of the bits `first`, or all of
  /// them if `first` is 0.
  kPhase,
  /// NOT on `first`, under a condition.
  kFlip,
  /// A 2x2 matrix on `first`, under a condition.
  kMatrix,
  /// A 4x4 matrix on `first` and `second`, the greater, under a condition.
  kPairMatrix,
  /// A 4x4 unitary on `first` and `second`, the greater, as `PairSteps` or `ParitySteps`.
  kPairSteps,
  kParitySteps,
  /// Multiplies by a constant, under a condition.
  kScale,
  /// A real 16x16 matrix, column by column, on the first four register bits.
  kSuperoperator,
};

/// A table indexed by `bits` neighbouring tests. Each entry is two complex factors.
struct Lookup {
  uint32_t shift;
  uint32_t bits;
  uint32_t numbers;
};

struct Condition {
  /// Bit r is set if register r takes part.
  uint32_t registers;
  uint32_t threadMask;
  uint32_t threadValue;
  Address outerMask;
  Address outerValue;
};

struct Op {
  OpKind kind;
  /// Its place among all the ops of the pass.
  uint32_t ordinal;
  uint32_t first;
  uint32_t second;
  /// Where its constants start in `TileProgram::numbers`.
  uint32_t numbers;
  /// The factor of a rotation or phase is the product of these entries of `TileProgram::lookups`.
  uint32_t firstLookup;
  uint32_t lookupCount;
  Condition condition;
};

/// The parity of some bits of the thread's number and of the tile's address.
struct Test {
  uint32_t threadMask;
  Address outerMask;
};

/// Exchanges the roles of a register coordinate and a lane coordinate before a round's ops.
struct Trade {
  uint32_t registerBit;
  uint32_t laneBit;
};

/// A round reads its amplitudes from slots of the tile's buffer and writes them back to the same
/// slots. A slot is linear over GF(2) in the coordinates and in the tile's address.
struct Round {
  uint32_t columns[kMaxTileBits];
  /// Bit b of the slot is also flipped by the parity of these bits of the tile's address.
  Address slotTests[kMaxTileBits];
  std::vector<Trade> trades;
  std::vector<Test> tests;
  std::vector<Op> ops;
};

struct TileProgram {
  int tileBits;
  /// A real pass has only superoperators, and no other pass has any. It takes every amplitude to be
  /// real, and so has room for the register bits that they need.
  bool isReal;
  int registerBits;
  /// The local address bits that number the tiles.
  Address outer;
  /// Tile bits of sleeping qubits: an amplitude with one of them set is 0, whatever memory holds.
  Address absent;
  /// The address bit of each coordinate, as the first round loads and as the last round stores.
  Address load[kMaxTileBits];
  Address store[kMaxTileBits];
  std::vector<Round> rounds;
  std::vector<Lookup> lookups;
  std::vector<double> numbers;
  /// For a slice of a pass: the bits that no longer number its tiles, and those of them that are 1.
  Address sliceBits = 0;
  Address slice = 0;

  /// What it writes in each shard.
  Region region() const { return {outer | combine(~Address{0}, load, tileBits), slice}; }
};

/// Reads a program, and checks that it stays within a shard of `localBits` and within `shape`.
TileProgram decodeTileProgram(std::span<const uint32_t> words, std::vector<double> numbers,
                              const TileShape& shape, int localBits);

/// Whether each run of 2^`sectionBits` threads owns the same slots in both rounds.
bool keepsSections(const Round& before, const Round& after, int tileBits, int registerBits,
                   int sectionBits);

}  // namespace qsim

// A tile program compiled for the CPU, as plain structs. The code that runs it is built once for
// each instruction set, and must share no inline function with the rest: the linker would keep one.
#pragma once

#include "kernels/batch/task.hpp"
#include "kernels/pauli_pass.hpp"
#include "kernels/tile_program.hpp"

namespace qsim::cpu {

constexpr int kCacheLineBytes = 64;

/// The cases of the kernel's one switch. Each family is followed by room for its variants.
enum Code : uint32_t {
  kRotateCode = 0,                            // + 3 * target + partner
  kStepCode = kRotateCode + 9,                // + 3 * target + partner
  kPhaseCode = kStepCode + 9,                 // + mask
  kTradeCode = kPhaseCode + 8,                // + 4 * register + lane
  kFlipCode = kTradeCode + 12,                // + target
  kLaneFlipCode = kFlipCode + 3,              // + target
  kMatrixCode = kLaneFlipCode + 3,            // + target
  kPairMatrixCode = kMatrixCode + 3,          // + low + high - 1
  kLanePairMatrixCode = kPairMatrixCode + 3,  // + low + high - 1
  kPairStepsCode = kLanePairMatrixCode + 3,   // + low + high - 1
  kParityStepsCode = kPairStepsCode + 3,      // + low + high - 1
  kScaleCode = kParityStepsCode + 3,
  kEndCode,
  /// The cases of a real pass.
  kRealTradeCode,  // + 4 * register + lane
  kSuperoperatorCode = kRealTradeCode + 16,
};

struct VectorOp {
  uint32_t code;
  /// A lookup's field of the tests, and how many further lookups follow as ops of their own.
  uint32_t shift;
  uint32_t field;
  uint32_t moreLookups;
  /// Byte offsets into `VectorPass::data`: a lookup's table, or the mask of lanes that take part.
  uint32_t vectors;
  uint32_t numbers;
  /// The registers that take part.
  uint32_t registers;
  /// The condition on the tile's address, and on the group's number in the bits above it.
  uint64_t mask;
  uint64_t value;
};

/// A walk through the next tile, in bytes: `cell` takes each subset of `cells` in turn.
struct NextTile {
  const char* start;
  Address cells;
  Address cell;
};

/// What a compiled round starts from. Addresses within the tile count bytes.
struct RoundWalk {
  const void* constants;
  void* buffer;
  void* tile;
  Address outer;
  NextTile next;
  uint64_t slot;
  uint64_t tests;
  Address from;
  Address to;
};

using RoundCode = void (*)(RoundWalk*);

/// A group is the registers that one turn of a round's loop loads, changes and stores.
struct VectorRound {
  /// Byte offsets into the tile's buffer.
  uint32_t registerSlots[kSuperoperatorSize];
  uint32_t slotTests;
  /// From group g to g + 1, the slot and the tests change by entry ctz(g + 1).
  uint32_t slotSteps[kMaxTileBits];
  uint32_t testSteps[kMaxTileBits];
  Address outerSlotTests[kMaxTileBits];
  uint32_t tests;
  Address outerTests[kMaxTests];
  uint32_t firstOp;
  /// The cells of the next tile to prefetch for each group.
  uint32_t prefetches;
  /// Null unless it has been compiled.
  RoundCode code;
};

/// Where the registers of each group lie in the shard, relative to the tile.
struct VectorAddresses {
  Address registers[kSuperoperatorSize];
  Address steps[kMaxTileBits];
};

struct VectorPass {
  int groupBits;
  Address tile;
  Address absent;
  VectorAddresses load;
  VectorAddresses store;
  const VectorRound* rounds;
  int roundCount;
  const VectorOp* ops;
  const char* data;
  /// Those of the compiled rounds.
  const void* constants;
};

struct TileJob {
  /// The first amplitude of the tile, and of the one to prefetch (or null).
  void* amplitudes;
  const void* next;
  /// The tile's address, global bits included.
  Address outer;
  /// Room for a tile, aligned to a vector.
  void* buffer;
};

struct PauliJob {
  void* shard;
  Address globalBits;
  /// The first address of the tile, and of the one to prefetch.
  Address tile;
  Address nextTile;
  const PauliTerm* terms;
  size_t termCount;
  /// Room for two tiles, aligned to a vector.
  void* buffer;
  /// Each term's sum is added to its entry.
  double* sums;
};

/// Adds the sum of u v† over `count` pairs of vectors of `size`, a multiple of 16, to a matrix.
/// Each vector, and each row of the matrix, is its real parts followed by its imaginary parts.
using OuterProductKernel = void (*)(const double* u, const double* v, uint32_t count, uint32_t size,
                                    double* matrix);
using PauliKernel = void (*)(const PauliPass&, const PauliJob&);
using TileKernel = void (*)(const VectorPass&, const TileJob&);

/// What a batch's kernel needs of the code that calls it.
class BatchHost {
 public:
  /// Throws if the work is to stop.
  virtual void poll() = 0;
  virtual batch::Row* reserve(uint64_t bytes) = 0;

 protected:
  ~BatchHost() = default;
};

/// One history of a batch. The memory is aligned to a vector.
struct BatchJob {
  const batch::Task* task;
  uint32_t item;
  uint32_t shot;
  void* tiles;
  char* scratch;
  BatchHost* host;
};

/// Each gives the first shot of the next history.
struct BatchKernels {
  uint32_t (*runSingle)(const BatchJob&);
  uint32_t (*runDouble)(const BatchJob&);
};

struct InstructionSet {
  const char* name;
  int vectorBytes;
  int registerBits;
  TileKernel runSingle;
  TileKernel runDouble;
  TileKernel runRealSingle;
  TileKernel runRealDouble;
  OuterProductKernel addOuterProducts;
  PauliKernel paulisSingle;
  PauliKernel paulisDouble;
  const BatchKernels* batch;
  /// A pass becomes machine code, where there is any, if each thread has so many bytes of it.
  /// Writing a round's code takes about as long as it saves on half of them.
  uint64_t machineCodeBytes;
};

extern const InstructionSet kAvx512;
extern const InstructionSet kAvx2;
extern const InstructionSet kPortable;

}  // namespace qsim::cpu

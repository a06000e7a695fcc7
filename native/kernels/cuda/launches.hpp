// What each of the GPU's kernels is given, and what it does with it.
#pragma once

#include <array>
#include <variant>
#include <vector>

#include "kernels/batch/queue.hpp"
#include "kernels/clocks.hpp"
#include "kernels/cuda/compiled_pass.hpp"
#include "kernels/partial_trace.hpp"
#include "kernels/pauli_pass.hpp"
#include "kernels/wide_gate.hpp"

namespace qsim {

struct PassLaunch {
  void* shard;
  /// The shard's number, shifted above the local bits.
  Address globalBits;
  const cuda::CompiledPass* pass;
  /// The device's copy of `pass->program`.
  const void* program;
};

enum class Move { kCopy, kClear };

struct DeviceRegion {
  void* memory;
  Region region;
};

/// The regions have one size, and are matched in order of address. Clearing reads nothing.
struct MoveLaunch {
  Move move;
  Precision precision;
  DeviceRegion from;
  DeviceRegion to;
};

/// A region without its free bits, which a launch gives once for all.
struct Place {
  void* memory;
  Address fixed;
};

constexpr size_t kMaxSwapPairs = 16;

/// The two regions of each pair trade their amplitudes.
struct SwapLaunch {
  Precision precision;
  Address free;
  std::vector<std::array<Place, 2>> pairs;
  /// Whether a link sets its pace. It then takes few blocks, and leaves the GPU to passes.
  bool crossesLink = false;
};

/// A GPU's memory is fast only when it is read and written in whole lines.
constexpr size_t kLineBytes = 128;
constexpr size_t kMaxLineRegions = 32;

/// Rearranges regions of whole lines. The lines at one offset in all the regions form a row, and in
/// each row, amplitude i is replaced by amplitude `sources[i]`.
struct LineLaunch {
  Precision precision;
  Address free;
  std::vector<Place> regions;
  std::vector<uint32_t> sources;
};

struct WideGateLaunch {
  Precision precision;
  void* shard;
  const void* matrix;
  WideGate gate;
};

/// Writes a sum of squared magnitudes for each value of the region's free bits `kept`.
struct WeighLaunch {
  Precision precision;
  DeviceRegion from;
  Address kept;
  double* parts;
};

/// Writes a sum of conj(bra) times ket for each value of the free bits `kept`.
struct OverlapLaunch {
  Precision precision;
  void* bra;
  void* ket;
  Address free;
  Address kept;
  Complex<double>* parts;
};

/// Writes each piece's matrix, with zeros in the blocks above the diagonal.
struct TraceLaunch {
  Precision precision;
  void* shard;
  PartialTrace trace;
  Complex<double>* parts;
};

/// Copies the amplitudes at a list of addresses to neighbouring places.
struct GatherLaunch {
  Precision precision;
  void* shard;
  const Address* addresses;
  uint32_t count;
  void* to;
};

/// Unless the pass has a destination, each block writes a row with its part of each term's sum.
struct PauliLaunch {
  Precision precision;
  void* shard;
  Address globalBits;
  PauliPass pass;
  const PauliTerm* terms;
  uint32_t termCount;
  uint32_t blocks;
  double* parts;
};

/// Adds the number of early clocks to `found`, and lists those for which there is room.
struct ClockLaunch {
  Precision precision;
  const void* shard;
  ClockSearch search;
  uint64_t* found;
  Clock* clocks;
  uint64_t capacity;
};

/// Runs the items of a queue, a block for each team, until none is left or the rows are full.
struct BatchLaunch {
  Precision precision;
  batch::Queue queue;
  uint32_t teams;
  uint32_t threads;
  uint32_t sharedBytes;
  uint32_t maxSharedBytes;
};

using Launch =
    std::variant<PassLaunch, MoveLaunch, SwapLaunch, LineLaunch, WideGateLaunch, WeighLaunch,
                 OverlapLaunch, TraceLaunch, GatherLaunch, PauliLaunch, ClockLaunch, BatchLaunch>;

}  // namespace qsim

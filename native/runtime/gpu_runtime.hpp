// The seam between qsim and the CUDA runtime. The addon links CUDA behind it, or nothing; the
// tests' addon links pretend GPUs in host memory. Calls mirror CUDA's, and throw a Failure where it
// fails.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernels/clocks.hpp"
#include "kernels/cuda/compiled_pass.hpp"
#include "kernels/pauli_pass.hpp"
#include "kernels/wide_gate.hpp"

namespace qsim {

using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;

/// Names an allocation to the other processes of a host.
using MemoryHandle = std::array<char, 64>;

struct GpuDescription {
  std::string name;
  std::string uuid;
  size_t freeBytes;
  size_t totalBytes;
};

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

class GpuRuntime {
 public:
  /// Throws, with the reason, where there is no usable GPU.
  virtual int deviceCount() = 0;
  virtual bool canAccessPeer(int device, int peer) = 0;
  /// True over NVLink, and false over PCIe.
  virtual bool hasNativeAtomics(int device, int peer) = 0;
  virtual int deviceOf(const void* memory) = 0;
  /// Chooses the device for this host thread's later calls.
  virtual void setDevice(int device) = 0;

  virtual GpuDescription describeDevice() = 0;
  /// Lets the current device's kernels reach `peer`. False if the driver refuses.
  virtual bool enablePeerAccess(int peer) = 0;
  virtual void* allocate(size_t bytes) = 0;
  virtual void free(void* memory) = 0;
  /// Host memory whose copies overlap with the host's work.
  virtual void* allocatePinned(size_t bytes) = 0;
  virtual void freePinned(void* memory) = 0;
  /// Nothing if the driver refuses. Other processes must unmap the memory before it is freed.
  virtual std::optional<MemoryHandle> exportMemory(void* memory) = 0;
  /// Lets the current device's kernels reach another process's memory. Null if they cannot.
  virtual void* mapMemory(const MemoryHandle& handle) = 0;
  virtual void unmapMemory(void* memory) = 0;

  virtual Stream createStream() = 0;
  virtual void destroyStream(Stream stream) = 0;
  virtual void synchronize(Stream stream) = 0;
  virtual Event createEvent() = 0;
  virtual void destroyEvent(Event event) = 0;
  virtual void record(Event event, Stream stream) = 0;
  virtual void wait(Stream stream, Event event) = 0;

  /// The host memory may be reused as soon as this returns, unless it is pinned.
  virtual void upload(void* to, const void* from, size_t bytes, Stream stream) = 0;
  /// The host memory is filled once the stream has been synchronised.
  virtual void download(void* to, const void* from, size_t bytes, Stream stream) = 0;
  virtual void copyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                        Stream stream) = 0;

  virtual void launch(const PassLaunch& launch, Stream stream) = 0;
  virtual void launch(const MoveLaunch& launch, Stream stream) = 0;
  virtual void launch(const SwapLaunch& launch, Stream stream) = 0;
  virtual void launch(const LineLaunch& launch, Stream stream) = 0;
  virtual void launch(const WideGateLaunch& launch, Stream stream) = 0;
  virtual void launch(const WeighLaunch& launch, Stream stream) = 0;
  virtual void launch(const OverlapLaunch& launch, Stream stream) = 0;
  virtual void launch(const PauliLaunch& launch, Stream stream) = 0;
  virtual void launch(const ClockLaunch& launch, Stream stream) = 0;

 protected:
  ~GpuRuntime() = default;
};

/// The runtime that this addon was linked with. Throws if it has none.
GpuRuntime& gpuRuntime();

}  // namespace qsim

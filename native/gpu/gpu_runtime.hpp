// The seam between qsim and the CUDA runtime. The addon links CUDA behind it, or nothing; the
// tests' addon links pretend GPUs in host memory. Calls mirror CUDA's, and throw a Failure where it
// fails.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "kernels/cuda/launches.hpp"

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
  /// The most shared memory that a block may ask for.
  uint32_t sharedBytes;
};

struct GpuLimits {
  uint32_t multiprocessors;
  uint32_t sharedBytesPerBlock;
};

/// Layers of rows, between the current device and pinned memory. Widths and pitches are in bytes.
struct RowCopy {
  /// The most that CUDA takes as a pitch.
  static constexpr size_t kMaxPitch = (size_t{1} << 31) - 1;

  struct Side {
    char* first;
    size_t rowPitch;
    /// A multiple of that of the rows.
    size_t layerPitch;
  };

  bool uploads;
  Side device, host;
  size_t width, rows, layers;
};

class GpuRuntime {
 public:
  /// Throws, with the reason, where there is no usable GPU.
  virtual int deviceCount() = 0;
  virtual bool canAccessPeer(int device, int peer) = 0;
  /// True over NVLink, and false over PCIe.
  virtual bool hasNativeAtomics(int device, int peer) = 0;
  virtual int deviceOf(const void* memory) = 0;
  /// Makes no context, so the free memory is an estimate.
  virtual GpuDescription describeDevice(int device) = 0;
  /// Chooses the device for this host thread's later calls, and makes a context on it.
  virtual void setDevice(int device) = 0;

  /// Throws, with the reason and the remedy, unless the current device can run qsim's kernels.
  virtual void loadKernels() = 0;
  virtual size_t freeBytes() = 0;
  virtual GpuLimits limits() = 0;
  /// Lets the current device's kernels reach `peer`. False if the driver refuses.
  virtual bool enablePeerAccess(int peer) = 0;
  virtual void* allocate(size_t bytes) = 0;
  virtual void free(void* memory) = 0;

  /// Lets copies between these pages and any device overlap with the host's work.
  virtual void pin(void* memory, size_t bytes) = 0;
  virtual void unpin(void* memory) = 0;
  /// Nothing if the driver refuses. Other processes must unmap the memory before it is freed.
  virtual std::optional<MemoryHandle> exportMemory(void* memory) = 0;
  /// Lets the current device's kernels reach another process's memory. Null if they cannot.
  virtual void* mapMemory(const MemoryHandle& handle) = 0;
  virtual void unmapMemory(void* memory) = 0;

  /// The kernels of an urgent stream start as soon as a block of another's has ended.
  virtual Stream createStream(bool isUrgent = false) = 0;
  virtual void destroyStream(Stream stream) = 0;
  virtual void synchronize(Stream stream) = 0;
  /// Whether `synchronize` would have to wait.
  virtual bool isBusy(Stream stream) = 0;
  virtual Event createEvent() = 0;
  virtual void destroyEvent(Event event) = 0;
  virtual void record(Event event, Stream stream) = 0;
  virtual void wait(Stream stream, Event event) = 0;
  virtual void synchronize(Event event) = 0;
  /// Sets `to` to `monotonicMs` when the stream gets here.
  virtual void stamp(double* to, Stream stream) = 0;

  /// The host memory must stay as it is until the stream has been synchronised, pinned or not.
  virtual void upload(void* to, const void* from, size_t bytes, Stream stream) = 0;
  /// The host memory is filled once the stream has been synchronised.
  virtual void download(void* to, const void* from, size_t bytes, Stream stream) = 0;
  virtual void copyRows(const RowCopy& copy, Stream stream) = 0;
  virtual void copyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                        Stream stream) = 0;

  virtual void launch(const Launch& launch, Stream stream) = 0;

 protected:
  ~GpuRuntime() = default;
};

/// The runtime that this addon was linked with. Throws if it has none.
GpuRuntime& gpuRuntime();

}  // namespace qsim

#pragma once

#include "backend/span_log.hpp"
#include "gpu/gpu_resources.hpp"

namespace qsim {

/// A stream of one GPU, with the scratch memory of its kernels.
class GpuLane {
 public:
  /// An urgent lane is for transfers, whose short kernels must not wait for a whole pass.
  explicit GpuLane(int device, bool isUrgent = false);

  int device() const { return device_; }
  /// Makes the lane's device current, and returns its stream.
  Stream select() const;

  /// Marks the work queued so far, for other lanes to wait for.
  void mark() const;
  /// The same with an event that later marks leave alone.
  OwnedEvent markOnce() const;
  /// Holds this lane's later work until `other` has reached its last mark.
  void waitFor(const GpuLane& other) const { waitFor(other.mark_); }
  void waitFor(const OwnedEvent& event) const;
  void synchronize() const;
  /// Copies to the device, in the stream's order. `from` may be reused at once.
  void upload(void* to, const void* from, size_t bytes) const;
  /// Copies from the device, once the work queued so far is done.
  void fetch(void* to, const void* from, size_t bytes) const;
  /// More memory on the same device.
  DeviceMemory allocate(size_t bytes) const;

  /// Device memory for the next kernel's own use. What it held before may be lost.
  void* scratch(size_t bytes);
  /// Copies `bytes` to the scratch memory, in the stream's order.
  const void* stage(std::span<const char> bytes);

  /// Logs when the lane begins and ends the work that `queue` gives it.
  template <class Queue>
  void time(const SpanLog& log, SpanLog::Activity activity, Queue queue) const {
    SpanLog::Span* span = log.open(activity);
    if (span) gpuRuntime().stamp(&span->startMs, select());
    queue();
    if (span) gpuRuntime().stamp(&span->endMs, select());
  }

 private:
  int device_;
  OwnedStream stream_;
  OwnedEvent mark_;
  DeviceMemory scratch_;
  size_t scratchBytes_ = 0;
  /// What has been uploaded since the last wait. CUDA may read pageable memory at any time until
  /// then.
  mutable std::vector<std::vector<char>> sources_;
  mutable size_t sourceBytes_ = 0;
};

}  // namespace qsim

// Owners of what the GPU runtime hands out. Each frees its resource on the device that it came
// from.
#pragma once

#include <utility>

#include "runtime/failure.hpp"
#include "runtime/gpu_runtime.hpp"

namespace qsim {

template <class Handle, void (GpuRuntime::*kRelease)(Handle)>
class Owned {
 public:
  Owned() = default;
  Owned(int device, Handle handle) : device_(device), handle_(handle) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }

  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    return *this;
  }

  ~Owned() {
    if (!handle_) return;
    try {
      gpuRuntime().setDevice(device_);
      (gpuRuntime().*kRelease)(handle_);
    } catch (const Failure&) {
      // A device that has failed takes its resources with it.
    }
  }

  Handle get() const { return handle_; }

 private:
  int device_ = 0;
  Handle handle_ = nullptr;
};

using DeviceMemory = Owned<void*, &GpuRuntime::free>;
using OwnedStream = Owned<Stream, &GpuRuntime::destroyStream>;
using OwnedEvent = Owned<Event, &GpuRuntime::destroyEvent>;

}  // namespace qsim

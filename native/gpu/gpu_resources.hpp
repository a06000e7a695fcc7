// Owners of what the GPU runtime hands out. Each frees its resource on the device that it came
// from.
#pragma once

#include <utility>

#include "failure.hpp"
#include "gpu/gpu_runtime.hpp"

namespace qsim {

/// For cleaning up. A device that has failed runs nothing more, and takes its resources with it.
template <class Call>
void ignoreFailure(Call call) {
  try {
    call();
  } catch (const Failure&) {
  }
}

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
    ignoreFailure([&] { gpuRuntime().setDevice(device_); });
    ignoreFailure([&] { (gpuRuntime().*kRelease)(handle_); });
  }

  Handle get() const { return handle_; }

 private:
  int device_ = 0;
  Handle handle_ = nullptr;
};

using DeviceMemory = Owned<void*, &GpuRuntime::free>;
using PinnedPages = Owned<void*, &GpuRuntime::unpin>;
using MappedMemory = Owned<void*, &GpuRuntime::unmapMemory>;
using OwnedStream = Owned<Stream, &GpuRuntime::destroyStream>;
using OwnedEvent = Owned<Event, &GpuRuntime::destroyEvent>;

}  // namespace qsim

#include "gpu/gpu_lane.hpp"

#include <algorithm>
#include <bit>

namespace qsim {

GpuLane::GpuLane(int device, bool isUrgent) : device_(device) {
  GpuRuntime& runtime = gpuRuntime();
  runtime.setDevice(device);
  stream_ = {device, runtime.createStream(isUrgent)};
  mark_ = {device, runtime.createEvent()};
}

Stream GpuLane::select() const {
  gpuRuntime().setDevice(device_);
  return stream_.get();
}

void GpuLane::mark() const {
  gpuRuntime().record(mark_.get(), select());
}

OwnedEvent GpuLane::markOnce() const {
  const Stream stream = select();
  OwnedEvent event{device_, gpuRuntime().createEvent()};
  gpuRuntime().record(event.get(), stream);
  return event;
}

void GpuLane::waitFor(const OwnedEvent& event) const {
  gpuRuntime().wait(select(), event.get());
}

void GpuLane::synchronize() const {
  gpuRuntime().synchronize(stream_.get());
  sources_.clear();
  sourceBytes_ = 0;
}

void GpuLane::upload(void* to, const void* from, size_t bytes) const {
  constexpr size_t kMaxKeptBytes = 16 << 20;
  if (sourceBytes_ > kMaxKeptBytes) synchronize();
  const char* first = static_cast<const char*>(from);
  sourceBytes_ += bytes;
  gpuRuntime().upload(to, sources_.emplace_back(first, first + bytes).data(), bytes, select());
}

void GpuLane::fetch(void* to, const void* from, size_t bytes) const {
  gpuRuntime().download(to, from, bytes, select());
  synchronize();
}

DeviceMemory GpuLane::allocate(size_t bytes) const {
  select();
  return {device_, gpuRuntime().allocate(bytes)};
}

void* GpuLane::scratch(size_t bytes) {
  constexpr size_t kMinBytes = 64 << 10;
  if (bytes > scratchBytes_) {
    synchronize();
    scratchBytes_ = 0;
    scratch_ = {};
    const size_t rounded = std::bit_ceil(std::max(bytes, kMinBytes));
    scratch_ = allocate(rounded);
    scratchBytes_ = rounded;
  }
  return scratch_.get();
}

const void* GpuLane::stage(std::span<const char> bytes) {
  void* memory = scratch(bytes.size());
  upload(memory, bytes.data(), bytes.size());
  return memory;
}

}  // namespace qsim

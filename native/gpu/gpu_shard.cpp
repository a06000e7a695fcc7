#include "gpu/gpu_shard.hpp"

#include <algorithm>
#include <bit>

namespace qsim {

GpuShard::GpuShard(int device, size_t bytes) : device_(device) {
  GpuRuntime& runtime = gpuRuntime();
  runtime.setDevice(device);
  stream_ = {device, runtime.createStream()};
  mark_ = {device, runtime.createEvent()};
  memory_ = allocate(bytes);
}

Stream GpuShard::select() const {
  gpuRuntime().setDevice(device_);
  return stream_.get();
}

void GpuShard::mark() const {
  gpuRuntime().record(mark_.get(), select());
}

void GpuShard::waitFor(const GpuShard& other) const {
  gpuRuntime().wait(select(), other.mark_.get());
}

void GpuShard::synchronize() const {
  gpuRuntime().synchronize(stream_.get());
  sources_.clear();
  sourceBytes_ = 0;
}

void GpuShard::upload(void* to, const void* from, size_t bytes) const {
  constexpr size_t kMaxKeptBytes = 16 << 20;
  if (sourceBytes_ > kMaxKeptBytes) synchronize();
  const char* first = static_cast<const char*>(from);
  sourceBytes_ += bytes;
  gpuRuntime().upload(to, sources_.emplace_back(first, first + bytes).data(), bytes, select());
}

void GpuShard::fetch(void* to, const void* from, size_t bytes) const {
  gpuRuntime().download(to, from, bytes, select());
  synchronize();
}

DeviceMemory GpuShard::allocate(size_t bytes) const {
  select();
  return {device_, gpuRuntime().allocate(bytes)};
}

void* GpuShard::scratch(size_t bytes) {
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

const void* GpuShard::stage(std::span<const char> bytes) {
  void* memory = scratch(bytes.size());
  upload(memory, bytes.data(), bytes.size());
  return memory;
}

GpuShards::GpuShards(const std::vector<int>& devices, size_t bytes, uint32_t first)
    : first_(first) {
  shards_.reserve(devices.size());
  for (int device : devices) shards_.emplace_back(device, bytes);
}

GpuShards::~GpuShards() {
  for (const GpuShard& shard : shards_) ignoreFailure([&] { shard.synchronize(); });
}

}  // namespace qsim

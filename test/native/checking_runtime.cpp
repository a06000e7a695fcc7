// Four pretend GPUs in host memory, in two linked pairs. New memory holds NaNs, so that reading
// what nothing wrote shows in the result.
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "host_kernels.hpp"
#include "runtime/failure.hpp"

namespace qsim {
namespace {

constexpr int kDevices = 4;
constexpr size_t kDeviceBytes = size_t{2} << 30;

thread_local int currentDevice = 0;

class CheckingRuntime final : public GpuRuntime {
 public:
  int deviceCount() override { return kDevices; }
  bool canAccessPeer(int device, int peer) override { return device / 2 == peer / 2; }

  int deviceOf(const void* memory) override {
    std::lock_guard lock(mutex_);
    return owners_.at(memory);
  }

  void setDevice(int device) override {
    if (device >= kDevices) throw Failure(Failure::Kind::kDevice, "no such pretend GPU");
    currentDevice = device;
  }

  GpuDescription describeDevice() override {
    return {"Pretend GPU", "GPU-" + std::to_string(currentDevice), kDeviceBytes, kDeviceBytes};
  }

  bool enablePeerAccess(int) override { return true; }

  void* allocate(size_t bytes) override {
    void* memory = std::memset(operator new(bytes), 0xff, bytes);
    std::lock_guard lock(mutex_);
    owners_[memory] = currentDevice;
    return memory;
  }

  void free(void* memory) override {
    std::lock_guard lock(mutex_);
    owners_.erase(memory);
    operator delete(memory);
  }

  Stream createStream() override { return nullptr; }
  void destroyStream(Stream) override {}
  void synchronize(Stream) override {}
  Event createEvent() override { return nullptr; }
  void destroyEvent(Event) override {}
  void record(Event, Stream) override {}
  void wait(Stream, Event) override {}

  void upload(void* to, const void* from, size_t bytes, Stream) override {
    std::memcpy(to, from, bytes);
  }

  void download(void* to, const void* from, size_t bytes, Stream) override {
    std::memcpy(to, from, bytes);
  }

  void copyPeer(void* to, int, const void* from, int, size_t bytes, Stream) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const PassLaunch& launch, Stream) override { checking::run(launch); }
  void launch(const MoveLaunch& launch, Stream) override { checking::run(launch); }
  void launch(const WideGateLaunch& launch, Stream) override { checking::run(launch); }
  void launch(const WeighLaunch& launch, Stream) override { checking::run(launch); }
  void launch(const ClockLaunch& launch, Stream) override { checking::run(launch); }

 private:
  std::mutex mutex_;
  std::map<const void*, int> owners_;
};

}  // namespace

GpuRuntime& gpuRuntime() {
  static CheckingRuntime* runtime = new CheckingRuntime();
  return *runtime;
}

}  // namespace qsim

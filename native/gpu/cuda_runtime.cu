// GpuRuntime on the real CUDA runtime.
#include <cstdio>
#include <cstring>

#include "backend/span_log.hpp"
#include "failure.hpp"
#include "gpu/gpu_runtime.hpp"
#include "gpu/machine/gpu_survey.hpp"
#include "gpu/machine/nvml.hpp"
#include "kernels/cuda/launch.cuh"

namespace qsim {
namespace {

void check(cudaError_t error, const char* action) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  throw Failure(
      error == cudaErrorMemoryAllocation ? Failure::Kind::kOutOfMemory : Failure::Kind::kDevice,
      std::string("CUDA could not ") + action + ": " + cudaGetErrorString(error));
}

cudaStream_t native(Stream stream) {
  return reinterpret_cast<cudaStream_t>(stream);
}

cudaEvent_t native(Event event) {
  return reinterpret_cast<cudaEvent_t>(event);
}

std::string formatUuid(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; i++) {
    char digits[3];
    std::snprintf(digits, sizeof digits, "%02x", static_cast<unsigned char>(uuid.bytes[i]));
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += digits;
  }
  return text;
}

/// 0 if there is no driver.
int driverVersion() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

cudaDeviceProp propertiesOf(int device) {
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, device), "describe a GPU");
  return properties;
}

class CudaRuntime final : public GpuRuntime {
 public:
  int deviceCount() override {
    if (driverVersion() == 0)
      throw Failure(Failure::Kind::kAbsent, "no NVIDIA driver is installed");
    if (driverVersion() < kOldestCuda) throw driverTooOld(driverVersion(), CUDART_VERSION);
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorNoDevice) throw Failure(Failure::Kind::kAbsent, "CUDA found no GPU");
    if (error == cudaErrorInsufficientDriver) throw driverTooOld(driverVersion(), CUDART_VERSION);
    check(error, "start");
    return count;
  }

  bool canAccessPeer(int device, int peer) override {
    int can = 0;
    check(cudaDeviceCanAccessPeer(&can, device, peer), "query peer access");
    return can != 0;
  }

  bool hasNativeAtomics(int device, int peer) override {
    int has = 0;
    check(cudaDeviceGetP2PAttribute(&has, cudaDevP2PAttrNativeAtomicSupported, device, peer),
          "query a link");
    return has != 0;
  }

  int deviceOf(const void* memory) override {
    cudaPointerAttributes attributes;
    check(cudaPointerGetAttributes(&attributes, memory), "locate a shard");
    return attributes.device;
  }

  void setDevice(int device) override { check(cudaSetDevice(device), "select a GPU"); }

  GpuDescription describeDevice(int device) override {
    const cudaDeviceProp properties = propertiesOf(device);
    const std::string uuid = formatUuid(properties.uuid);
    const size_t total = properties.totalGlobalMem;
    return {properties.name, uuid, std::min(total, findFreeBytes(uuid).value_or(total)), total,
            static_cast<uint32_t>(properties.sharedMemPerBlockOptin)};
  }

  void loadKernels() override {
    const cudaError_t error = cuda::loadKernel();
    cudaGetLastError();
    if (error == cudaErrorUnsupportedPtxVersion)
      throw driverTooOld(driverVersion(), CUDART_VERSION);
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction) {
      int device = 0;
      check(cudaGetDevice(&device), "name the current GPU");
      const cudaDeviceProp properties = propertiesOf(device);
      throw noKernelsFor(properties.major, properties.minor);
    }
    check(error, "load qsim's kernels");
  }

  size_t freeBytes() override {
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "query free memory");
    return free;
  }

  GpuLimits limits() override {
    int device = 0;
    check(cudaGetDevice(&device), "name the current GPU");
    const auto read = [&](cudaDeviceAttr attribute) {
      int value = 0;
      check(cudaDeviceGetAttribute(&value, attribute, device), "describe a GPU");
      return static_cast<uint32_t>(value);
    };
    return {read(cudaDevAttrMultiProcessorCount), read(cudaDevAttrMaxSharedMemoryPerBlockOptin)};
  }

  bool enablePeerAccess(int peer) override {
    const cudaError_t error = cudaDeviceEnablePeerAccess(peer, 0);
    // A refusal, such as that of a ninth peer, does no harm once it has been cleared.
    cudaGetLastError();
    return error == cudaSuccess || error == cudaErrorPeerAccessAlreadyEnabled;
  }

  void* allocate(size_t bytes) override {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocate memory");
    return memory;
  }

  void free(void* memory) override { check(cudaFree(memory), "free memory"); }

  void pin(void* memory, size_t bytes) override {
    check(cudaHostRegister(memory, bytes, cudaHostRegisterPortable), "pin host memory");
  }

  void unpin(void* memory) override { check(cudaHostUnregister(memory), "unpin host memory"); }

  std::optional<MemoryHandle> exportMemory(void* memory) override {
    cudaIpcMemHandle_t exported;
    MemoryHandle handle;
    static_assert(sizeof exported == sizeof handle);
    const cudaError_t error = cudaIpcGetMemHandle(&exported, memory);
    cudaGetLastError();
    if (error != cudaSuccess) return std::nullopt;
    std::memcpy(handle.data(), &exported, sizeof exported);
    return handle;
  }

  void* mapMemory(const MemoryHandle& handle) override {
    cudaIpcMemHandle_t exported;
    std::memcpy(&exported, handle.data(), sizeof exported);
    void* memory = nullptr;
    const cudaError_t error =
        cudaIpcOpenMemHandle(&memory, exported, cudaIpcMemLazyEnablePeerAccess);
    cudaGetLastError();
    return error == cudaSuccess ? memory : nullptr;
  }

  void unmapMemory(void* memory) override {
    check(cudaIpcCloseMemHandle(memory), "unmap another rank's memory");
  }

  Stream createStream(bool isUrgent) override {
    cudaStream_t stream;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, isUrgent ? -1 : 0),
          "create a stream");
    return reinterpret_cast<Stream>(stream);
  }

  void destroyStream(Stream stream) override {
    check(cudaStreamDestroy(native(stream)), "destroy a stream");
  }

  void synchronize(Stream stream) override {
    check(cudaStreamSynchronize(native(stream)), "finish its work");
  }

  bool isBusy(Stream stream) override {
    const cudaError_t status = cudaStreamQuery(native(stream));
    if (status != cudaErrorNotReady) check(status, "finish its work");
    return status == cudaErrorNotReady;
  }

  Event createEvent() override {
    cudaEvent_t event;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    return reinterpret_cast<Event>(event);
  }

  void destroyEvent(Event event) override {
    check(cudaEventDestroy(native(event)), "destroy an event");
  }

  void record(Event event, Stream stream) override {
    check(cudaEventRecord(native(event), native(stream)), "record an event");
  }

  void wait(Stream stream, Event event) override {
    check(cudaStreamWaitEvent(native(stream), native(event)), "wait for an event");
  }

  void synchronize(Event event) override {
    check(cudaEventSynchronize(native(event)), "finish its work");
  }

  void stamp(double* to, Stream stream) override {
    const auto set = [](void* own) { *static_cast<double*>(own) = monotonicMs(); };
    check(cudaLaunchHostFunc(native(stream), set, to), "note a time");
  }

  void upload(void* to, const void* from, size_t bytes, Stream stream) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, native(stream)),
          "copy to a GPU");
  }

  void download(void* to, const void* from, size_t bytes, Stream stream) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, native(stream)),
          "copy from a GPU");
  }

  void copyRows(const RowCopy& copy, Stream stream) override {
    const auto pitched = [&](const RowCopy::Side& side) {
      return cudaPitchedPtr{side.first, side.rowPitch, copy.width, side.layerPitch / side.rowPitch};
    };
    cudaMemcpy3DParms parameters{};
    parameters.srcPtr = pitched(copy.uploads ? copy.host : copy.device);
    parameters.dstPtr = pitched(copy.uploads ? copy.device : copy.host);
    parameters.extent = {copy.width, copy.rows, copy.layers};
    parameters.kind = copy.uploads ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    check(cudaMemcpy3DAsync(&parameters, native(stream)), "copy between a GPU and the host");
  }

  void copyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                Stream stream) override {
    check(cudaMemcpyPeerAsync(to, toDevice, from, fromDevice, bytes, native(stream)),
          "copy between GPUs");
  }

  void launch(const Launch& launch, Stream stream) override {
    const auto start = [&](const auto& one) { return cuda::start(one, native(stream)); };
    check(std::visit(start, launch), "start a kernel");
  }
};

}  // namespace

GpuRuntime& gpuRuntime() {
  static CudaRuntime runtime;
  return runtime;
}

}  // namespace qsim

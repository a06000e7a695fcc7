// NVML comes with the driver but not in every container, so it is opened at run time, and the few
// functions that are needed are declared here.
#include "gpu/machine/nvml.hpp"

#include <dlfcn.h>

namespace qsim {
namespace {

constexpr int kSuccess = 0;
constexpr int kEndsAtGpu = 0;
constexpr int kEndsAtSwitch = 2;
/// More than any GPU has. NVML refuses the numbers that are too high.
constexpr unsigned kMaxLinks = 64;

class Nvml {
 public:
  Nvml() : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {
    int (*initialize)() = nullptr;
    isReady_ = library_ && find(initialize, "nvmlInit_v2") &&
               find(deviceOf_, "nvmlDeviceGetHandleByUUID") &&
               find(linkState_, "nvmlDeviceGetNvLinkState") &&
               find(linkEnd_, "nvmlDeviceGetNvLinkRemoteDeviceType") && initialize() == kSuccess;
  }

  NvLinkEnd findEnd(const std::string& uuid) const {
    void* device = nullptr;
    NvLinkEnd found = NvLinkEnd::kUnknown;
    if (!isReady_ || deviceOf_(uuid.c_str(), &device) != kSuccess) return found;
    for (unsigned link = 0; link < kMaxLinks; link++) {
      int isActive = 0;
      int end = 0;
      if (linkState_(device, link, &isActive) != kSuccess || !isActive) continue;
      if (linkEnd_(device, link, &end) != kSuccess) continue;
      if (end == kEndsAtSwitch) return NvLinkEnd::kSwitch;
      if (end == kEndsAtGpu) found = NvLinkEnd::kGpus;
    }
    return found;
  }

  std::optional<size_t> findFreeBytes(const std::string& uuid) const {
    void* device = nullptr;
    Memory memory{};
    int (*memoryOf)(void* device, Memory* memory) = nullptr;
    const bool isKnown = isReady_ && find(memoryOf, "nvmlDeviceGetMemoryInfo") &&
                         deviceOf_(uuid.c_str(), &device) == kSuccess &&
                         memoryOf(device, &memory) == kSuccess;
    return isKnown ? std::optional<size_t>(memory.free) : std::nullopt;
  }

 private:
  struct Memory {
    unsigned long long total, free, used;
  };

  template <class Function>
  bool find(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(dlsym(library_, name));
    return function != nullptr;
  }

  void* library_;
  int (*deviceOf_)(const char* uuid, void** device) = nullptr;
  int (*linkState_)(void* device, unsigned link, int* isActive) = nullptr;
  int (*linkEnd_)(void* device, unsigned link, int* end) = nullptr;
  bool isReady_;
};

const Nvml& nvml() {
  static const Nvml library;
  return library;
}

}  // namespace

NvLinkEnd findNvLinkEnd(const std::string& uuid) {
  return nvml().findEnd(uuid);
}

std::optional<size_t> findFreeBytes(const std::string& uuid) {
  return nvml().findFreeBytes(uuid);
}

}  // namespace qsim

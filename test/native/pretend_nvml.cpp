// Stands in for NVML where a test puts it on the loader's path. Every GPU has four NVLinks, of
// which the first is down, and QSIM_PRETEND_NVML says where they end: at `gpus` or at a `switch`.
#include <cstdlib>
#include <string_view>

extern "C" {

int nvmlInit_v2() {
  return std::getenv("QSIM_PRETEND_NVML") ? 0 : 9;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  *device = nullptr;
  return std::string_view(uuid).starts_with("GPU-") ? 0 : 6;
}

int nvmlDeviceGetNvLinkState(void*, unsigned link, int* isActive) {
  *isActive = link > 0;
  return link < 4 ? 0 : 2;
}

int nvmlDeviceGetNvLinkRemoteDeviceType(void*, unsigned link, int* end) {
  const bool isLive = link > 0 && link < 4;
  *end = isLive && std::string_view(std::getenv("QSIM_PRETEND_NVML")) == "gpus" ? 0 : 2;
  return 0;
}
}

#include "gpu/machine/gpu_survey.hpp"

#include "failure.hpp"

namespace qsim {
namespace {

/// A GPU that fails must not hide the others.
SurveyedGpu surveyGpu(int device, int count) {
  GpuRuntime& runtime = gpuRuntime();
  SurveyedGpu gpu{{}, "", std::vector<bool>(count), std::vector<bool>(count)};
  try {
    for (int peer = 0; peer < count; peer++) {
      const bool reachesPeer = peer != device && runtime.canAccessPeer(device, peer);
      gpu.reaches[peer] = peer == device || reachesPeer;
      gpu.hasNvLinkTo[peer] = reachesPeer && runtime.hasNativeAtomics(device, peer);
    }
    gpu.description = runtime.describeDevice(device);
  } catch (const Failure& failure) {
    gpu.problem = failure.what();
  }
  return gpu;
}

}  // namespace

std::vector<SurveyedGpu> surveyGpus() {
  const int count = gpuRuntime().deviceCount();
  if (count == 0) throw Failure(Failure::Kind::kAbsent, "CUDA found no GPU");
  std::vector<SurveyedGpu> gpus;
  for (int device = 0; device < count; device++) gpus.push_back(surveyGpu(device, count));
  return gpus;
}

GpuDescription openGpu(int device) {
  GpuRuntime& runtime = gpuRuntime();
  GpuDescription description = runtime.describeDevice(device);
  runtime.setDevice(device);
  runtime.loadKernels();
  description.freeBytes = runtime.freeBytes();
  return description;
}

Failure driverTooOld(int driverVersion, int builtVersion) {
  const auto name = [](int version) {
    return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
  };
  const std::string found = "the NVIDIA driver is for " + name(driverVersion);
  if (driverVersion < kOldestCuda) {
    return {Failure::Kind::kDevice,
            found + ", and qsim needs " + name(kOldestCuda) + " or later; update the driver"};
  }
  return {Failure::Kind::kDevice, found + ", and qsim was built with " + name(builtVersion) +
                                      "; update the driver, or run `qsim build` with the nvcc of " +
                                      name(driverVersion) + " or earlier on the PATH"};
}

Failure noKernelsFor(int major, int minor) {
  const std::string capability = std::to_string(major) + "." + std::to_string(minor);
  const std::string remedy = 10 * major + minor < 75 ? "they need 7.5 or later"
                                                     : "run `qsim build` with CUDAARCHS=" +
                                                           std::to_string(10 * major + minor);
  return {Failure::Kind::kDevice,
          "this build has no kernels for compute capability " + capability + "; " + remedy};
}

}  // namespace qsim

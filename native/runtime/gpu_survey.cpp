#include "runtime/gpu_survey.hpp"

#include <algorithm>
#include <future>

#include "failure.hpp"

namespace qsim {
namespace {

/// A GPU that is full, or that another process holds exclusively, must not hide the others.
SurveyedGpu surveyGpu(int device, int count) {
  GpuRuntime& runtime = gpuRuntime();
  SurveyedGpu gpu{{}, "", std::vector<bool>(count), std::vector<bool>(count)};
  try {
    for (int peer = 0; peer < count; peer++) {
      const bool reachesPeer = peer != device && runtime.canAccessPeer(device, peer);
      gpu.reaches[peer] = peer == device || reachesPeer;
      gpu.hasNvLinkTo[peer] = reachesPeer && runtime.hasNativeAtomics(device, peer);
    }
    runtime.setDevice(device);
    gpu.description = runtime.describeDevice();
  } catch (const Failure& failure) {
    gpu.problem = failure.what();
  }
  return gpu;
}

}  // namespace

std::vector<SurveyedGpu> surveyGpus() {
  const int count = gpuRuntime().deviceCount();
  std::vector<std::future<SurveyedGpu>> started;
  for (int device = 0; device < count; device++) {
    started.push_back(std::async(std::launch::async, surveyGpu, device, count));
  }
  std::vector<SurveyedGpu> gpus;
  for (auto& gpu : started) gpus.push_back(gpu.get());
  if (std::ranges::none_of(gpus, [](const SurveyedGpu& gpu) { return gpu.problem.empty(); })) {
    throw Failure(Failure::Kind::kDevice, gpus.empty() ? "CUDA found no GPU" : gpus[0].problem);
  }
  return gpus;
}

}  // namespace qsim

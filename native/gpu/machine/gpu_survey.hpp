#pragma once

#include <vector>

#include "failure.hpp"
#include "gpu/gpu_runtime.hpp"

namespace qsim {

struct SurveyedGpu {
  GpuDescription description{};
  /// Why it cannot be used, or nothing if it can.
  std::string problem;
  /// By the peer's number.
  std::vector<bool> reaches;
  std::vector<bool> hasNvLinkTo;
};

/// Describes the GPUs, and makes a context on none. Throws, with the reason, if there are none.
std::vector<SurveyedGpu> surveyGpus();

/// Makes a context on a GPU and loads the kernels. Throws, with the reason, if it cannot be used.
GpuDescription openGpu(int device);

/// Earlier drivers take no more than 4 KiB of a kernel's parameters.
constexpr int kOldestCuda = 12010;

/// The causes, each with its remedy. Versions are CUDA's numbers, such as 12040.
Failure driverTooOld(int driverVersion, int builtVersion);
Failure noKernelsFor(int major, int minor);

}  // namespace qsim

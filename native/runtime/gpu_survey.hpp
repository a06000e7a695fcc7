#pragma once

#include <vector>

#include "runtime/gpu_runtime.hpp"

namespace qsim {

struct SurveyedGpu {
  GpuDescription description{};
  /// Why it cannot be used, or nothing if it can.
  std::string problem;
  /// By the peer's number.
  std::vector<bool> reaches;
  std::vector<bool> hasNvLinkTo;
};

/// Starts all the GPUs at once and describes them. Throws, with the reason, if none can be used.
std::vector<SurveyedGpu> surveyGpus();

}  // namespace qsim

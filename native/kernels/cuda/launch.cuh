// Starts each kernel on a stream of the current device.
#pragma once

#include <cuda_runtime.h>

#include "kernels/cuda/launches.hpp"

namespace qsim::cuda {

/// Calls `launchAs` with a value of the precision's type of real number.
template <class LaunchAs>
cudaError_t inPrecision(Precision precision, LaunchAs launchAs) {
  return precision == Precision::kSingle ? launchAs(0.0f) : launchAs(0.0);
}

/// Loads one kernel, which shows whether the build has code that the device can run.
cudaError_t loadKernel();
cudaError_t start(const PassLaunch& launch, cudaStream_t stream);
cudaError_t startReal(const PassLaunch& launch, cudaStream_t stream);
cudaError_t start(const MoveLaunch& launch, cudaStream_t stream);
cudaError_t start(const SwapLaunch& launch, cudaStream_t stream);
cudaError_t start(const LineLaunch& launch, cudaStream_t stream);
cudaError_t start(const WideGateLaunch& launch, cudaStream_t stream);
cudaError_t start(const WeighLaunch& launch, cudaStream_t stream);
cudaError_t start(const OverlapLaunch& launch, cudaStream_t stream);
cudaError_t start(const TraceLaunch& launch, cudaStream_t stream);
cudaError_t start(const GatherLaunch& launch, cudaStream_t stream);
cudaError_t start(const PauliLaunch& launch, cudaStream_t stream);
cudaError_t start(const BatchLaunch& launch, cudaStream_t stream);
cudaError_t start(const ClockLaunch& launch, cudaStream_t stream);

}  // namespace qsim::cuda

// Starts each kernel on a stream of the current device.
#pragma once

#include <cuda_runtime.h>

#include "kernels/cuda/launches.hpp"

namespace qsim::cuda {

/// Loads one kernel, which shows whether the build has code that the device can run.
cudaError_t loadKernel();
cudaError_t launchPass(const PassLaunch& launch, cudaStream_t stream);
cudaError_t launchMove(const MoveLaunch& launch, cudaStream_t stream);
cudaError_t launchSwap(const SwapLaunch& launch, cudaStream_t stream);
cudaError_t launchLines(const LineLaunch& launch, cudaStream_t stream);
cudaError_t launchWideGate(const WideGateLaunch& launch, cudaStream_t stream);
cudaError_t launchWeigh(const WeighLaunch& launch, cudaStream_t stream);
cudaError_t launchOverlap(const OverlapLaunch& launch, cudaStream_t stream);
cudaError_t launchPaulis(const PauliLaunch& launch, cudaStream_t stream);
cudaError_t launchClockSearch(const ClockLaunch& launch, cudaStream_t stream);

}  // namespace qsim::cuda

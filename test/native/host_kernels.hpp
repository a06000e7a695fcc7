// The GPU's kernels, run on the host one thread at a time.
#pragma once

#include "gpu/gpu_runtime.hpp"

namespace qsim::checking {

void run(const PassLaunch& launch);
void run(const MoveLaunch& launch);
void run(const SwapLaunch& launch);
void run(const LineLaunch& launch);
void run(const WideGateLaunch& launch);
void run(const WeighLaunch& launch);
void run(const OverlapLaunch& launch);
void run(const TraceLaunch& launch);
void run(const GatherLaunch& launch);
void run(const PauliLaunch& launch);
void run(const ClockLaunch& launch);
void run(const BatchLaunch& launch);

}  // namespace qsim::checking

#pragma once

#include "backend/stop_flag.hpp"
#include "batch/job.hpp"
#include "kernels/cpu/vector_pass.hpp"

namespace qsim::batch {

Shape cpuShape(const cpu::InstructionSet& set, Precision precision);
/// For a GPU whose blocks may have this much shared memory.
Shape gpuShape(size_t sharedBytes, Precision precision);

/// The members that run at once take at most `memoryBytes`, unless one alone takes more. With
/// `threads` of 0, it works on the caller's thread and leaves that as it finds it.
std::unique_ptr<Runner> createCpuRunner(const cpu::InstructionSet& set, Precision precision,
                                        int threads, size_t memoryBytes, const StopFlag& stop);

/// `threads` finish the shots on the host.
std::unique_ptr<Runner> createGpuRunner(int device, Precision precision, int threads,
                                        size_t memoryBytes, const StopFlag& stop);

}  // namespace qsim::batch

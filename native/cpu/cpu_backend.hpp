#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/stop_flag.hpp"
#include "kernels/cpu/vector_pass.hpp"

namespace qsim {

/// Allocates the shards in host memory. Once `stop` is raised, calls throw with their work half
/// done.
std::unique_ptr<Backend> createCpuBackend(const StateShape& shape, const cpu::InstructionSet& set,
                                          int threads, const StopFlag& stop);

}  // namespace qsim

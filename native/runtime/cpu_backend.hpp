#pragma once

#include <memory>

#include "kernels/cpu/vector_pass.hpp"
#include "runtime/backend.hpp"

namespace qsim {

/// Allocates the shards in host memory.
std::unique_ptr<Backend> createCpuBackend(const StateShape& shape, const cpu::InstructionSet& set,
                                          int threads);

}  // namespace qsim

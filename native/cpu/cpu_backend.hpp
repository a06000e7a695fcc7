#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "kernels/cpu/vector_pass.hpp"

namespace qsim {

/// Allocates the shards in host memory.
std::unique_ptr<Backend> createCpuBackend(const StateShape& shape, const cpu::InstructionSet& set,
                                          const Controls& controls);

}  // namespace qsim

#pragma once

#include <memory>

#include "runtime/backend.hpp"

namespace qsim {

/// Allocates each shard on the GPU that `devices` names for it.
std::unique_ptr<Backend> createGpuBackend(const StateShape& shape, const std::vector<int>& devices);

}  // namespace qsim

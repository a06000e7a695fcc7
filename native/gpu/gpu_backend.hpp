#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace qsim {

/// Allocates each of the process's own shards on the GPU that `devices` names for it.
std::unique_ptr<Backend> createGpuBackend(const StateShape& shape, const std::vector<int>& devices,
                                          const SpanLog& log);

}  // namespace qsim

#pragma once

#include "backend/backend.hpp"
#include "kernels/cuda/launches.hpp"

namespace qsim {

/// The launch of a pass, or of its `slice`, on a shard whose amplitudes lie at `memory`.
inline PassLaunch passLaunch(const StateShape& shape, uint32_t shard, void* memory, Address slice,
                             const cuda::CompiledPass& pass, const void* program) {
  return {static_cast<char*>(memory) + slice * amplitudeBytes(shape.precision),
          Address{shard} << shape.localBits | slice, &pass, program};
}

}  // namespace qsim

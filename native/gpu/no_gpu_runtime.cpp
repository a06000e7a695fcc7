// Linked in place of the CUDA runtime when the build finds no CUDA compiler.
#include "failure.hpp"
#include "gpu/gpu_runtime.hpp"

namespace qsim {

GpuRuntime& gpuRuntime() {
  // src/platform/addon.ts knows these words, and adds the remedy.
  throw Failure(Failure::Kind::kDevice, "qsim was built without CUDA");
}

}  // namespace qsim

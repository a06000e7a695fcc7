// Linked in place of the CUDA runtime when the build finds no CUDA compiler.
#include "runtime/failure.hpp"
#include "runtime/gpu_runtime.hpp"

namespace qsim {

GpuRuntime& gpuRuntime() {
  throw Failure(Failure::Kind::kDevice,
                "qsim was built without CUDA; put nvcc 12.1 or later on the PATH and rebuild it");
}

}  // namespace qsim

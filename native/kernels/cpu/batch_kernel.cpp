// A core's part in a batch. This file is built once for each instruction set.
#include "kernels/batch/history.hpp"
#include "kernels/batch/vector_kernels.hpp"

namespace qsim::cpu {
namespace {

template <class Real, class Vector>
uint32_t simulate(const BatchJob& job) {
  const batch::VectorKernels<Real, Vector> team(job);
  batch::Workbench<Real> bench;
  Complex<Real>* tiles = static_cast<Complex<Real>*>(job.tiles);
  return batch::History<batch::VectorKernels<Real, Vector>>(team, *job.task->program, bench, tiles,
                                                            job.scratch)
      .simulate(*job.task, job.item, job.shot);
}

}  // namespace

extern const BatchKernels QSIM_BATCH_KERNELS = {simulate<float, FloatVector>,
                                                simulate<double, DoubleVector>};

}  // namespace qsim::cpu

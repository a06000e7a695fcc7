#pragma once

#include "kernels/cpu/vector_pass.hpp"

namespace qsim::batch {

/// One history of a Clifford program, on a stabilizer tableau. It draws the same random numbers as
/// a state vector would, and so has the same counts. Gives the first shot of the next history.
uint32_t simulateClifford(const cpu::BatchJob& job);

}  // namespace qsim::batch

#pragma once

#include <vector>

#include "kernels/batch/task.hpp"

namespace qsim::batch {

/// Finishes a row's clocks and draws its readout errors, and adds its shots to `records`, as
/// `Results` describes them. False in the rare case that too few or too many clocks were listed.
bool recordShots(const Program& program, Row& row, uint32_t task, uint32_t point,
                 std::vector<uint32_t>& records);

}  // namespace qsim::batch

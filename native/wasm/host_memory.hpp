#pragma once

#include <cstddef>

namespace qsim {

/// What all states and their copies take of the module's memory.
size_t heldBytes();

}  // namespace qsim

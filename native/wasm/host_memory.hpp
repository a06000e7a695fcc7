#pragma once

#include <cstddef>

namespace qsim {

struct StateRoom {
  /// The largest state that there is room for.
  size_t bytes;
  bool hasOthers;
};

StateRoom stateRoom();

}  // namespace qsim

#pragma once

#include <map>
#include <utility>

namespace qsim {

/// How amplitudes travel between two GPUs, fastest first.
enum class Route {
  /// One kernel reads and writes the memory of both.
  kDirect,
  /// Packed chunks are copied by the driver, which needs no peer access.
  kPeerCopies,
  /// Packed chunks go down to the host and up again.
  kHost,
};

struct Link {
  /// The fastest route that carried a test pattern unharmed.
  Route route;
  /// Whether peer access has been enabled both ways.
  bool hasPeerAccess;
};

/// By pair of GPUs, the lower number first.
using Links = std::map<std::pair<int, int>, Link>;

}  // namespace qsim

#pragma once

#include <cstddef>

namespace qsim {

/// Stands for the host, in place of a GPU's number.
constexpr int kHostDevice = -1;

struct CopySpeed {
  double bytesPerSecond;
  /// Whether the bytes that arrived are those that were sent.
  bool verified;
};

/// Times the driver's copies from one device to another, or within a GPU. The host's memory is
/// pageable, like all that qsim copies from.
CopySpeed measureCopy(int from, int to, size_t bytes);

}  // namespace qsim

#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "kernels/scramble.hpp"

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

/// What is known of the links between GPUs. Peer access belongs to the process, and so does this.
class LinkTable {
 public:
  /// The link of each pair of these GPUs. One that is new has its peer access enabled and is
  /// tested, since an IOMMU can corrupt what crosses it without any error.
  Links connect(const std::vector<int>& devices);
  void forget();

 private:
  std::mutex mutex_;
  Links known_;
};

LinkTable& linkTable();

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

/// Random words that differ from those of any other `seed`, to tell whether a copy arrived whole.
inline std::vector<uint64_t> testPattern(size_t bytes, uint64_t seed) {
  std::vector<uint64_t> words(bytes / sizeof(uint64_t));
  const uint64_t first = hashWith(0, seed);
  for (size_t i = 0; i < words.size(); i++) words[i] = scramble(first + i);
  return words;
}

}  // namespace qsim

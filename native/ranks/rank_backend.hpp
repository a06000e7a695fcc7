#pragma once

#include <functional>
#include <memory>

#include "backend/backend.hpp"

namespace qsim {

/// How amplitudes travel between two ranks, fastest first.
enum class RankRoute {
  /// Each has mapped the other's shards by CUDA IPC, and one kernel reads and writes both.
  kMapped,
  /// Packed chunks go as messages from one GPU's memory to the other's.
  kDevice,
  /// Packed chunks go as messages in host memory.
  kHost,
};

/// How ranks share a state. It is the same on all of them.
struct Sharing {
  /// Sets this state's messages apart from all others.
  uint64_t channel;
  /// The rank of each shard, in increasing order.
  std::vector<int> owners;
  /// A number for each rank's host.
  std::vector<int> hosts;
  bool isOnGpus;
  RankRoute bestRoute;
};

/// What a shared state can do besides a back end's work. All ranks make the same calls.
class SharedBackend : public Backend {
 public:
  /// Adds to what the ranks compare when they next meet.
  virtual void expect(uint64_t digest) = 0;
  /// Every rank's bytes, by rank.
  virtual std::vector<std::string> gather(std::string own) = 0;
  /// Reads from shards of this rank's, without the others. A failure shows at the next meeting.
  virtual void readOwn(const std::vector<Range>& ranges, char* to) = 0;
  virtual RankRoute routeTo(int rank) const = 0;
  /// Why GPUs exchange through the host, if a faster route was turned down.
  virtual std::string whyStaged() const = 0;
};

/// A back end for the whole state, of which `createOwn` makes this rank's part. Each result is
/// gathered, so that every rank gets what one process would.
std::unique_ptr<SharedBackend> createSharedBackend(
    const StateShape& shape, const Sharing& sharing, const SpanLog& log,
    const std::function<std::unique_ptr<Backend>()>& createOwn);

}  // namespace qsim

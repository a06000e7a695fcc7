#pragma once

#include <optional>

#include "failure.hpp"
#include "ranks/job.hpp"

namespace qsim {

/// Keeps the ranks that share one state in step.
///
/// A rank whose device fails goes on sending and receiving, so that none waits for it. At the next
/// meeting all learn of the failure and throw it. They also compare a digest of what they have been
/// asked so far, which turns ranks that have parted ways into an error in place of a hang.
class Team {
 public:
  explicit Team(uint64_t channel) : channel_(channel), digest_(channel) {}

  uint64_t channel() const { return channel_; }
  int rank() const { return world_.rank; }
  int size() const { return world_.size; }

  /// Adds to what all ranks must agree on.
  void note(std::initializer_list<uint64_t> words);

  /// Does work of this rank's own, unless earlier work has failed. A failure is kept for the next
  /// meeting, and it ends the state unless the work `isHarmless`.
  template <class Work>
  void attempt(Work work, bool isHarmless = false) {
    if (failure_) return;
    failure_ = failureOf(work);
    isHarmless_ = isHarmless;
  }

  bool hasFailed() const { return failure_.has_value(); }
  /// Counts the meetings so far.
  uint64_t meetings() const { return meetings_; }

  /// Returns when every rank has come, or throws the same failure on all.
  void meet();
  /// A meeting to which each rank brings bytes.
  std::vector<std::string> gather(std::string own);
  /// Ends the state, because a message could not come, and throws the failure.
  [[noreturn]] void cutOff(const Failure& failure);
  /// The last meeting. It makes those that other ranks are at fail, and waits until they leave too.
  void leave() noexcept;

 private:
  /// The least of each field over all ranks. A rank's number stands for "yes".
  struct Minutes {
    uint64_t digest;
    uint64_t invertedDigest;
    uint64_t failed;
    uint64_t harmed;
    uint64_t leaving;
    uint64_t staying;
  };

  Minutes confer(bool isLeaving);
  Failure shareFailure(int rank);

  const World& world_ = Job::current().world();
  const uint64_t channel_;
  uint64_t digest_;
  uint64_t meetings_ = 0;
  std::optional<Failure> failure_;
  bool isHarmless_ = false;
  /// What every later meeting throws.
  std::optional<Failure> end_;
  bool isCutOff_ = false;
};

}  // namespace qsim

#include "ranks/team.hpp"

#include <algorithm>

#include "kernels/scramble.hpp"

namespace qsim {
namespace {

constexpr uint64_t kNobody = ~uint64_t{0};

}  // namespace

void Team::note(std::initializer_list<uint64_t> words) {
  for (uint64_t word : words) digest_ = hashWith(digest_, word);
}

void Team::meet() {
  if (end_) throw *end_;
  meetings_++;
  const Minutes minutes = confer(false);
  if (minutes.leaving != kNobody) {
    end_.emplace(Failure::Kind::kOtherRank, "rank " + std::to_string(minutes.leaving) +
                                                " has stopped and given up its part of the state");
  } else if (minutes.failed != kNobody) {
    const bool isHarmless = minutes.harmed == kNobody;
    const Failure failure = shareFailure(isHarmless ? minutes.failed : minutes.harmed);
    if (isHarmless) {
      failure_.reset();
      throw failure;
    }
    end_ = failure;
  } else if (minutes.digest != ~minutes.invertedDigest) {
    end_.emplace(Failure::Kind::kDisagreement,
                 "the ranks differ in their circuits, their options or their calls on a state");
  }
  if (end_) throw *end_;
}

std::vector<std::string> Team::gather(std::string own) {
  meet();
  try {
    return gatherFromAll(channel_, std::move(own));
  } catch (const Failure& failure) {
    cutOff(failure);
  }
}

void Team::cutOff(const Failure& failure) {
  end_ = failure;
  isCutOff_ = true;
  throw failure;
}

/// Ranks that were at another meeting come to none after it but the last.
void Team::leave() noexcept {
  try {
    while (!isCutOff_ && confer(true).staying != kNobody) continue;
  } catch (const std::exception&) {
    // The job is ending, and takes the state with it.
  }
}

/// In each round a rank hears from twice as many others as before.
Team::Minutes Team::confer(bool isLeaving) {
  const auto ownIf = [&](bool holds) { return holds ? static_cast<uint64_t>(rank()) : kNobody; };
  Minutes known{digest_,
                ~digest_,
                ownIf(failure_.has_value()),
                ownIf(failure_ && !isHarmless_),
                ownIf(isLeaving),
                ownIf(!isLeaving)};
  Minutes heard;
  Messages messages(channel_);
  for (int distance = 1; distance < size(); distance *= 2) {
    messages.receive(&heard, sizeof heard, (rank() + size() - distance) % size());
    messages.send(&known, sizeof known, (rank() + distance) % size());
    if (const auto failure = failureOf([&] { messages.wait(); })) cutOff(*failure);
    for (auto field : {&Minutes::digest, &Minutes::invertedDigest, &Minutes::failed,
                       &Minutes::harmed, &Minutes::leaving, &Minutes::staying}) {
      known.*field = std::min(known.*field, heard.*field);
    }
  }
  return known;
}

Failure Team::shareFailure(int rank) {
  const std::string own =
      failure_ ? static_cast<char>(failure_->kind()) + std::string(failure_->what()) : "";
  const std::string told = gatherFromAll(channel_, own)[rank];
  return {static_cast<Failure::Kind>(told[0]),
          "on rank " + std::to_string(rank) + ", " + told.substr(1)};
}

}  // namespace qsim

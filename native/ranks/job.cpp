#include "ranks/job.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "backend/work_queue.hpp"
#include "failure.hpp"

namespace qsim {
namespace {

using namespace std::chrono_literals;

constexpr int kFarewellTag = 0;
/// MPI counts are `int`.
constexpr size_t kLargestMessage = 1 << 30;
constexpr size_t kLargeBytes = 1 << 20;
/// What a rank sent before it ended may come after its farewell.
constexpr auto kGrace = 2s;

/// Never destroyed, because a state's thread may still be running when the process exits.
std::atomic<Job*> joined = nullptr;

void failInMpi(const char* action, const char* cause) {
  throw std::runtime_error(std::string("MPI could not ") + action + ": " + cause);
}

}  // namespace

Job& Job::join(const std::string& path) {
  static std::atomic_flag hasTried;
  if (hasTried.test_and_set()) {
    throw Failure(Failure::Kind::kDevice, "another thread of this process has started MPI");
  }
  // Open MPI's plug-ins look for its symbols among the global ones.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = library ? dlsym(library, "qsimMpiLibrary") : nullptr;
  if (!entry) throw Failure(Failure::Kind::kDevice, dlerror());
  joined = new Job(*reinterpret_cast<decltype(&qsimMpiLibrary)>(entry)(failInMpi));
  return *joined;
}

Job& Job::current() {
  require(joined != nullptr, "a process that has joined the other ranks");
  return *joined;
}

void Job::announce(const Farewell& farewell) {
  const auto held = lock();
  require(announcements_.empty(), "one farewell");
  own_ = farewell;
  for (int rank = 0; rank < world_.size; rank++) {
    if (rank == world_.rank) continue;
    announcements_.push_back(library_.send(&own_, sizeof own_, rank, kFarewellTag));
  }
}

std::map<int, Farewell> Job::farewells() {
  const auto held = lock();
  Farewell farewell;
  for (int rank; (rank = library_.poll(&farewell, sizeof farewell, kFarewellTag)) >= 0;) {
    farewells_[rank] = farewell;
  }
  return farewells_;
}

void Job::finish() {
  const auto held = lock();
  isFinished_ = true;
  for (Request request : announcements_) {
    while (!library_.isDone(request)) std::this_thread::yield();
  }
  library_.finish();
}

std::unique_lock<std::mutex> Job::lock() {
  std::unique_lock held(mutex_);
  if (isFinished_) throw Failure(Failure::Kind::kDevice, "this process has left the other ranks");
  return held;
}

Messages::Messages(uint64_t channel)
    : tag_(kFarewellTag + 1 +
           kKinds * static_cast<int>(channel % (job_.world_.largestTag / kKinds))) {}

Messages::Messages(uint64_t channel, const StopFlag& stop, Kind kind) : Messages(channel) {
  tag_ += kind;
  stop_ = stop;
}

Messages::~Messages() {
  std::lock_guard held(job_.mutex_);
  if (job_.isFinished_) return;
  for (const Pending& message : pending_) job_.library_.abandon(message.request);
}

void Messages::send(const void* from, size_t bytes, int rank) {
  const auto held = job_.lock();
  isLarge_ = bytes >= kLargeBytes;
  for (size_t at = 0; at < bytes; at += kLargestMessage) {
    const int part = static_cast<int>(std::min(bytes - at, kLargestMessage));
    pending_.push_back(
        {job_.library_.send(static_cast<const char*>(from) + at, part, rank, tag_), rank});
  }
}

void Messages::receive(void* to, size_t bytes, int rank) {
  const auto held = job_.lock();
  for (size_t at = 0; at < bytes; at += kLargestMessage) {
    const int part = static_cast<int>(std::min(bytes - at, kLargestMessage));
    pending_.push_back(
        {job_.library_.receive(static_cast<char*>(to) + at, part, rank, tag_), rank});
  }
}

/// Large messages move only while MPI is polled. Otherwise a wait soon sleeps, since a thread that
/// yields a busy core does not get it back for a whole time slice.
void Messages::wait(const std::atomic<bool>& sparesCore) {
  const auto now = std::chrono::steady_clock::now;
  const auto startedAt = now();
  std::optional<std::chrono::steady_clock::time_point> deadline;
  while (!areDone()) {
    if (now() - startedAt < 30us && !sparesCore) continue;
    WorkQueue::throwIfStopped();
    if (stop_) stop_->throwIfRaised();
    if (isLarge_ && !sparesCore && now() - startedAt < 2ms) {
      std::this_thread::yield();
    } else if (now() - startedAt < 200ms) {
      std::this_thread::sleep_for(sparesCore ? 400us : 20us);
    } else {
      std::this_thread::sleep_for(500us);
      const std::string ending = findEndedRank();
      if (ending.empty()) continue;
      if (!deadline) deadline = now() + kGrace;
      if (now() > *deadline) throw Failure(Failure::Kind::kOtherRank, ending);
    }
  }
}

bool Messages::areDone() {
  const auto held = job_.lock();
  while (!pending_.empty() && job_.library_.isDone(pending_.back().request)) pending_.pop_back();
  return pending_.empty();
}

std::string Messages::findEndedRank() {
  for (const auto& [rank, farewell] : job_.farewells()) {
    const std::string name = "rank " + std::to_string(rank);
    if (farewell.status != 0) return name + " has failed";
    if (rank == pending_.back().rank) {
      return name + " has ended while others wait for it. Every rank must make the same calls";
    }
  }
  return "";
}

std::vector<std::string> gatherFromAll(uint64_t channel, std::string own) {
  const World& world = Job::current().world();
  std::vector<std::string> parts(world.size);
  std::vector<uint64_t> sizes(world.size, own.size());
  parts[world.rank] = std::move(own);
  Messages messages(channel);
  const auto withEachOther = [&](auto trade) {
    for (int step = 1; step < world.size; step++) trade((world.rank + step) % world.size);
    messages.wait();
  };
  withEachOther([&](int rank) {
    messages.receive(&sizes[rank], sizeof(uint64_t), rank);
    messages.send(&sizes[world.rank], sizeof(uint64_t), rank);
  });
  withEachOther([&](int rank) {
    parts[rank].resize(sizes[rank]);
    messages.receive(parts[rank].data(), sizes[rank], rank);
    messages.send(parts[world.rank].data(), sizes[world.rank], rank);
  });
  return parts;
}

}  // namespace qsim

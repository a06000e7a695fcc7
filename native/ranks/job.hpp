#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "backend/stop_flag.hpp"
#include "ranks/mpi_library.hpp"

namespace qsim {

/// What a rank tells the others when it ends.
struct Farewell {
  int status;
  /// Whether it failed only because another rank did.
  bool isConsequence;
  char message[1000];
};

/// This process's part in an MPI job. Any thread may use it. No call blocks inside MPI, so that a
/// rank that waits notices when the one that it waits for has ended.
class Job {
 public:
  /// Loads qsim_mpi.so from `path` and starts MPI, which a process can do once.
  static Job& join(const std::string& path);
  /// Throws unless the process has joined.
  static Job& current();

  const World& world() const { return world_; }

  /// Tells every other rank that this one ends.
  void announce(const Farewell& farewell);
  /// Those that have come so far, by rank.
  std::map<int, Farewell> farewells();
  /// Ends MPI, on the thread that joined. Every rank must have announced its end.
  void finish();

 private:
  friend class Messages;

  explicit Job(MpiLibrary& library) : library_(library), world_(library.start()) {}

  std::unique_lock<std::mutex> lock();

  MpiLibrary& library_;
  const World world_;
  std::mutex mutex_;
  bool isFinished_ = false;
  Farewell own_{};
  std::vector<Request> announcements_;
  std::map<int, Farewell> farewells_;
};

/// Sends and receives of any size that are under way together. Those of one channel, between two
/// ranks, are matched in order. Channels do not wait for one another.
class Messages {
 public:
  enum Kind { kChunks = 1, kReceipts, kKinds };

  explicit Messages(uint64_t channel);
  /// A courier's, which are kept apart from the channel's others, and given up when it is to stop.
  Messages(uint64_t channel, const StopFlag& stop, Kind kind = kChunks);
  Messages(const Messages&) = delete;
  ~Messages();

  void send(const void* from, size_t bytes, int rank);
  void receive(void* to, size_t bytes, int rank);
  /// Throws if a rank that it waits for has ended, if any has failed, or if this process exits.
  /// While `sparesCore` holds, it polls seldom, which slows large messages and leaves the core
  /// free.
  void wait(const std::atomic<bool>& sparesCore = false);

 private:
  struct Pending {
    Request request;
    int rank;
  };

  bool areDone();
  /// Empty unless the wait is in vain.
  std::string findEndedRank();

  Job& job_ = Job::current();
  int tag_;
  std::optional<StopFlag> stop_;
  bool isLarge_ = false;
  std::vector<Pending> pending_;
};

/// Every rank's bytes, by rank.
std::vector<std::string> gatherFromAll(uint64_t channel, std::string own);

}  // namespace qsim

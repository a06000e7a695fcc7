#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "backend/backend.hpp"
#include "ranks/job.hpp"

namespace qsim {

/// The thread that carries a rank's amplitudes to and from the others, while its own goes on with
/// passes. It waits only for the ranks that it trades with.
///
/// All ranks take their errands, and the partners of each, in one order, so none waits in a circle.
/// If its device fails, a courier goes on sending and receiving, so that none waits for it.
class Courier {
 public:
  /// A region of a shard of this rank's, and the rank that it is traded with.
  struct Part {
    uint32_t shard;
    Region region;
    int rank;
    /// Whether the two read each other's buffers, so that their messages only say when to.
    bool borrows;
  };

  /// This rank's share of one step of an exchange.
  struct Errand {
    /// The work that must be done first, if any is not.
    std::unique_ptr<Port::Mark> mark;
    /// What goes as messages. All have the same free bits.
    std::vector<Part> parts;
    /// The ranks that share their memory with this one and take part, and this one's half of that.
    std::vector<int> mappedRanks;
    std::vector<Transfer> inPlace;
    /// Whether this rank has failed, so that its amplitudes are not to be touched.
    bool isEmptyHanded = false;
  };

  struct Outcome {
    std::optional<Failure> ofDevice;
    /// That of a message. No errand is done after it.
    std::optional<Failure> ofLink;
  };

  /// `sharesCores` is for a rank whose passes run on the CPU.
  Courier(Port& port, Precision precision, int chunkBits, uint64_t channel, bool sharesCores,
          SpanLog log);
  /// Gives up the errands that are left.
  ~Courier();

  /// Returns the errand's number.
  uint64_t send(Errand errand);
  /// Waits until that errand and all before it are done, and gives what has gone wrong so far.
  Outcome waitFor(uint64_t number);

 private:
  /// A chunk on its way. It is packed, sent, received and unpacked, in a slot of the port.
  struct Flight {
    Part part;
    std::unique_ptr<Messages> messages;
    bool endsErrand;
    /// For a part that borrows: the slot on each side.
    uint8_t slot, theirSlot;
  };

  void serve();
  /// Nothing, if there is no errand and it is not to wait for one, or if it is to stop.
  std::optional<Errand> take(bool waits);
  void swapInPlace(const Errand& errand);
  void trade(const Errand& errand);
  /// Moves the flights on, until at most so many have not been sent, received and unpacked.
  void advance(uint64_t unsent, uint64_t unreceived, uint64_t unfinished);
  void finishFlights(uint64_t unfinished);
  void endErrand();
  template <class Work>
  void attempt(Work work);

  Port& port_;
  const Precision precision_;
  const int chunkBits_;
  const uint64_t channel_;
  const SpanLog log_;
  const StopFlag stop_;
  const bool sharesCores_;
  /// Whether passes are running on those cores, and not waiting for it.
  std::atomic<bool> sparesCore_ = false;

  /// Only its thread touches these. The counts are of all flights so far.
  Flight flights_[Port::kSlots];
  uint64_t begun_ = 0, sent_ = 0, received_ = 0, finished_ = 0;
  bool isEmptyHanded_ = false;
  /// When the first chunk left that the log does not yet have.
  std::optional<double> busySince_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Errand> errands_;
  uint64_t given_ = 0, done_ = 0;
  Outcome outcome_;
  std::thread thread_{[this] { serve(); }};
};

}  // namespace qsim

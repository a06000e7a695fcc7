#include "ranks/courier.hpp"

#include <utility>

#include "backend/work_queue.hpp"
#include "kernels/subsets.hpp"

namespace qsim {
namespace {

/// The free bits of a chunk: long runs, so that a GPU can copy it in few calls.
Address chunkOf(Address free, int bits) {
  Address chunk = Pieces(leadingRun(free), bits).inner;
  while (countBits(chunk) < bits && chunk != free)
    chunk |= Pieces(longestRun(free ^ chunk), bits - countBits(chunk)).inner;
  return chunk;
}

}  // namespace

Courier::Courier(Port& port, Precision precision, int chunkBits, uint64_t channel, bool sharesCores,
                 SpanLog log)
    : port_(port),
      precision_(precision),
      chunkBits_(chunkBits),
      channel_(channel),
      log_(std::move(log)),
      sharesCores_(sharesCores) {}

Courier::~Courier() {
  {
    std::lock_guard lock(mutex_);
    stop_.raise();
  }
  changed_.notify_all();
  thread_.join();
}

uint64_t Courier::send(Errand errand) {
  std::lock_guard lock(mutex_);
  sparesCore_ = sharesCores_;
  errands_.push_back(std::move(errand));
  changed_.notify_all();
  return ++given_;
}

Courier::Outcome Courier::waitFor(uint64_t number) {
  std::unique_lock lock(mutex_);
  sparesCore_ = false;
  while (!changed_.wait_for(lock, std::chrono::milliseconds(20),
                            [&] { return done_ >= number || outcome_.ofLink; })) {
    WorkQueue::throwIfStopped();
  }
  sparesCore_ = sharesCores_;
  return outcome_;
}

void Courier::serve() {
  const std::optional<Failure> failure = failureOf([&] {
    for (;;) {
      const uint64_t flying = begun_ - finished_;
      const std::optional<Errand> errand = take(flying == 0);
      stop_.throwIfRaised();
      if (!errand) {
        advance(0, flying - 1, flying - 1);
        continue;
      }
      isEmptyHanded_ |= errand->isEmptyHanded;
      if (!errand->mappedRanks.empty()) swapInPlace(*errand);
      if (errand->parts.empty()) {
        endErrand();
      } else {
        trade(*errand);
      }
    }
  });
  std::lock_guard lock(mutex_);
  outcome_.ofLink = failure;
  changed_.notify_all();
}

std::optional<Courier::Errand> Courier::take(bool waits) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !waits || !errands_.empty() || stop_.isRaised(); });
  if (errands_.empty()) return std::nullopt;
  Errand errand = std::move(errands_.front());
  errands_.pop_front();
  return errand;
}

/// Partners tell each other when their amplitudes are ready, and again when their kernels are done.
void Courier::swapInPlace(const Errand& errand) {
  const auto finishAndTell = [&] {
    attempt([&] { port_.finish(0); });
    const char word = 0;
    std::vector<char> heard(errand.mappedRanks.size());
    Messages messages(channel_, stop_);
    for (size_t at = 0; at < heard.size(); at++) {
      messages.receive(&heard[at], 1, errand.mappedRanks[at]);
      messages.send(&word, 1, errand.mappedRanks[at]);
    }
    messages.wait();
  };
  advance(0, 0, 0);
  if (errand.mark) attempt([&] { port_.follow(0, *errand.mark); });
  finishAndTell();
  busySince_ = monotonicMs();
  for (const Transfer& transfer : errand.inPlace) attempt([&] { port_.swapInPlace(0, transfer); });
  finishAndTell();
}

void Courier::trade(const Errand& errand) {
  const Address free = errand.parts[0].region.free;
  const Address inner = sharesCores_ ? Pieces(free, chunkBits_).inner : chunkOf(free, chunkBits_);
  const Pieces chunks(free ^ inner, 0);
  const size_t bytes = Region{inner}.size() * amplitudeBytes(precision_);
  const uint64_t count = errand.parts.size() * chunks.count;
  for (uint64_t number = 0; number < count; number++) {
    const int slot = begun_++ % Port::kSlots;
    Part part = errand.parts[number / chunks.count];
    part.region = {inner, part.region.fixed | chunks.start(number % chunks.count)};
    Flight& flight = flights_[slot];
    flight = {part, std::make_unique<Messages>(channel_, stop_), number + 1 == count,
              static_cast<uint8_t>(slot), 0};
    if (part.borrows)
      flight.messages->receive(&flight.theirSlot, 1, part.rank);
    else
      flight.messages->receive(port_.buffers(slot).incoming, bytes, part.rank);
    attempt([&] {
      if (errand.mark && number < Port::kSlots) port_.follow(slot, *errand.mark);
      port_.pack(slot, part.shard, part.region);
    });
    advance(1, Port::kSlots - 2, Port::kSlots - 1);
  }
}

void Courier::advance(uint64_t unsent, uint64_t unreceived, uint64_t unfinished) {
  for (; begun_ - sent_ > unsent; sent_++) {
    const int slot = sent_ % Port::kSlots;
    const Flight& flight = flights_[slot];
    const Part& part = flight.part;
    attempt([&] { port_.finish(slot); });
    if (!busySince_) busySince_ = monotonicMs();
    const size_t bytes = part.region.size() * amplitudeBytes(precision_);
    if (part.borrows)
      flight.messages->send(&flight.slot, 1, part.rank);
    else
      flight.messages->send(port_.buffers(slot).outgoing, bytes, part.rank);
  }
  // A partner that waits for its buffer must not also wait for a later flight of this rank's.
  finishFlights(std::max(unfinished, begun_ - received_));
  for (; begun_ - received_ > unreceived; received_++) {
    const int slot = received_ % Port::kSlots;
    const Flight& flight = flights_[slot];
    flight.messages->wait(sparesCore_);
    attempt([&] {
      if (flight.part.borrows)
        port_.borrow(slot, flight.part.rank, flight.theirSlot % Port::kSlots);
      port_.unpack(slot, flight.part.shard, flight.part.region);
    });
    finishFlights(std::max(unfinished, begun_ - received_ - 1));
  }
}

void Courier::finishFlights(uint64_t unfinished) {
  for (; begun_ - finished_ > unfinished; finished_++) {
    const int slot = finished_ % Port::kSlots;
    attempt([&] { port_.finish(slot); });
    Flight& flight = flights_[slot];
    if (flight.part.borrows) {
      Messages receipts(channel_, stop_, Messages::kReceipts);
      receipts.receive(&flight.theirSlot, 1, flight.part.rank);
      receipts.send(&flight.slot, 1, flight.part.rank);
      receipts.wait();
    }
    if (flight.endsErrand) endErrand();
  }
}

void Courier::endErrand() {
  const double now = monotonicMs();
  if (SpanLog::Span* span = log_.open(SpanLog::kTransfer)) {
    span->startMs = busySince_.value_or(now);
    span->endMs = now;
  }
  busySince_ = sent_ > finished_ + 1 ? std::optional(now) : std::nullopt;
  std::lock_guard lock(mutex_);
  done_++;
  changed_.notify_all();
}

template <class Work>
void Courier::attempt(Work work) {
  if (isEmptyHanded_) return;
  const std::optional<Failure> failure = failureOf(work);
  if (!failure) return;
  isEmptyHanded_ = true;
  std::lock_guard lock(mutex_);
  outcome_.ofDevice = failure;
}

}  // namespace qsim

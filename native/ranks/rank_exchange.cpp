#include "ranks/rank_exchange.hpp"

#include <algorithm>
#include <bit>

namespace qsim {
namespace {

/// A CPU's chunks stay in its cache, and a GPU's are large enough to hide the cost of a launch.
constexpr size_t kCpuChunkBytes = 1 << 20;
constexpr size_t kGpuChunkBytes = 8 << 20;
/// A back end may rewrite the whole of each line of memory that it touches.
constexpr Address kInLine = 15;

}  // namespace

RankExchange::~RankExchange() {
  failureOf([&] { finish(); });
}

template <class Offer, class Map>
std::vector<std::string> RankExchange::mapWithinHosts(Offer offer, Map map) {
  std::string own;
  if (own_) team_.attempt([&] { own = offer(); });
  const std::vector<std::string> offers = team_.gather(own);
  std::string mapped(team_.size(), false);
  for (int rank = 0; own_ && rank < team_.size(); rank++) {
    if (rank == team_.rank() || sharing_.hosts[rank] != sharing_.hosts[team_.rank()]) continue;
    team_.attempt([&] { mapped[rank] = map(rank, offers[rank]); });
  }
  return team_.gather(mapped);
}

void RankExchange::connect() {
  if (own_) team_.attempt([&] { port_ = own_->openPort(); });
  if (sharing_.isOnGpus && sharing_.bestRoute == RankRoute::kDevice &&
      Job::current().world().takesDevicePointers) {
    messageRoute_ = RankRoute::kDevice;
  }
  if (!sharing_.isOnGpus || sharing_.bestRoute != RankRoute::kMapped) return team_.meet();

  // Memory that an earlier state left behind must not pass for this one's.
  const uint64_t stamp = team_.channel() << 32;
  const std::vector<std::string> table =
      mapWithinHosts([&] { return port_->offerShards(stamp); },
                     [&](int, const std::string& offer) { return port_->mapShards(offer, stamp); });
  for (int rank = 0; rank < team_.size(); rank++)
    isMapped_[rank] = table[team_.rank()][rank] && table[rank][team_.rank()];
  chooseMessageRoute(table);
}

/// `mapped[a][b]` says whether rank a has mapped the shards of rank b.
void RankExchange::chooseMessageRoute(const std::vector<std::string>& mapped) {
  bool needsMessages = false;
  for (int a = 0; a <= sharing_.owners.back(); a++) {
    for (int b = a + 1; b <= sharing_.owners.back(); b++) {
      if (mapped[a][b] && mapped[b][a]) continue;
      needsMessages = true;
      if (sharing_.hosts[a] != sharing_.hosts[b]) continue;
      // Within a host, an MPI that takes device pointers uses CUDA IPC too, and would crash in it.
      whyStaged_ =
          "CUDA IPC does not work between ranks " + std::to_string(a) + " and " + std::to_string(b);
      return;
    }
  }
  const World& world = Job::current().world();
  if (!needsMessages || !world.takesDevicePointers) return;
  if (world.isSureOfThat) {
    messageRoute_ = RankRoute::kDevice;
  } else {
    whyStaged_ =
        "Open MPI before 5.0 cannot say whether its CUDA support is on (if it is, set "
        "QSIM_MPI_ROUTE=device)";
  }
}

RankRoute RankExchange::routeTo(int rank) const {
  return isMapped_[rank] ? RankRoute::kMapped : messageRoute_;
}

void RankExchange::run(const std::vector<Transfer>& step, Address asleep) {
  std::vector<Transfer> within;
  std::vector<Piece> inner, outer;
  Courier::Errand errand;
  bool crosses = false;
  for (const Transfer& transfer : step) {
    const auto& [shard, partner, free, fixed, partnerFixed] = transfer;
    team_.note({shard, partner, free, fixed, partnerFixed});
    const int worker = sharing_.owners[shard];
    const int visited = sharing_.owners[partner];
    crosses |= worker != visited;
    if (worker != team_.rank() && visited != team_.rank()) continue;
    if (worker == visited) {
      within.push_back(transfer);
      inner.insert(inner.end(), {{shard, {free, fixed}}, {partner, {free, partnerFixed}}});
      continue;
    }
    const Courier::Part part = worker == team_.rank()
                                   ? Courier::Part{shard, {free, fixed}, visited, false}
                                   : Courier::Part{partner, {free, partnerFixed}, worker, false};
    outer.push_back({part.shard, part.region});
    if (!isMapped_[part.rank]) {
      errand.parts.push_back(part);
      continue;
    }
    if (std::ranges::count(errand.mappedRanks, part.rank) == 0)
      errand.mappedRanks.push_back(part.rank);
    if (worker == team_.rank()) errand.inPlace.push_back(transfer);
  }
  if (!within.empty()) {
    team_.attempt([&] {
      if (!port_->worksBesidePasses()) finish();
      finishIn(inner, kInLine);
      own_->transfer(within, asleep);
    });
  }
  if (!crosses) return;
  if (own_ && !courier_) team_.attempt([&] { startCourier(); });
  if (sharing_.isOnGpus && borrows_.empty()) shareBuffers();
  // Ranks that have parted ways learn of it here, and not by waiting for each other's messages.
  if (metAt_ != team_.meetings()) team_.meet();
  metAt_ = team_.meetings();
  if (!outer.empty()) dispatch(std::move(errand), std::move(outer));
}

void RankExchange::startCourier() {
  const size_t chunkBytes = sharing_.isOnGpus ? kGpuChunkBytes : kCpuChunkBytes;
  const int chunkBits =
      std::min(std::countr_zero(chunkBytes / amplitudeBytes(shape_.precision)), shape_.localBits);
  const auto needsMessages = [&](int rank) { return rank != team_.rank() && !isMapped_[rank]; };
  if (std::ranges::any_of(sharing_.owners, needsMessages))
    port_->reserve(chunkBits, messageRoute_ == RankRoute::kDevice);
  courier_.emplace(*port_, shape_.precision, chunkBits, team_.channel(), !sharing_.isOnGpus, log_);
}

/// An MPI copies a message within a host at a fraction of the speed of a GPU's link.
void RankExchange::shareBuffers() {
  const std::vector<std::string> table =
      mapWithinHosts([&] { return port_->offerBuffers(); },
                     [&](int rank, const std::string& offer) {
                       return !isMapped_[rank] && port_->mapBuffers(rank, offer);
                     });
  for (int rank = 0; rank < team_.size(); rank++)
    borrows_.push_back(table[team_.rank()][rank] && table[rank][team_.rank()]);
}

/// In each turn of the order that the parts get, the ranks are paired off.
void RankExchange::dispatch(Courier::Errand errand, std::vector<Piece> pieces) {
  std::ranges::stable_sort(errand.parts, {},
                           [&](const Courier::Part& part) { return part.rank ^ team_.rank(); });
  for (Courier::Part& part : errand.parts) part.borrows = !borrows_.empty() && borrows_[part.rank];
  team_.attempt([&] {
    finishIn(pieces, 0);
    errand.mark = port_->mark();
  });
  errand.isEmptyHanded = team_.hasFailed();
  claims_.push_back({courier_->send(std::move(errand)), std::move(pieces)});
}

void RankExchange::finishIn(const Region& region) {
  finishIf([&](const Piece& claimed) {
    return !port_->worksBesidePasses() || claimed.region.overlaps(region);
  });
}

void RankExchange::finishIn(std::span<const Piece> pieces, Address ignored) {
  finishIf([&](const Piece& claimed) {
    const Region wide{claimed.region.free | ignored, claimed.region.fixed};
    return std::ranges::any_of(pieces, [&](const Piece& own) {
      return own.shard == claimed.shard && own.region.overlaps(wide);
    });
  });
}

template <class Test>
void RankExchange::finishIf(Test isInTheWay) {
  const auto last = std::find_if(claims_.rbegin(), claims_.rend(), [&](const Claim& claim) {
    return std::ranges::any_of(claim.pieces, isInTheWay);
  });
  if (last == claims_.rend()) return;
  const Courier::Outcome outcome = courier_->waitFor(last->errand);
  if (outcome.ofLink) team_.cutOff(*outcome.ofLink);
  if (outcome.ofDevice) throw *outcome.ofDevice;
  claims_.erase(claims_.begin(), last.base());
}

}  // namespace qsim

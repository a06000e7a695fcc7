#include "ranks/rank_exchange.hpp"

#include <algorithm>
#include <bit>

#include "kernels/subsets.hpp"

namespace qsim {
namespace {

/// A CPU's chunks stay in its cache, and a GPU's are large enough to hide the cost of a launch.
constexpr size_t kCpuChunkBytes = 2 << 20;
constexpr size_t kGpuChunkBytes = 16 << 20;

}  // namespace

void RankExchange::connect() {
  const size_t chunkBytes = sharing_.isOnGpus ? kGpuChunkBytes : kCpuChunkBytes;
  chunkBits_ =
      std::min(std::countr_zero(chunkBytes / amplitudeBytes(shape_.precision)), shape_.localBits);
  if (own_) team_.attempt([&] { port_ = own_->openPort(); });
  if (sharing_.isOnGpus && sharing_.bestRoute == RankRoute::kDevice &&
      Job::current().world().takesDevicePointers) {
    messageRoute_ = RankRoute::kDevice;
  }
  if (!sharing_.isOnGpus || sharing_.bestRoute != RankRoute::kMapped) return team_.meet();

  // Memory that an earlier state left behind must not pass for this one's.
  const uint64_t stamp = team_.channel() << 32;
  std::string offer;
  if (own_) team_.attempt([&] { offer = port_->offerShards(stamp); });
  const std::vector<std::string> offers = team_.gather(offer);
  std::string mapped(team_.size(), false);
  for (int rank = 0; own_ && rank < team_.size(); rank++) {
    if (rank == team_.rank() || sharing_.hosts[rank] != sharing_.hosts[team_.rank()]) continue;
    team_.attempt([&] { mapped[rank] = port_->mapShards(offers[rank], stamp); });
  }
  const std::vector<std::string> table = team_.gather(mapped);
  for (int rank = 0; rank < team_.size(); rank++) {
    isMapped_[rank] = mapped[rank] && table[rank][team_.rank()];
    someAreMapped_ |= table[rank].find(true) != std::string::npos;
  }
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

void RankExchange::run(const std::vector<Transfer>& step) {
  std::vector<Transfer> within;
  std::vector<Transfer> inPlace;
  std::vector<Chunk> parts;
  bool crosses = false;
  for (const Transfer& transfer : step) {
    const auto& [shard, partner, free, fixed, partnerFixed] = transfer;
    team_.note({shard, partner, free, fixed, partnerFixed});
    const int worker = sharing_.owners[shard];
    const int visited = sharing_.owners[partner];
    crosses |= worker != visited;
    if (worker == team_.rank() && visited == worker) {
      within.push_back(transfer);
    } else if (worker == team_.rank() && isMapped_[visited]) {
      inPlace.push_back(transfer);
    } else if (worker == team_.rank()) {
      parts.push_back({shard, {free, fixed}, visited});
    } else if (visited == team_.rank() && !isMapped_[worker]) {
      parts.push_back({partner, {free, partnerFixed}, worker});
    }
  }
  // These may rewrite whole lines of memory, so they end before another rank reaches in.
  if (!within.empty()) team_.attempt([&] { own_->transfer(within); });
  if (!crosses) return;
  if (!parts.empty() && !isReserved_) {
    team_.attempt([&] { port_->reserve(chunkBits_, messageRoute_ == RankRoute::kDevice); });
    isReserved_ = true;
  }
  settle();
  for (const Transfer& transfer : inPlace) team_.attempt([&] { port_->swapInPlace(transfer); });
  if (!parts.empty()) trade(std::move(parts));
  if (someAreMapped_) settle();
}

/// Returns when the devices of all ranks are idle.
void RankExchange::settle() {
  if (own_) team_.attempt([&] { own_->synchronize(); });
  team_.meet();
}

/// All ranks take their partners in one order, so none waits in a circle, and in each turn of it
/// they are paired off. While a chunk travels, the one before is unpacked and the next is packed.
void RankExchange::trade(std::vector<Chunk> parts) {
  std::ranges::stable_sort(parts, {}, [&](const Chunk& part) { return part.rank ^ team_.rank(); });
  const Pieces pieces(parts[0].region.free, chunkBits_);
  const size_t bytes = Region{pieces.inner}.size() * amplitudeBytes(shape_.precision);
  const uint64_t count = parts.size() * pieces.count;
  const auto chunkAt = [&](uint64_t number) {
    Chunk chunk = parts[number / pieces.count];
    chunk.region = {pieces.inner, chunk.region.fixed | pieces.start(number % pieces.count)};
    return chunk;
  };
  const auto pack = [&](uint64_t number) {
    const Chunk chunk = chunkAt(number);
    team_.attempt([&] { port_->pack(number % Port::kSlots, chunk.shard, chunk.region); });
  };

  Messages messages(team_.channel());
  pack(0);
  for (uint64_t number = 0; number < count; number++) {
    const Chunk chunk = chunkAt(number);
    const int slot = number % Port::kSlots;
    team_.attempt([&] { port_->finish(slot); });
    const Port::Buffers buffers = port_->buffers(slot);
    messages.receive(buffers.incoming, bytes, chunk.rank);
    messages.send(buffers.outgoing, bytes, chunk.rank);
    if (number + 1 < count) pack(number + 1);
    team_.wait(messages);
    team_.attempt([&] { port_->unpack(slot, chunk.shard, chunk.region); });
  }
  for (int slot = 0; slot < Port::kSlots; slot++) team_.attempt([&] { port_->finish(slot); });
}

}  // namespace qsim

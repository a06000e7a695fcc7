#pragma once

#include "ranks/courier.hpp"
#include "ranks/rank_backend.hpp"
#include "ranks/team.hpp"

namespace qsim {

/// Runs the transfers whose two shards belong to different ranks, in place.
class RankExchange {
 public:
  /// `own` is null on a rank that has no shards. All ranks connect and run together.
  RankExchange(Team& team, Backend* own, const StateShape& shape, const Sharing& sharing,
               SpanLog log)
      : team_(team), own_(own), shape_(shape), sharing_(sharing), log_(std::move(log)) {}
  /// Other ranks count on the errands that it has begun.
  ~RankExchange();

  /// Maps the shards of the ranks on this host, where that works.
  void connect();
  /// Returns before the step is done. Ranks meet only before the first of a run of steps.
  void run(const std::vector<Transfer>& step, Address asleep);
  /// Waits for the steps that touch a region of this rank's shards, and throws if they have failed.
  void finishIn(const Region& region);
  void finish() { finishIn({~Address{0}}); }
  RankRoute routeTo(int rank) const;
  const std::string& whyStaged() const { return whyStaged_; }

 private:
  struct Piece {
    uint32_t shard;
    Region region;
  };

  /// What an errand that may not be done touches.
  struct Claim {
    uint64_t errand;
    std::vector<Piece> pieces;
  };

  void chooseMessageRoute(const std::vector<std::string>& mapped);
  /// Each rank gives an offer, and maps those of its host. Row a says which ranks a has mapped.
  template <class Offer, class Map>
  std::vector<std::string> mapWithinHosts(Offer offer, Map map);
  void startCourier();
  void shareBuffers();
  void dispatch(Courier::Errand errand, std::vector<Piece> pieces);
  /// Waits for the errands that touch these pieces, whatever the address bits `ignored` are.
  void finishIn(std::span<const Piece> pieces, Address ignored);
  template <class Test>
  void finishIf(Test isInTheWay);

  Team& team_;
  Backend* const own_;
  const StateShape shape_;
  const Sharing sharing_;
  const SpanLog log_;
  std::unique_ptr<Port> port_;
  std::optional<Courier> courier_;
  std::deque<Claim> claims_;
  /// The count of the team's meetings after the last that was held for an exchange.
  uint64_t metAt_ = 0;
  /// For each rank, whether it and this one have mapped each other's shards.
  std::vector<bool> isMapped_ = std::vector<bool>(team_.size());
  /// The same for their buffers in host memory. It is empty before the first exchange.
  std::vector<bool> borrows_;
  /// The route between ranks that have not mapped their shards. It is the same on all.
  RankRoute messageRoute_ = RankRoute::kHost;
  std::string whyStaged_;
};

}  // namespace qsim

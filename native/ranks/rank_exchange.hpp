#pragma once

#include "ranks/rank_backend.hpp"
#include "ranks/team.hpp"

namespace qsim {

/// Runs the transfers whose two shards belong to different ranks, in place.
class RankExchange {
 public:
  /// `own` is null on a rank that has no shards. All ranks connect and run together.
  RankExchange(Team& team, Backend* own, const StateShape& shape, const Sharing& sharing)
      : team_(team), own_(own), shape_(shape), sharing_(sharing) {}

  /// Maps the shards of the ranks on this host, where that works.
  void connect();
  void run(const std::vector<Transfer>& step);
  RankRoute routeTo(int rank) const;
  const std::string& whyStaged() const { return whyStaged_; }

 private:
  /// A region of a shard of this rank's, and the rank that it is traded with.
  struct Chunk {
    uint32_t shard;
    Region region;
    int rank;
  };

  void chooseMessageRoute(const std::vector<std::string>& mapped);
  void settle();
  void trade(std::vector<Chunk> parts);

  Team& team_;
  Backend* const own_;
  const StateShape shape_;
  const Sharing sharing_;
  std::unique_ptr<Port> port_;
  int chunkBits_ = 0;
  bool isReserved_ = false;
  /// For each rank, whether it and this one have mapped each other's shards.
  std::vector<bool> isMapped_ = std::vector<bool>(team_.size());
  /// Whether any two ranks have.
  bool someAreMapped_ = false;
  /// The route between ranks that have not. It is the same on all.
  RankRoute messageRoute_ = RankRoute::kHost;
  std::string whyStaged_;
};

}  // namespace qsim

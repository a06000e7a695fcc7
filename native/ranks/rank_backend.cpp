#include "ranks/rank_backend.hpp"

#include <algorithm>
#include <cstring>

#include "ranks/rank_exchange.hpp"

namespace qsim {
namespace {

/// Sets each kind of call apart in the digest.
enum Call {
  kLocate,
  kPass,
  kWide,
  kClear,
  kSave,
  kRead,
  kWeigh,
  kClocks,
  kPaulis,
  kOverlap,
  kTrace,
  kText
};

class RankBackend final : public SharedBackend, public Observer {
 public:
  RankBackend(const StateShape& shape, const Sharing& sharing)
      : shape_(shape), owners_(sharing.owners), team_(sharing.channel) {}

  /// Other ranks must let go of this one's memory before it is freed.
  ~RankBackend() override {
    exchange_.reset();
    team_.leave();
  }

  void start(const Sharing& sharing, const SpanLog& log,
             const std::function<std::unique_ptr<Backend>()>& createOwn) {
    if (shape_.ownCount > 0) team_.attempt([&] { own_ = createOwn(); });
    exchange_.emplace(team_, own_.get(), shape_, sharing, log).connect();
  }

  std::vector<int> locateShards() override {
    team_.note({kLocate});
    return collect(own_ != nullptr, [&] { return own_->locateShards(); });
  }

  void runPass(const TileProgram& program, const Shards& shards) override {
    team_.note({kPass, program.outer, program.numbers.size()});
    onOwn(shards, [&](const Shards& own) {
      exchange_->finishIn(program.region());
      own_->runPass(program, own);
    });
  }

  void applyWideGate(const WideGate& gate, std::span<const char> matrix,
                     const Shards& shards) override {
    team_.note({kWide, gate.sets.free});
    onOwn(shards, [&](const Shards& own) { settled().applyWideGate(gate, matrix, own); });
  }

  void transfer(const std::vector<Transfer>& step, Address asleep) override {
    exchange_->run(step, asleep);
  }

  void clear(const Region& region, const Shards& shards) override {
    team_.note({kClear, region.free, region.fixed});
    onOwn(shards, [&](const Shards& own) { settled().clear(region, own); });
  }

  void copyOut(uint32_t slot, Address free, const Shards& shards) override {
    team_.note({kSave, slot, free});
    const Shards own = ownOf(shards);
    if (!own.empty()) team_.attempt([&] { settled().copyOut(slot, free, own); }, true);
    team_.meet();
  }

  void copyBack(uint32_t slot, Address free, const Shards& shards) override {
    onOwn(shards, [&](const Shards& own) { settled().copyBack(slot, free, own); });
  }

  void dropCopies() override {
    if (own_) team_.attempt([&] { settled().dropCopies(); });
  }

  void write(const Range& range, const char* from) override {
    if (shape_.owns(range.shard)) team_.attempt([&] { settled().write(range, from); });
  }

  void read(const std::vector<Range>& ranges, char* to) override {
    const size_t unit = amplitudeBytes(shape_.precision);
    std::vector<Range> own;
    size_t ownBytes = 0;
    for (const Range& range : ranges) {
      team_.note({kRead, range.shard, range.start, range.count});
      if (shape_.owns(range.shard)) ownBytes += own.emplace_back(range).count * unit;
    }
    std::string values(ownBytes, 0);
    readOwn(own, values.data());
    const std::vector<std::string> parts = team_.gather(std::move(values));
    std::vector<size_t> taken(parts.size());
    for (const Range& range : ranges) {
      const int rank = owners_[range.shard];
      to = std::copy_n(&parts[rank][taken[rank]], range.count * unit, to);
      taken[rank] += range.count * unit;
    }
  }

  Observer& observer() override { return *this; }

  std::unique_ptr<Port> openPort() override { return nullptr; }

  void synchronize() override {
    if (own_) team_.attempt([&] { settled().synchronize(); });
    team_.meet();
  }

  void expect(uint64_t digest) override { team_.note({digest}); }

  std::vector<std::string> gather(std::string own) override {
    team_.note({kText});
    return team_.gather(std::move(own));
  }

  void readOwn(const std::vector<Range>& ranges, char* to) override {
    if (!ranges.empty()) team_.attempt([&] { settled().read(ranges, to); });
  }

  RankRoute routeTo(int rank) const override { return exchange_->routeTo(rank); }
  std::string whyStaged() const override { return exchange_->whyStaged(); }

 private:
  std::vector<double> weigh(const Region& region, Address chosen, const Shards& shards) override {
    team_.note({kWeigh, region.free, region.fixed, chosen});
    const Shards own = ownOf(shards);
    return collect(!own.empty(), [&] { return settled().observer().weigh(region, chosen, own); });
  }

  std::vector<Clock> findClocks(const std::vector<ShardSearch>& searches) override {
    std::vector<ShardSearch> own;
    for (const ShardSearch& part : searches) {
      team_.note({kClocks, part.shard, part.search.key, part.search.firstIndex,
                  static_cast<uint64_t>(part.search.horizon)});
      if (shape_.owns(part.shard)) own.push_back(part);
    }
    return collect(!own.empty(), [&] { return settled().observer().findClocks(own); });
  }

  std::vector<double> runPaulis(const PauliPass& pass, const std::vector<PauliTerm>& terms,
                                const Shards& shards) override {
    team_.note({kPaulis, pass.outer, pass.destination});
    for (const PauliTerm& term : terms) team_.note({term.flips, term.signs, term.outerSigns});
    const Shards own = ownOf(shards);
    return collect(!own.empty(), [&] { return settled().observer().runPaulis(pass, terms, own); });
  }

  std::vector<Complex<double>> overlap(const Observer& other, Address free,
                                       const Shards& shards) override {
    const auto* ket = dynamic_cast<const RankBackend*>(&other);
    require(ket != nullptr && ket->owners_ == owners_, "two states that are shared alike");
    team_.note({kOverlap, ket->team_.channel(), free});
    const Shards own = ownOf(shards);
    return collect(!own.empty(),
                   [&] { return settled().observer().overlap(ket->own_->observer(), free, own); });
  }

  std::vector<Complex<double>> traceOut(const PartialTrace& trace, const Shards& shards) override {
    team_.note({kTrace, trace.kept, trace.pieces, trace.summed});
    const Shards own = ownOf(shards);
    return collect(!own.empty(), [&] { return settled().observer().traceOut(trace, own); });
  }

  /// This rank's part, once no transfer is under way.
  Backend& settled() {
    exchange_->finish();
    return *own_;
  }

  Shards ownOf(const Shards& shards) {
    Shards own;
    for (uint32_t shard : shards) {
      team_.note({shard});
      if (shape_.owns(shard)) own.push_back(shard);
    }
    return own;
  }

  template <class Work>
  void onOwn(const Shards& shards, Work work) {
    const Shards own = ownOf(shards);
    if (!own.empty()) team_.attempt([&] { work(own); });
  }

  /// The results of all ranks one after another, which is the order of their shards.
  template <class Ask>
  std::invoke_result_t<Ask> collect(bool takesPart, Ask ask) {
    std::invoke_result_t<Ask> values;
    constexpr size_t kUnit = sizeof values[0];
    if (takesPart) team_.attempt([&] { values = ask(); }, true);
    std::string own(reinterpret_cast<const char*>(values.data()), values.size() * kUnit);
    values.clear();
    for (const std::string& part : team_.gather(std::move(own))) {
      if (part.empty()) continue;
      values.resize(values.size() + part.size() / kUnit);
      std::memcpy(&values[values.size() - part.size() / kUnit], part.data(), part.size());
    }
    return values;
  }

  const StateShape shape_;
  const std::vector<int> owners_;
  Team team_;
  /// Null on a rank that has no shards.
  std::unique_ptr<Backend> own_;
  std::optional<RankExchange> exchange_;
};

}  // namespace

std::unique_ptr<SharedBackend> createSharedBackend(
    const StateShape& shape, const Sharing& sharing, const SpanLog& log,
    const std::function<std::unique_ptr<Backend>()>& createOwn) {
  auto backend = std::make_unique<RankBackend>(shape, sharing);
  backend->start(sharing, log, createOwn);
  return backend;
}

}  // namespace qsim

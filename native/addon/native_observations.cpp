// The methods of NativeState that ask questions of its amplitudes.
#include "addon/arguments.hpp"
#include "addon/native_state.hpp"
#include "kernels/subsets.hpp"

namespace qsim::addon {
namespace {

Result clockRows(const std::vector<Clock>& clocks) {
  std::vector<double> rows;
  rows.reserve(2 * clocks.size());
  for (const Clock& clock : clocks)
    rows.insert(rows.end(), {static_cast<double>(clock.index), clock.rate});
  return typedArray<double>(std::move(rows));
}

}  // namespace

Napi::Value NativeState::weigh(Arguments info) {
  const Region region = readRegion(info[0], info[1]);
  Shards shards = readShards(info[2]);
  const Address chosen = readLocalBits(readNumber(info[3]));
  require((chosen & ~region.free) == 0, "chosen bits that are free");
  require(Region{chosen}.size() <= kMaxBatch / std::max<size_t>(shards.size(), 1),
          "a smaller batch");
  return request([region, chosen, shards = std::move(shards)](Backend& backend) {
    return typedArray<double>(backend.observer().weigh(region, chosen, shards));
  });
}

std::vector<ShardSearch> NativeState::readSearches(const Napi::Object& spec,
                                                   ClockSearch& search) const {
  search.free = readLocalBits(readNumber(spec.Get("free")));
  search.weight = readNumber(spec.Get("weight"));
  search.horizon = readNumber(spec.Get("horizon"));
  require(search.horizon >= 1 && search.horizon <= kMaxBatch, "a horizon within its range");
  readRows<1>(spec.Get("key"), [&](const double* part) {
    search.key = hashWith(search.key, integerBelow(*part, kWholeNumberLimit));
  });
  int position = 0;
  readRows<1>(spec.Get("indexColumns"), [&](const double* column) {
    require(position < shape_.localBits, "a column for each local bit");
    search.indexColumns[position++] = integerBelow(*column, kWholeNumberLimit);
  });
  std::vector<ShardSearch> searches;
  readRows<2>(spec.Get("shards"), [&](const double* row) {
    const uint32_t shard = readShard(row[0]);
    require(searches.empty() || shard > searches.back().shard, "shards in increasing order");
    search.firstIndex = integerBelow(row[1], kWholeNumberLimit);
    searches.push_back({shard, search});
  });
  return searches;
}

Napi::Value NativeState::sample(Arguments info) {
  const Napi::Object spec = readObject(info[0]);
  const size_t shots = readInteger(spec.Get("shots"), kMaxBatch + 1);
  ClockSearch search{};
  std::vector<ShardSearch> searches = readSearches(spec, search);
  return request([searches = std::move(searches), search, shots](Backend& backend) {
    return typedArray<double>(
        firstTicks(backend.observer().findClocks(searches), search.key, search.horizon, shots));
  });
}

Napi::Value NativeState::listLikely(Arguments info) {
  const Napi::Object spec = readObject(info[0]);
  ClockSearch search{};
  search.floor = readNumber(spec.Get("floor"));
  search.share = readNumber(spec.Get("share"));
  require(search.share > 0, "a share above 0");
  return request([searches = readSearches(spec, search)](Backend& backend) {
    return clockRows(backend.observer().findClocks(searches));
  });
}

/// Tiles run at once, so none may write what another touches.
PauliPass NativeState::readPauliPass(const Napi::Object& spec) const {
  constexpr Address kLow = addressBit(kPauliLowBits) - 1;
  PauliPass pass{};
  pass.outer = readLocalBits(readNumber(spec.Get("outer")));
  pass.absent = readLocalBits(readNumber(spec.Get("absent")));
  pass.destination = readLocalBits(readNumber(spec.Get("destination")));
  require(((pass.outer | pass.destination) & kLow) == 0, "the lowest bits in the tile");
  require(countBits(pass.destination) <= 1 && (pass.destination & pass.outer) == 0,
          "a destination of one bit that numbers no tile");
  Subspace tile;
  readRows<1>(spec.Get("basis"), [&](const double* mask) {
    require(amplitudeBytes(shape_.precision) << pass.tileBits < kPauliTileBytes, "a smaller tile");
    const Address column = readLocalBits(*mask);
    require(pass.tileBits < kPauliLowBits ? column == addressBit(pass.tileBits) : !(column & kLow),
            "the lowest bits first, and in no other mask");
    require((column & pass.destination) == 0 && !tile.contains(column & ~pass.outer),
            "tiles that do not overlap");
    tile.add(column & ~pass.outer);
    pass.basis[pass.tileBits++] = column;
  });
  require(pass.tileBits >= kMinPauliTileBits, "a larger tile");
  return pass;
}

Napi::Value NativeState::runPaulis(Arguments info) {
  const Napi::Object spec = readObject(info[0]);
  const PauliPass pass = readPauliPass(spec);
  std::vector<PauliTerm> terms;
  readRows<5>(spec.Get("terms"), [&](const double* row) {
    const auto inTile = [&](double bits) {
      return static_cast<uint32_t>(integerBelow(bits, addressBit(pass.tileBits)));
    };
    terms.push_back({inTile(row[0]), inTile(row[1]),
                     integerBelow(row[2], addressBit(kMaxAddressBits)), row[3] != 0, row[4]});
  });
  require(!terms.empty() && terms.size() <= kMaxPauliTerms, "a number of terms within its range");
  return request(
      [pass, terms = std::move(terms), shards = readShards(spec.Get("shards"))](Backend& backend) {
        return typedArray<double>(backend.observer().runPaulis(pass, terms, shards));
      });
}

Napi::Value NativeState::overlap(Arguments info) {
  const Napi::Object object = readObject(info[0]);
  require(object.CheckTypeTag(&kTypeTag), "another state");
  const NativeState& other = *Unwrap(object);
  require(other.shape_ == shape_, "two states of one shape");
  const Address free = readLocalBits(readNumber(info[1]));
  return request([owned = other.owned_, free, shards = readShards(info[2])](Backend& backend) {
    const std::shared_ptr<Backend> ket = owned->share();
    require(ket != nullptr, "another state that is allocated");
    return typedArray<double>(backend.observer().overlap(ket->observer(), free, shards));
  });
}

Napi::Value NativeState::traceOut(Arguments info) {
  const Address kept = readLocalBits(readNumber(info[0]));
  const Address traced = readLocalBits(readNumber(info[1]));
  require(countBits(kept) <= kMaxKeptBits && (kept & traced) == 0,
          "a few bits to keep, and others to trace out");
  return request(
      [trace = PartialTrace(kept, traced), shards = readShards(info[2])](Backend& backend) {
        return typedArray<double>(backend.observer().traceOut(trace, shards));
      });
}

}  // namespace qsim::addon

#include "kernels/tile_program.hpp"

#include <utility>

#include "failure.hpp"
#include "kernels/subsets.hpp"

namespace qsim {
namespace {

class Decoder {
 public:
  Decoder(std::span<const uint32_t> words, const TileShape& shape, TileProgram& program)
      : words_(words), shape_(shape), program_(program) {}

  void readProgram(int localBits) {
    program_.tileBits = static_cast<int>(below(shape_.maxTileBits + 1));
    program_.isReal = below(2);
    program_.registerBits = std::max(shape_.registerBits, program_.isReal ? kSuperoperatorBits : 0);
    require(
        program_.tileBits >= std::max(shape_.minTileBits, shape_.laneBits + program_.registerBits),
        "a tile of the back end's size");
    program_.outer = address();
    program_.absent = address();
    const Address tile = readAddressMap(program_.load, localBits);
    require(readAddressMap(program_.store, localBits) == tile, "a store within the tile");
    require(program_.outer >> localBits == 0, "tiles within the shard");
    require((program_.outer & tile) == 0, "tiles that do not overlap");
    while (!words_.empty()) readRound(program_.rounds.emplace_back());
    require(!program_.rounds.empty(), "at least one round");
  }

 private:
  uint32_t word() {
    require(!words_.empty(), "a whole tile program");
    const uint32_t value = words_.front();
    words_ = words_.subspan(1);
    return value;
  }

  uint32_t below(uint64_t limit) {
    const uint32_t value = word();
    require(value < limit, "every field within its range");
    return value;
  }

  Address address() {
    const Address low = word();
    return low | Address{below(addressBit(kMaxAddressBits - 32))} << 32;
  }

  uint32_t threadBits() { return below(addressBit(program_.tileBits - program_.registerBits)); }

  uint32_t numbers(uint32_t count) {
    const uint32_t start = word();
    require(uint64_t{start} + count <= program_.numbers.size(), "numbers within the table");
    return start;
  }

  Address readAddressMap(Address* map, int localBits) {
    Address all = 0;
    for (int i = 0; i < program_.tileBits; i++) {
      map[i] = addressBit(static_cast<int>(below(localBits)));
      require(i >= shape_.laneBits || map[i] == addressBit(i), "lanes on the lowest address bits");
      all |= map[i];
    }
    require(countBits(all) == program_.tileBits, "distinct address bits");
    return all;
  }

  uint32_t slot() { return below(addressBit(program_.tileBits)); }

  void readRound(Round& round) {
    for (int i = 0; i < program_.tileBits; i++) round.columns[i] = slot();
    for (uint32_t left = word(); left > 0; left--) {
      const Address outerBit = addressBit(static_cast<int>(below(kMaxAddressBits)));
      const uint32_t column = slot();
      for (int bit = 0; bit < program_.tileBits; bit++) {
        if (column >> bit & 1) round.slotTests[bit] ^= outerBit;
      }
    }
    for (uint32_t left = word(); left > 0; left--) {
      round.trades.push_back({below(program_.registerBits), below(shape_.laneBits)});
    }
    for (uint32_t left = word(); left > 0; left--) round.ops.push_back(readOp());
    for (uint32_t left = below(kMaxTests + 1); left > 0; left--) {
      round.tests.push_back({threadBits(), address()});
    }
  }

  Op readOp() {
    Op op{};
    op.ordinal = ops_++;
    op.kind = static_cast<OpKind>(below(static_cast<uint32_t>(OpKind::kSuperoperator) + 1));
    require((op.kind == OpKind::kSuperoperator) == program_.isReal,
            "superoperators in real passes alone");
    op.first = below(op.kind == OpKind::kPhase ? 1 << shape_.registerBits : shape_.registerBits);
    op.second = below(shape_.registerBits);
    switch (op.kind) {
      case OpKind::kRotate:
      case OpKind::kStep:
        require(op.first != op.second, "a partner other than the target");
        op.numbers = numbers(1);
        [[fallthrough]];
      case OpKind::kPhase:
        readLookups(op);
        require(op.kind != OpKind::kStep || op.lookupCount == 1, "one lookup for a step");
        return op;
      case OpKind::kFlip:
        break;
      case OpKind::kMatrix:
        op.numbers = numbers(8);
        break;
      case OpKind::kPairMatrix:
        require(op.first < op.second, "targets in increasing order");
        op.numbers = numbers(32);
        break;
      case OpKind::kPairSteps:
      case OpKind::kParitySteps:
        require(op.first < op.second, "targets in increasing order");
        op.numbers = numbers(op.kind == OpKind::kPairSteps ? 26 : 12);
        return op;
      case OpKind::kScale:
        op.numbers = numbers(2);
        break;
      case OpKind::kSuperoperator:
        op.numbers = numbers(kSuperoperatorSize * kSuperoperatorSize);
        return op;
    }
    op.condition = {word(), threadBits(), threadBits(), address(), address()};
    return op;
  }

  void readLookups(Op& op) {
    op.firstLookup = static_cast<uint32_t>(program_.lookups.size());
    op.lookupCount = below(kMaxTests + 1);
    require(op.lookupCount > 0, "at least one lookup");
    for (uint32_t i = 0; i < op.lookupCount; i++) {
      const uint32_t shift = below(kMaxTests);
      const uint32_t bits = below(kMaxLookupBits + 1);
      program_.lookups.push_back({shift, bits, numbers(4u << bits)});
    }
  }

  std::span<const uint32_t> words_;
  const TileShape& shape_;
  TileProgram& program_;
  uint32_t ops_ = 0;
};

}  // namespace

TileProgram decodeTileProgram(std::span<const uint32_t> words, std::vector<double> numbers,
                              const TileShape& shape, int localBits) {
  TileProgram program{};
  program.numbers = std::move(numbers);
  Decoder(words, shape, program).readProgram(localBits);
  return program;
}

bool keepsSections(const Round& before, const Round& after, int tileBits, int registerBits,
                   int sectionBits) {
  const auto numbersSection = [&](int i) {
    return i >= sectionBits && i < tileBits - registerBits;
  };
  Subspace section;
  for (int i = 0; i < tileBits; i++) {
    if (!numbersSection(i)) section.add(before.columns[i]);
  }
  Address changed = 0;
  for (int i = 0; i < tileBits; i++) {
    const uint32_t moved = after.columns[i] ^ (numbersSection(i) ? before.columns[i] : 0);
    if (!section.contains(moved)) return false;
    changed |= before.slotTests[i] ^ after.slotTests[i];
  }
  for (; changed; changed &= changed - 1) {
    uint32_t moved = 0;
    for (int i = 0; i < tileBits; i++) {
      moved |= parity((before.slotTests[i] ^ after.slotTests[i]) & changed & -changed) << i;
    }
    if (!section.contains(moved)) return false;
  }
  return true;
}

}  // namespace qsim

// A round's tests and conditions, split into what differs between a vector's lanes and what differs
// between groups.
#pragma once

#include "kernels/steps.hpp"

namespace qsim::cpu {

struct LaneTests {
  /// The tests that each thread bit flips, and those that each lane flips.
  uint32_t columns[kMaxTileBits] = {};
  uint32_t ofLane[16];
  /// Those that depend on more than the lane.
  uint32_t ofGroups = 0;

  LaneTests(const Round& round, int laneBits) {
    uint32_t bit = 1;
    for (const Test& test : round.tests) {
      for (int i = 0; i < kMaxTileBits; i++) columns[i] |= test.threadMask >> i & 1 ? bit : 0;
      if (test.outerMask || test.threadMask >> laneBits) ofGroups |= bit;
      bit <<= 1;
    }
    for (uint32_t lane = 0; lane < 1u << laneBits; lane++) {
      ofLane[lane] = combine(lane, columns, laneBits);
    }
  }
};

/// A lookup's rounded entries, by the group's share of its tests and by lane.
template <class Real>
class LaneTable {
 public:
  /// The bits of an entry's number that differ between groups.
  const uint32_t field;

  LaneTable(const TileProgram& program, const Op& op, const Lookup& lookup, const LaneTests& tests)
      : field(tests.ofGroups >> lookup.shift & ((1u << lookup.bits) - 1)),
        lookup_(lookup),
        tests_(tests) {
    for (uint32_t entry = 0; entry < 1u << lookup.bits; entry++) {
      roundEntry(program, op, lookup, entry, rounded_[entry]);
    }
  }

  const Real* at(uint32_t entry, uint32_t lane) const {
    const uint32_t ofLane = tests_.ofLane[lane] >> lookup_.shift & ((1u << lookup_.bits) - 1);
    return rounded_[(entry & field) ^ ofLane];
  }

 private:
  const Lookup& lookup_;
  const LaneTests& tests_;
  Real rounded_[1 << kMaxLookupBits][6];
};

inline bool isConditional(const Op& op) {
  return op.kind == OpKind::kFlip || op.kind == OpKind::kMatrix || op.kind == OpKind::kPairMatrix ||
         op.kind == OpKind::kScale;
}

/// A tile's address, with a group's number in the bits above it.
inline uint64_t groupPlace(Address outer, uint32_t thread, int laneBits) {
  return outer | uint64_t{thread >> laneBits} << kMaxAddressBits;
}

inline bool holdsInLane(const Condition& condition, uint32_t lane, int laneBits) {
  return ((lane ^ condition.threadValue) & condition.threadMask & ((1u << laneBits) - 1)) == 0;
}

}  // namespace qsim::cpu

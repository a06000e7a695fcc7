// Neighbouring diagonal operations, which depend on only a few parities of a cell's number. Applied
// to a small tile of ones, with a cell for each value of those, they give a table for one sweep.
#pragma once

#include "kernels/batch/binding.hpp"

namespace qsim::batch {
namespace {

constexpr uint32_t kMaxTableBits = 6;

/// The span of some masks, in which no mask has the highest bit of another.
struct Parities {
  uint32_t masks[kMaxTableBits];
  uint32_t count = 0;

  /// False if it would take more than `most`.
  bool add(uint32_t mask, uint32_t most) {
    for (uint32_t at = 0; at < count; at++)
      mask ^= mask >> highestBit(masks[at]) & 1 ? masks[at] : 0;
    if (mask == 0) return true;
    if (count == most) return false;
    for (uint32_t at = 0; at < count; at++)
      masks[at] ^= masks[at] >> highestBit(mask) & 1 ? mask : 0;
    masks[count++] = mask;
    return true;
  }

  /// The table's cell for one of the tile's.
  uint32_t valuesAt(uint32_t cell) const {
    uint32_t values = 0;
    for (uint32_t at = 0; at < count; at++) values |= parity(masks[at] & cell) << at;
    return values;
  }

  /// A mask of addresses whose part above the lanes is in the span, as one of the table's.
  uint32_t inTable(uint32_t mask, uint32_t laneBits) const {
    uint32_t own = mask & ((1u << laneBits) - 1);
    for (uint32_t at = 0; at < count; at++)
      own |= (mask >> (laneBits + highestBit(masks[at])) & 1) << (laneBits + at);
    return own;
  }
};

/// How many of the operations share a table of at most 2^`most` cells, whose `parities` it sets.
template <class Real>
uint32_t findDiagonalRun(const Bound<Real>* bound, const Operation* operations, const Wire* wires,
                         uint32_t count, uint32_t laneBits, uint32_t most, Parities& parities) {
  for (uint32_t at = 0; at < count; at++) {
    if (bound[at].form == Form::kIdentity) continue;
    Parities wider = parities;
    bool fits =
        bound[at].form == Form::kDiagonal && wider.add(bound[at].signs.inner >> laneBits, most);
    for (uint32_t wire = 0; fits && wire < operations[at].controls; wire++) {
      fits = wider.add(wires[operations[at].firstWire + wire].signs.inner >> laneBits, most);
    }
    if (!fits) return at;
    parities = wider;
  }
  return count;
}

}  // namespace
}  // namespace qsim::batch

// Splits operations into passes. A pass's tile is a subspace of the addresses that holds the flips
// of all its operations.
#pragma once

#include <span>
#include <vector>

#include "kernels/batch/program.hpp"

namespace qsim::batch {

/// An operation on the addresses of a whole state. Its factors are a list through
/// `FactorDraft::next`.
struct Draft {
  uint32_t flips = 0, signs = 0;
  uint32_t firstFactor = kNone, lastFactor = kNone;
  uint32_t factors = 0, angles = 0;
  /// Among the drafts' wires, whose `signs.inner` are on addresses.
  uint32_t firstWire = 0, controls = 0, targets = 0;
};

/// A subspace, by a basis in which each mask has a highest bit that no other has.
class Span {
 public:
  uint32_t size() const { return size_; }
  std::span<const uint32_t> basis() const { return {basis_, size_}; }

  uint32_t reduce(uint32_t mask) const {
    for (uint32_t own : basis()) mask = (mask ^ own) < mask ? mask ^ own : mask;
    return mask;
  }

  void add(uint32_t mask);
  /// Whether every mask of the subspace shares an even number of bits with this one.
  bool isOrthogonalTo(uint32_t mask) const;

 private:
  uint32_t basis_[kMaxQubits];
  uint32_t size_ = 0;
};

struct PassDraft {
  std::vector<uint32_t> operations;
  /// For each bit of a place in the tile, what it adds to the address.
  std::vector<uint32_t> columns;
};

struct TilingRules {
  uint32_t bits, tileBits, lowBits;
  bool searches;
  /// Strings that are only read may go in any order.
  bool keepsOrder;
};

std::vector<PassDraft> splitIntoPasses(std::span<const Draft> drafts, std::span<const Wire> wires,
                                       const TilingRules& rules);

}  // namespace qsim::batch

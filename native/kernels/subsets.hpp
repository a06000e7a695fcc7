// The host's ways to walk and to split sets of addresses.
#pragma once

#include <algorithm>

#include "kernels/common.hpp"

namespace qsim {

/// Splits the subsets of a mask into pieces of at most 2^`pieceBits`, by its highest bits.
struct Pieces {
  Pieces(Address mask, int pieceBits) : outer(mask) {
    for (int i = 0; i < pieceBits; i++) outer &= outer - 1;
    inner = mask ^ outer;
    count = Region{outer}.size();
    start = Spreader(outer);
  }

  Address outer;
  Address inner;
  uint64_t count;
  Spreader start;
};

template <class Visit>
void forEachSubset(Address mask, Visit visit) {
  Address subset = 0;
  do {
    visit(subset);
  } while ((subset = nextSubset(subset, mask)) != 0);
}

/// All the exclusive ors of some masks.
class Subspace {
 public:
  void add(Address mask) {
    if (const Address rest = reduce(mask)) basis_[size_++] = rest;
  }

  bool contains(Address mask) const { return reduce(mask) == 0; }

 private:
  Address reduce(Address mask) const {
    for (int i = 0; i < size_; i++) mask = std::min(mask, mask ^ basis_[i]);
    return mask;
  }

  Address basis_[kMaxAddressBits] = {};
  int size_ = 0;
};

/// The run of set bits that starts at bit 0, if one does.
inline Address leadingRun(Address bits) {
  return bits & ~(bits + 1);
}

/// The longest run of set bits, and the lowest of equals.
inline Address longestRun(Address bits) {
  Address longest = 0;
  for (Address run; bits != 0; bits ^= run) {
    run = bits & ~(bits + (bits & -bits));
    if (countBits(run) > countBits(longest)) longest = run;
  }
  return longest;
}

}  // namespace qsim

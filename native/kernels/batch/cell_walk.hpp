// Goes through the cells of a tile, one of each pair of partners, and those of one parity at a
// time. A loop over them keeps its factors in registers, and finds each cell with one XOR.
#pragma once

#include "kernels/batch/program.hpp"

namespace qsim::batch {
namespace {

/// It deals in offsets: a cell's number times `kBytes`.
template <uint32_t kBytes>
class CellWalk {
 public:
  /// There are 2^`bits` cells. `flips` leads to a cell's partner, and `signs` gives its parity.
  QSIM_INLINE CellWalk(uint32_t bits, uint32_t flips, uint32_t signs)
      : crosses(parity(flips & signs)) {
    uint32_t free = ((1u << bits) - 1) & ~(flips ? 1u << highestBit(flips) : 0);
    // Adding this to a bit of odd parity makes that even.
    const uint32_t odd = crosses ? flips : signs & free & -(signs & free);
    if (!crosses) free ^= odd;
    firstOdd_ = crosses ? 0 : odd * kBytes;
    uint32_t count = 0;
    for (uint32_t step = 0; free; free &= free - 1) {
      const uint32_t bit = free & -free;
      steps_[count++] = step ^= (signs & bit ? bit ^ odd : bit) * kBytes;
    }
    steps_[count] = 0;
    size_ = 1u << count;
  }

  /// Whether partners differ in their parity. Each pair is then met at its even cell.
  const uint32_t crosses;

  /// 1 if all the cells that it meets are even, and else 2.
  QSIM_INLINE uint32_t parities() const { return firstOdd_ ? 2 : 1; }

  template <class Visit>
  QSIM_INLINE void forEach(uint32_t isOdd, Visit visit) const {
    size_t offset = isOdd ? firstOdd_ : 0;
    // From one number to the next, the lowest clear bit is set and those below it are cleared.
    for (size_t done = 0, size = size_; done < size; offset ^= steps_[__builtin_ctzl(++done)])
      visit(offset);
  }

 private:
  size_t steps_[kMaxQubits + 1];
  uint32_t size_, firstOdd_;
};

}  // namespace
}  // namespace qsim::batch

// The reduced density matrix of some address bits: the sum of u u†, where u runs over the vectors
// of amplitudes that differ only in those bits.
//
// It is worked out in square blocks, and only in those that reach the diagonal or lie below it. A
// small matrix is summed in several pieces, so that there is enough to do at once.
#pragma once

#include "kernels/common.hpp"

namespace qsim {

constexpr int kMaxKeptBits = 11;
/// A block has the smaller size only if the matrix fits in it.
constexpr uint32_t kSmallTraceBlock = 16;
constexpr uint32_t kLargeTraceBlock = 64;

struct PartialTrace {
  /// The bits that number the rows and the columns.
  Address kept;
  /// The bits that are summed over: those that number the pieces, and the rest.
  Address pieces;
  Address summed;

  PartialTrace(Address keptBits, Address tracedBits) : kept(keptBits), pieces(tracedBits) {
    constexpr int kLeastSummedBits = 8;
    constexpr int kMaxPartBits = 20;
    constexpr int kMaxPieceBits = 10;
    for (int i = 0; i < kLeastSummedBits; i++) pieces &= pieces - 1;
    while (pieces && (countBits(pieces) > kMaxPieceBits ||
                      countBits(pieces) + 2 * countBits(kept) > kMaxPartBits)) {
      pieces &= pieces - 1;
    }
    summed = tracedBits ^ pieces;
  }

  QSIM_INLINE uint32_t size() const { return 1u << countBits(kept); }
  QSIM_INLINE uint32_t blockSize() const {
    return size() <= kSmallTraceBlock ? kSmallTraceBlock : kLargeTraceBlock;
  }
  /// Along one side.
  QSIM_INLINE uint32_t blocks() const { return (size() - 1) / blockSize() + 1; }
  /// The entries of all the pieces' matrices.
  QSIM_INLINE uint64_t parts() const { return Region{pieces}.size() * size() * size(); }
};

}  // namespace qsim

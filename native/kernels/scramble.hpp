#pragma once

#include "kernels/common.hpp"

namespace qsim {

/// The finaliser of SplitMix64.
QSIM_INLINE uint64_t scramble(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

/// The hash of a sequence, given that of all but its last word.
QSIM_INLINE uint64_t hashWith(uint64_t hash, uint64_t word) {
  return scramble(hash + kGoldenRatio + word);
}

}  // namespace qsim

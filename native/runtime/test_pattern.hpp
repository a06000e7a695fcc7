#pragma once

#include <vector>

#include "kernels/scramble.hpp"

namespace qsim {

/// Random words that differ from those of any other `seed`, to tell whether a copy arrived whole.
inline std::vector<uint64_t> testPattern(size_t bytes, uint64_t seed) {
  std::vector<uint64_t> words(bytes / sizeof(uint64_t));
  const uint64_t first = hashWith(0, seed);
  for (size_t i = 0; i < words.size(); i++) words[i] = scramble(first + i);
  return words;
}

}  // namespace qsim

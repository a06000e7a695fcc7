// The numbers that compiled rounds read from memory.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "failure.hpp"
#include "kernels/x86/graph.hpp"

namespace qsim::x86 {

class Constants {
 public:
  const void* data() const { return blocks_.data(); }

  /// Gives their offset, which is aligned to a vector.
  template <class Value>
  int32_t add(std::span<const Value> values) {
    const size_t start = blocks_.size();
    require(start * kVectorBytes < size_t{1} << 30, "a shorter pass");
    blocks_.resize(start + (values.size_bytes() + kVectorBytes - 1) / kVectorBytes);
    std::memcpy(&blocks_[start], values.data(), values.size_bytes());
    return static_cast<int32_t>(start * kVectorBytes);
  }

  int32_t addWords(std::initializer_list<uint64_t> words) { return add<uint64_t>(words); }

  template <class Value>
  bool has(int32_t offset, std::span<const Value> values) const {
    return offset + values.size_bytes() <= blocks_.size() * kVectorBytes &&
           std::memcmp(&blocks_[offset / kVectorBytes], values.data(), values.size_bytes()) == 0;
  }

 private:
  struct alignas(kVectorBytes) Block {
    char bytes[kVectorBytes];
  };

  std::vector<Block> blocks_;
};

}  // namespace qsim::x86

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
  explicit Constants(VectorUnit unit) : vectorBytes_(unit.bytes) {}

  const char* data() const { return reinterpret_cast<const char*>(lines_.data()); }

  /// Gives their offset, which is aligned to a vector.
  template <class Value>
  int32_t add(std::span<const Value> values) {
    const size_t start = size_;
    require(start < size_t{1} << 30, "a shorter pass");
    size_ += (values.size_bytes() + vectorBytes_ - 1) & -vectorBytes_;
    lines_.resize((size_ + sizeof(Line) - 1) / sizeof(Line));
    std::memcpy(reinterpret_cast<char*>(lines_.data()) + start, values.data(), values.size_bytes());
    return static_cast<int32_t>(start);
  }

  int32_t addWords(std::initializer_list<uint64_t> words) { return add<uint64_t>(words); }

  template <class Value>
  bool has(int32_t offset, std::span<const Value> values) const {
    return offset + values.size_bytes() <= size_ &&
           std::memcmp(data() + offset, values.data(), values.size_bytes()) == 0;
  }

 private:
  struct alignas(64) Line {
    char bytes[64];
  };

  const size_t vectorBytes_;
  std::vector<Line> lines_;
  size_t size_ = 0;
};

}  // namespace qsim::x86

// Compiles the statements that src/methods/batch writes into a batch program.
#pragma once

#include <span>
#include <vector>

#include "kernels/batch/program.hpp"

namespace qsim::batch {

/// The kernel that a program is for.
struct Shape {
  Precision precision;
  /// The fewest address bits, and how many of the lowest are in every tile.
  uint32_t minBits, lowBits;
  /// The room for a member's tiles.
  size_t tileBytes;
  /// Whether to search for fewer passes, which pays for a program that runs many times.
  bool searches;
};

/// A `Program` and its arrays.
class Compiled {
 public:
  explicit Compiled(std::vector<uint64_t> memory) : memory_(std::move(memory)) {}

  const Program& program() const { return *reinterpret_cast<const Program*>(memory_.data()); }
  size_t bytes() const { return memory_.size() * sizeof(uint64_t); }

 private:
  std::vector<uint64_t> memory_;
};

/// Checks everything that a kernel relies on for staying within its memory.
Compiled compile(std::span<const uint32_t> words, std::span<const double> numbers,
                 const Shape& shape);

}  // namespace qsim::batch

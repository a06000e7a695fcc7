#pragma once

#include <vector>

#include "kernels/cpu/vector_pass.hpp"

namespace qsim::cpu {

/// The instruction sets that this processor has, best first.
std::vector<const InstructionSet*> availableInstructionSets();

TileShape tileShape(const InstructionSet& set, Precision precision);

/// Memory aligned for any vector.
struct alignas(64) VectorBlock {
  char bytes[64];
};

/// Owns a tile program in the form that the vector kernel runs.
class CompiledPass {
 public:
  CompiledPass(const TileProgram& program, const InstructionSet& set, Precision precision);
  CompiledPass(const CompiledPass&) = delete;

  const VectorPass& view() const { return pass_; }

 private:
  template <class Real>
  class Compiler;

  VectorPass pass_{};
  std::vector<VectorRound> rounds_;
  std::vector<VectorOp> ops_;
  std::vector<VectorBlock> data_;
};

}  // namespace qsim::cpu

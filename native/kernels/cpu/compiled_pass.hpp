#pragma once

#include <memory>
#include <vector>

#include "kernels/cpu/vector_pass.hpp"

namespace qsim::x86 {
class PassCode;
}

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
  /// Each thread is to run it on so many `bytes`.
  CompiledPass(const TileProgram& program, const InstructionSet& set, Precision precision,
               uint64_t bytes);
  CompiledPass(const CompiledPass&) = delete;

  const VectorPass& view() const { return pass_; }

 private:
  template <class Real>
  class Compiler;

  VectorPass pass_{};
  std::vector<VectorRound> rounds_;
  std::vector<VectorOp> ops_;
  std::vector<VectorBlock> data_;
  std::shared_ptr<const x86::PassCode> code_;
};

}  // namespace qsim::cpu

// Compiles the rounds of a pass to machine code for AVX2 or AVX-512.
//
// Code for the very round decides nothing at run time. With AVX2's sixteen registers it also spills
// far less than the kernel that interprets ops, which keeps some of a group in memory.
#pragma once

#include "kernels/cpu/vector_pass.hpp"
#include "kernels/x86/constants.hpp"

namespace qsim::x86 {

class PassCode {
 public:
  /// Sets the `code` of those of the pass's `rounds` that gain by it. Where the system lets no
  /// process write code, it sets none.
  PassCode(const TileProgram& program, Precision precision, VectorUnit unit,
           const cpu::VectorPass& pass, std::span<cpu::VectorRound> rounds);
  PassCode(const PassCode&) = delete;
  ~PassCode();

  const void* constants() const { return constants_.data(); }

 private:
  bool map(const std::vector<uint8_t>& code);

  Constants constants_;
  uint8_t* mapping_ = nullptr;
  size_t mappedBytes_ = 0;
};

}  // namespace qsim::x86

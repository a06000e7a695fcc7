// The arrays of a batch program while it is being compiled.
#pragma once

#include <vector>

#include "batch/compiler.hpp"

namespace qsim::batch {

struct Parts {
  Program header{};
  std::vector<Instruction> code;
  std::vector<double> numbers;
  std::vector<uint32_t> words;
  std::vector<Event> events;
  std::vector<Pauli> paulis;
  std::vector<Factor> factors;
  std::vector<Angle> angles;
  std::vector<Wire> wires;
  std::vector<Operation> operations;
  std::vector<Pass> passes;
  std::vector<Segment> segments;
  std::vector<Term> terms;
  std::vector<uint32_t> observables, differentiated, indices, recorded;
  std::vector<Final> finals;

  /// The map that takes bit k to `columns[k]`.
  LinearMap tabulate(std::span<const uint32_t> columns);
  Compiled pack() const;
};

}  // namespace qsim::batch

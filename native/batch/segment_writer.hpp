// Turns gates into the operations of a segment. It follows the CX gates in the meaning of the
// address bits, and joins the factors on one wire for as long as all between commutes with them.
#pragma once

#include "batch/parts.hpp"
#include "batch/tiling.hpp"
#include "kernels/batch/binding.hpp"

namespace qsim::batch {

/// Controls, as masks of qubits.
struct Controls {
  uint32_t qubits = 0, ones = 0;
};

class SegmentWriter {
 public:
  SegmentWriter(Parts& parts, const Shape& shape);

  void reserve(size_t gates);
  void controlledNot(uint32_t control, uint32_t target);
  void swap(uint32_t a, uint32_t b) { std::swap(frame_[a], frame_[b]); }
  /// A string on qubits as one on addresses.
  Pauli onAddresses(Pauli string) const;

  /// Each of these takes a string on addresses. A matrix's is the X and the Z of its qubit.
  void addMatrix(Pauli wire, const Matrix2<double>& matrix, Controls controls);
  void addRotation(Pauli string, FactorKind axis, const Angle& angle, Controls controls);
  void addChoice(Pauli wire, Factor factor);
  void addDense(std::span<const uint32_t> targets, Factor factor, Controls controls);

  /// The time that the next factor will have.
  uint32_t time() const { return factors_.size(); }
  /// Ends the segment, and adds the instruction that runs it, unless it is empty.
  void close();
  /// Ends a segment that has grown long, which bounds the work of each search through it.
  void closeIfLong();
  /// Adds the last segment, of strings on addresses.
  void addStrings(std::span<const Pauli> strings);

 private:
  struct FactorDraft {
    Factor factor;
    Angle angle;
    uint32_t next;
  };

  /// The draft that a factor on this wire is to join. `release` must follow.
  Draft& open(Pauli wire, Controls controls);
  void release();
  void append(Draft& draft, Factor factor, const Angle& angle = {});
  void addWires(Draft& draft, Controls controls, std::span<const uint32_t> targets);
  /// Ends the waiting drafts that do not commute with a wire.
  void endCrossing(Pauli wire);
  void end(Draft draft);
  void writePasses(bool areGates);

  Parts& parts_;
  const Shape shape_;
  /// For each qubit: its X and its Z.
  Pauli frame_[kMaxQubits];
  /// Drafts that may still take factors. They commute with one another.
  std::vector<Draft> waiting_;
  /// Whether the last of them may not.
  bool isLastAlone_ = false;
  std::vector<Draft> drafts_;
  std::vector<FactorDraft> factors_;
  std::vector<Wire> wires_;
};

}  // namespace qsim::batch

// What one turn of a round's loop computes, as a list of vector operations in the order to run
// them.
//
// `Term` has the operators of a number, so the templates of register_ops.hpp write the list.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/x86/assembler.hpp"

namespace qsim::x86 {

/// An address that changes from group to group.
struct Pointer {
  enum Kind : uint8_t {
    /// The round's constants, which do not.
    kConstants,
    /// The group's slot, flipped by the bits `first`.
    kSlot,
    /// The group's place in the shard as it is loaded or stored, plus the constant at `first`.
    kFrom,
    kTo,
    /// The constants, plus the group's tests in the mask `first` shifted left by `second`.
    kEntry,
    /// The constants, plus `second` unless the group meets the mask and value at `first`.
    kCondition,
  };

  Kind kind = kConstants;
  uint32_t first = 0;
  int32_t second = 0;

  bool operator==(const Pointer&) const = default;
};

struct Place {
  Pointer pointer;
  int32_t offset = 0;
};

constexpr int kNoNode = -1;

struct Node {
  enum Kind : uint8_t {
    /// In memory for the whole turn, so it needs no register.
    kConstant,
    kLoad,
    kStore,
    kBinary,
    kCommutative,
    /// The product of the first two inputs, and the third. Its opcode is that of the 132 form.
    kFused,
    /// Picks from the first two inputs by the third, a copy of which the result overwrites.
    kPick,
  };

  Kind kind;
  VexOpcode opcode{};
  std::array<int, 3> inputs{kNoNode, kNoNode, kNoNode};
  Place place{};
  /// For a store: a load that may be of the same place.
  int overwritten = kNoNode;

  std::span<const int> taken() const {
    return {inputs.data(), kind >= kFused ? 3u : kind > kStore ? 2u : kind == kStore};
  }

  /// The opcodes from 0x58 to 0x5f add, multiply and subtract.
  bool isArithmetic() const { return kind == kFused || (opcode.byte & 0xf8) == 0x58; }
};

struct Graph {
  bool isDouble;
  std::vector<Node> nodes;

  int add(const Node& node) {
    nodes.push_back(node);
    return static_cast<int>(nodes.size()) - 1;
  }
};

/// Zero, or plus or minus a product of up to two nodes. Nothing is computed until it must be, so a
/// product joins the sum that takes it, and factors of 0, 1 and -1 cost nothing.
class Term {
 public:
  Term() = default;
  Term(Graph& graph, int node) : graph_(&graph), first_(node) {}

  static Term one(Graph& graph, int node) {
    Term term(graph, node);
    term.isOne_ = true;
    return term;
  }

  bool isZero() const { return graph_ == nullptr; }
  /// For the templates' tests of `!= 0`.
  bool operator!=(int) const { return !isZero(); }
  /// Whether it is a node as it stands, or the negative of one.
  bool isSimple() const { return second_ == kNoNode; }
  bool isNegative() const { return isNegative_; }

  /// The same value with any product worked out, for one that is to be used more than once.
  Term simplified() const {
    if (isSimple()) return *this;
    const VexOpcode multiply{1, graph_->isDouble, false, 0x59};
    return with(graph_->add({Node::kCommutative, multiply, {first_, second_, kNoNode}}));
  }

  /// The node of its magnitude.
  int node() const { return simplified().first_; }

  Term operator-() const {
    Term negative = *this;
    negative.isNegative_ = !isZero() && !isNegative_;
    return negative;
  }

  friend Term operator*(const Term& a, const Term& b) {
    if (a.isZero() || b.isZero()) return {};
    Term product = a.isOne_ ? b : a;
    if (!a.isOne_ && !b.isOne_) {
      product = a.simplified();
      product.second_ = b.node();
    }
    product.isNegative_ = a.isNegative_ != b.isNegative_;
    return product;
  }

  friend Term operator+(const Term& a, const Term& b) {
    if (a.isZero() || b.isZero()) return a.isZero() ? b : a;
    if (a.isSimple() && !b.isSimple()) return b + a;
    Graph& graph = *a.graph_;
    const int addend = b.node();
    if (!a.isSimple()) {
      // vfmadd, vfmsub, vfnmadd and vfnmsub are two apart.
      const uint8_t byte = 0x98 + 4 * a.isNegative_ + 2 * b.isNegative_;
      const VexOpcode opcode{2, true, graph.isDouble, byte};
      return {graph, graph.add({Node::kFused, opcode, {a.first_, a.second_, addend}})};
    }
    if (a.isNegative_ == b.isNegative_) {
      const VexOpcode add{1, graph.isDouble, false, 0x58};
      return a.with(graph.add({Node::kCommutative, add, {a.first_, addend, kNoNode}}));
    }
    if (a.isNegative_) return b + a;
    const VexOpcode subtract{1, graph.isDouble, false, 0x5c};
    return {graph, graph.add({Node::kBinary, subtract, {a.first_, addend, kNoNode}})};
  }

  friend Term operator-(const Term& a, const Term& b) { return a + -b; }
  Term& operator+=(const Term& other) { return *this = *this + other; }
  Term& operator-=(const Term& other) { return *this = *this - other; }

 private:
  /// Another node with this one's sign.
  Term with(int node) const {
    Term term(*graph_, node);
    term.isNegative_ = isNegative_;
    return term;
  }

  Graph* graph_ = nullptr;
  int first_ = kNoNode;
  /// A `Complex` needs parts whose size is a power of two.
  int second_ : 30 = kNoNode;
  bool isNegative_ : 1 = false;
  bool isOne_ : 1 = false;
};

}  // namespace qsim::x86

// Gives a graph's values the vector registers. When they run out, the value that is needed
// last goes to the stack.
#include "kernels/x86/allocator.hpp"

#include <algorithm>
#include <climits>

#include "kernels/x86/schedule.hpp"

namespace qsim::x86 {
namespace {

constexpr int kNone = -1;
constexpr int kNever = INT_MAX / 8;
constexpr VexOpcode kLoadVector{1, false, false, 0x10};
constexpr VexOpcode kStoreVector{1, false, false, 0x11};

class Allocator {
 public:
  Allocator(const Graph& graph, Assembler& out, const PlaceResolver& resolve)
      : nodes_(graph.nodes),
        out_(out),
        resolve_(resolve),
        values_(nodes_.size()),
        order_(Scheduler(graph, out.unit).order()),
        usesAfter_(order_.size()) {
    holders_.fill(kNone);
    for (int index = static_cast<int>(order_.size()) - 1; index >= 0; index--) {
      forEachInput(index, [&](int input, int at) { usesAfter_[index][at] = values_[input].use; });
      forEachInput(index, [&](int input, int) { values_[input].use = index; });
    }
  }

  int run() {
    for (now_ = 0; now_ < static_cast<int>(order_.size()); now_++) emit(nodes_[order_[now_]]);
    return slots_ * out_.unit.bytes;
  }

 private:
  struct Value {
    /// The next node that takes it.
    int use = kNever;
    int reg = kNone;
    int slot = kNone;
  };

  template <class Visit>
  void forEachInput(int index, Visit visit) const {
    int at = 0;
    for (int input : nodes_[order_[index]].taken()) visit(input, at++);
  }

  bool isHeld(int value) const { return values_[value].reg != kNone; }
  bool isLastUse(int value) const { return values_[value].use == kNever; }
  bool isInMemory(int value) const {
    return nodes_[value].kind == Node::kConstant || values_[value].slot != kNone;
  }

  /// How glad we are to take a value's register. One that must be stored first costs more.
  int slack(int value) const { return (values_[value].use - now_) * (isInMemory(value) ? 3 : 1); }

  Operand operandOf(int value) {
    if (isHeld(value)) return inRegister(values_[value].reg);
    if (nodes_[value].kind == Node::kConstant) return resolve_(nodes_[value].place);
    return inMemory(kRsp, values_[value].slot * out_.unit.bytes);
  }

  /// A free register, or else the best to free.
  int cheapestRegister() const {
    int best = kNone;
    for (int reg = 0; reg < out_.unit.registers(); reg++) {
      if (pinned_ >> reg & 1) continue;
      if (holders_[reg] == kNone) return reg;
      if (best == kNone || slack(holders_[reg]) > slack(holders_[best])) best = reg;
    }
    return best;
  }

  int takeRegister() {
    const int reg = cheapestRegister();
    if (const int holder = holders_[reg]; holder != kNone) {
      if (!isInMemory(holder)) {
        if (freeSlots_.empty()) freeSlots_.push_back(slots_++);
        values_[holder].slot = freeSlots_.back();
        freeSlots_.pop_back();
        out_.vector(kStoreVector, reg, 0, inMemory(kRsp, values_[holder].slot * out_.unit.bytes));
      }
      values_[holder].reg = holders_[reg] = kNone;
    }
    pinned_ |= 1u << reg;
    return reg;
  }

  int copy(int value) {
    const int reg = takeRegister();
    out_.vector(kLoadVector, reg, 0, operandOf(value));
    return reg;
  }

  void hold(int value, int reg) {
    holders_[reg] = value;
    values_[value].reg = reg;
  }

  int registerOf(int value) {
    if (!isHeld(value)) hold(value, copy(value));
    return values_[value].reg;
  }

  /// An instruction can read one input from memory, which is best unless it is soon needed again.
  void loadIfItPays(int value) {
    if (isHeld(value) || isLastUse(value)) return;
    const int holder = holders_[cheapestRegister()];
    if (holder == kNone || slack(holder) > 3 * slack(value)) registerOf(value);
  }

  void releaseInputs() {
    forEachInput(now_, [&](int input, int) {
      if (!isLastUse(input)) return;
      Value& value = values_[input];
      if (value.slot != kNone) freeSlots_.push_back(value.slot);
      if (value.reg != kNone) {
        holders_[value.reg] = kNone;
        pinned_ &= ~(1u << value.reg);
      }
      value = {};
    });
  }

  void emit(const Node& node) {
    pinned_ = 0;
    forEachInput(now_, [&](int input, int at) {
      values_[input].use = usesAfter_[now_][at];
      if (isHeld(input)) pinned_ |= 1u << values_[input].reg;
    });
    forEachInput(now_, [&](int input, int) { loadIfItPays(input); });
    if (node.kind == Node::kFused) return emitFused(node);
    if (node.kind == Node::kPick) return emitPick(node);
    if (node.kind == Node::kStore) {
      const int reg = registerOf(node.inputs[0]);
      out_.vector(kStoreVector, reg, 0, resolve_(node.place));
      return releaseInputs();
    }
    if (node.kind == Node::kLoad) {
      const int reg = takeRegister();
      out_.vector(kLoadVector, reg, 0, resolve_(node.place));
      return hold(order_[now_], reg);
    }
    auto [first, second, _] = node.inputs;
    if (node.kind == Node::kCommutative && !isHeld(first)) std::swap(first, second);
    const int source = registerOf(first);
    // The result may take the register of an input that ends here, but no other input's.
    const int spent = isLastUse(first) ? source : isLastUse(second) ? values_[second].reg : kNone;
    const int reg = spent == kNone ? takeRegister() : spent;
    out_.vector(node.opcode, reg, source, operandOf(second));
    releaseInputs();
    hold(order_[now_], reg);
  }

  void emitPick(const Node& node) {
    const int reg = copy(node.inputs[2]);
    const int source = registerOf(node.inputs[0]);
    out_.vector(node.opcode, reg, source, operandOf(node.inputs[1]));
    releaseInputs();
    hold(order_[now_], reg);
  }

  /// The result overwrites an input: one that ends here, or else a copy.
  void emitFused(const Node& node) {
    const std::array<int, 3>& inputs = node.inputs;
    const auto merit = [&](int value) { return isHeld(value) ? 2 * isLastUse(value) : 1; };
    int lost = 2;
    for (int at : {0, 1}) {
      if (merit(inputs[at]) > merit(inputs[lost])) lost = at;
    }
    const int reg = merit(inputs[lost]) == 2 ? values_[inputs[lost]].reg : copy(inputs[lost]);

    // The forms 132, 213 and 231 are 0x10 apart, and say which operands are multiplied.
    int source = inputs[lost == 2 ? 0 : 1 - lost];
    int last = inputs[lost == 2 ? 1 : 2];
    const bool swaps = !isHeld(source);
    if (swaps) std::swap(source, last);
    VexOpcode opcode = node.opcode;
    opcode.byte += lost == 2 ? 0x20 : swaps ? 0 : 0x10;
    const int sourceRegister = registerOf(source);
    out_.vector(opcode, reg, sourceRegister, operandOf(last));
    releaseInputs();
    hold(order_[now_], reg);
  }

  const std::vector<Node>& nodes_;
  Assembler& out_;
  const PlaceResolver& resolve_;
  std::vector<Value> values_;
  const std::vector<int> order_;
  /// For each input of each node, the next node that takes that value.
  std::vector<std::array<int, 3>> usesAfter_;
  std::array<int, 32> holders_;
  std::vector<int> freeSlots_;
  int slots_ = 0;
  int now_ = 0;
  /// The registers that the node at hand needs.
  uint32_t pinned_ = 0;
};

}  // namespace

int emitGraph(const Graph& graph, Assembler& out, const PlaceResolver& resolve) {
  return Allocator(graph, out, resolve).run();
}

}  // namespace qsim::x86

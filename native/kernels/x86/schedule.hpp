// Puts a graph's nodes in the order in which they are to run.
//
// A processor looks only a few dozen instructions ahead for ones whose inputs are ready, and a
// chain of steps on four cells is longer than that. So the next cells' nodes are drawn forward.
#pragma once

#include <algorithm>

#include "kernels/x86/graph.hpp"

namespace qsim::x86 {

class Scheduler {
 public:
  Scheduler(const Graph& graph, VectorUnit unit)
      : nodes_(graph.nodes), mostLive_(unit.registers() * 7 / 8), states_(nodes_.size()) {
    for (int index = static_cast<int>(nodes_.size()) - 1; index >= 0; index--) {
      const Node& node = nodes_[index];
      if (node.kind != Node::kStore && states_[index].uses == 0) continue;
      if (node.kind == Node::kConstant || node.kind == Node::kLoad) continue;
      waiting_.push_back(index);
      for (int input : node.taken()) states_[input].uses++;
    }
  }

  /// Leaves out constants, and what no store needs.
  std::vector<int> order() {
    while (!waiting_.empty()) {
      const auto chosen = choose();
      const int index = *chosen;
      waiting_.erase(std::next(chosen).base());
      const Node& node = nodes_[index];
      for (int input : node.taken()) load(input);
      if (node.kind == Node::kStore) load(node.overwritten);
      for (int input : node.taken()) {
        live_ -= --states_[input].uses == 0 && nodes_[input].kind != Node::kConstant;
      }
      now_ = std::max(now_, readyAt(node)) + (node.isArithmetic() ? 2 : 1);
      place(index, node.isArithmetic() ? kArithmeticLatency : kShuffleLatency);
    }
    return std::move(order_);
  }

 private:
  /// Times are in quarters of a cycle.
  static constexpr int kArithmeticLatency = 16;
  static constexpr int kShuffleLatency = 6;
  static constexpr int kNotYet = INT32_MAX;
  /// How far a node may be drawn forward.
  static constexpr size_t kWindow = 48;

  struct State {
    int uses = 0;
    int doneAt = kNotYet;
  };

  int readyAt(const Node& node) const {
    int time = 0;
    for (int input : node.taken()) {
      const Node::Kind kind = nodes_[input].kind;
      if (kind != Node::kConstant && kind != Node::kLoad)
        time = std::max(time, states_[input].doneAt);
    }
    return time;
  }

  /// The registers that a node would take, less those that it would free.
  int growth(const Node& node) const {
    int more = node.kind != Node::kStore;
    for (int input : node.taken()) {
      if (nodes_[input].kind == Node::kConstant) continue;
      more += (states_[input].doneAt == kNotYet) - (states_[input].uses == 1);
    }
    return more;
  }

  /// The first node that is ready, or else the one that will be soonest.
  std::vector<int>::reverse_iterator choose() {
    auto best = waiting_.rbegin();
    int bestTime = readyAt(nodes_[*best]);
    const auto end = best + std::min(kWindow, waiting_.size());
    for (auto at = best + 1; at < end && bestTime > now_; ++at) {
      const int time = readyAt(nodes_[*at]);
      if (time >= bestTime) continue;
      const int more = growth(nodes_[*at]);
      if (more > 0 && live_ + more > mostLive_) continue;
      best = at;
      bestTime = time;
    }
    return best;
  }

  /// A load comes as late as it can.
  void load(int index) {
    if (index == kNoNode) return;
    const State& state = states_[index];
    if (nodes_[index].kind == Node::kLoad && state.doneAt == kNotYet && state.uses > 0)
      place(index, 0);
  }

  void place(int index, int latency) {
    order_.push_back(index);
    states_[index].doneAt = now_ + latency;
    live_ += nodes_[index].kind != Node::kStore;
  }

  const std::vector<Node>& nodes_;
  /// Up to how many values drawing a node forward may leave in registers.
  const int mostLive_;
  std::vector<State> states_;
  /// The earliest is at the back.
  std::vector<int> waiting_;
  std::vector<int> order_;
  int now_ = 0;
  int live_ = 0;
};

}  // namespace qsim::x86

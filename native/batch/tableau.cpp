#include "batch/tableau.hpp"

#include <bit>

#include "batch/tiling.hpp"
#include "kernels/batch/controller.hpp"

namespace qsim::batch {
namespace {

/// Aaronson and Gottesman's tableau (2004): a destabilizer for each qubit, then a stabilizer.
class Tableau {
 public:
  explicit Tableau(uint32_t qubits) : qubits_(qubits) {
    for (uint32_t qubit = 0; qubit < qubits; qubit++) {
      rows_[qubit] = {1u << qubit, 0, 0};
      rows_[qubits + qubit] = {0, 1u << qubit, 0};
    }
  }

  /// A gate on `a`, and on `b` if that is another. `images` has, for each string's X bits and then
  /// Z bits on those, the same of its image in two bits each, and then 1 if that is negated.
  void apply(uint32_t a, uint32_t b, const uint32_t* images) {
    const uint32_t width = a == b ? 1 : 2, second = width - 1, own = 1u << a | 1u << b;
    const auto gather = [&](uint32_t bits) { return (bits >> a & 1) | (bits >> b & second) << 1; };
    const auto scatter = [&](uint32_t bits) { return (bits & 1) << a | (bits >> 1 & second) << b; };
    for (String& row : rows()) {
      if (!((row.x | row.z) & own)) continue;
      const uint32_t image = images[gather(row.x) | gather(row.z) << width];
      row = {(row.x & ~own) | scatter(image), (row.z & ~own) | scatter(image >> 2),
             row.isNegative ^ image >> 4};
    }
  }

  void applyPauli(uint32_t x, uint32_t z) {
    for (String& row : rows()) row.isNegative ^= parity((row.x & z) ^ (row.z & x));
  }

  /// The probability that measuring the qubit in `mask` gives 1.
  double probabilityOfOne(uint32_t mask) const {
    if (randomRow(mask) != kNone) return 0.5;
    String product{0, 0, 0};
    for (uint32_t at = 0; at < qubits_; at++) {
      if (rows_[at].x & mask) multiply(product, rows_[qubits_ + at]);
    }
    return product.isNegative;
  }

  void collapse(uint32_t mask, uint32_t outcome) {
    const uint32_t chosen = randomRow(mask);
    if (chosen == kNone) return;
    const String old = rows_[chosen];
    for (String& row : rows()) {
      if (row.x & mask) multiply(row, old);
    }
    rows_[chosen - qubits_] = old;
    rows_[chosen] = {0, mask, outcome};
  }

  /// Visits each basis state that has an amplitude, with its probability. It uses the tableau up.
  template <class Visit>
  void forEachState(Visit visit) {
    Span moves;
    for (const String& row : rows().subspan(qubits_)) moves.add(row.x);
    uint32_t index = 0;
    for (uint32_t mask = 1; mask < 1u << qubits_; mask *= 2) {
      collapse(mask, 0);
      if (probabilityOfOne(mask) == 1) index |= mask;
    }
    for (uint32_t count = 1;; index ^= moves.basis()[std::countr_zero(count++)]) {
      visit(index, 1.0 / (1u << moves.size()));
      if (count >> moves.size()) return;
    }
  }

 private:
  /// Y where both have a bit.
  struct String {
    uint32_t x, z, isNegative;
  };

  std::span<String> rows() { return {rows_, 2 * qubits_}; }

  uint32_t randomRow(uint32_t mask) const {
    for (uint32_t at = qubits_; at < 2 * qubits_; at++) {
      if (rows_[at].x & mask) return at;
    }
    return kNone;
  }

  static void multiply(String& a, const String& b) {
    const uint32_t x = a.x ^ b.x, z = a.z ^ b.z;
    const uint32_t quarterTurns = std::popcount(a.x & a.z) + std::popcount(b.x & b.z) +
                                  2 * std::popcount(a.z & b.x) - std::popcount(x & z);
    a = {x, z, a.isNegative ^ b.isNegative ^ (quarterTurns >> 1 & 1)};
  }

  const uint32_t qubits_;
  String rows_[2 * kMaxQubits];
};

struct OneThread {
  static uint32_t increment(uint32_t& counter) { return counter++; }
};

}  // namespace

uint32_t simulateClifford(const cpu::BatchJob& job) {
  const Task& task = *job.task;
  const Program& program = *task.program;
  const uint32_t point = (job.item - task.firstItem) / task.chunks;
  double* slots = reinterpret_cast<double*>(job.scratch);
  std::copy_n(task.values + uint64_t{point} * program.inputs, program.inputs, slots);
  std::fill_n(slots + program.inputs, program.cleared, 0);
  Controller controller;
  controller.start(task, point, job.shot, slots);
  Tableau tableau(program.qubits);
  for (const Instruction* step; (step = controller.advance())->code != Code::kEnd;) {
    if (step->code == Code::kClifford) {
      tableau.apply(step->a, step->b, program[program.words] + step->c);
      continue;
    }
    job.host->poll();
    const Event& event = program[program.events][step->a];
    if (step->code == Code::kMeasure) {
      const double one = tableau.probabilityOfOne(event.signs);
      controller.measure(*step, 1 - one, one, kNegligibleShare<double>);
      tableau.collapse(event.signs, slots[event.slot] != 0);
      if (event.isReset && slots[event.slot] != 0) tableau.applyPauli(event.signs, 0);
      continue;
    }
    for (uint32_t at = 0; at < step->to; at++) {
      const uint32_t letter = static_cast<uint64_t>(slots[event.slot]) >> 2 * at & 3;
      const uint32_t mask = 1u << program[program.words][event.qubits + at];
      tableau.applyPauli(letter == 1 || letter == 2 ? mask : 0, letter >= 2 ? mask : 0);
    }
  }
  const Row own = controller.rowFor(job.item);
  if (own.shots == 0 && !own.hasFault) return controller.nextShot();
  Row& row = *job.host->reserve(Row::bytes(program, own.clockRoom)) = own;
  if (row.hasFault) return kNone;
  for (uint32_t at = 0; at < program.recorded.size; at++) {
    row.numbers()[at] = slots[program[program.recorded][at]];
  }
  if (!program.isSampled) return controller.nextShot();
  Sampler sampler(row, reinterpret_cast<Clock*>(row.numbers() + program.recorded.size));
  tableau.forEachState(
      [&](uint32_t index, double rate) { sampler.offer(index, rate, OneThread{}); });
  row.index = sampler.index;
  return controller.nextShot();
}

}  // namespace qsim::batch

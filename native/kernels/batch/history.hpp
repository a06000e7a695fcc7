// Simulates one history of one point of a batch, from its first gate to its row of results.
#pragma once

#include "kernels/batch/passes.hpp"

namespace qsim::batch {
namespace {

template <class Kernels>
class History : Passes<Kernels> {
  using Base = Passes<Kernels>;
  using Base::bench, Base::program, Base::team, Base::state, Base::slots, Base::strings, Base::sums;
  using typename Base::Amplitude, typename Base::Real;

 public:
  using Base::Base;

  /// Gives the first shot of the next history, or the same shot if there was no room for its row.
  QSIM_INLINE uint32_t simulate(const Task& task, uint32_t item, uint32_t shot) {
    const uint32_t point = (item - task.firstItem) / task.chunks;
    const uint32_t observables = program.segments.size - 1;
    // Each gradient takes the way forwards again. One call of `run` keeps the GPU's code short.
    uint32_t gradient = 0;
    uint32_t segment = 0;
    uint32_t from = 0;
    start(task, point, shot);
    for (Mode mode = Mode::kForward;;) {
      const Instruction* step = nullptr;
      uint32_t to = kNone;
      if (mode == Mode::kForward) {
        step = advance();
        if (step->code == Code::kMeasure) {
          measure(*step);
          continue;
        }
        if (step->code == Code::kEnd) {
          if (gradient == 0 && !reserveRow(item)) break;
          mode = gradient == 0 ? Mode::kMeasure : Mode::kAdd;
          segment = observables;
        } else if (step->code == Code::kChannel) {
          segment = program[program.events][step->a].segment;
          to = program[program.events][step->a].time;
        } else {
          segment = step->a;
        }
      }
      if (mode == Mode::kAdd) weighStrings(task, point, gradient);
      Base::run(program[program.segments][segment], mode, from, to);
      from = to == kNone ? 0 : to;
      if (mode == Mode::kForward) {
        if (to != kNone) jump(program[program.events][step->a]);
      } else if (mode == Mode::kMeasure) {
        writeOutputs();
        if (program.gradients == 0) break;
        mode = Mode::kAdd;
      } else if (segment > 0) {
        mode = Mode::kBackward;
        segment--;
      } else {
        writeGradient(gradient);
        if (++gradient == program.gradients) break;
        start(task, point, shot);
        mode = Mode::kForward;
      }
    }
    const Controller& controller = bench.controller;
    const bool lacksRoom = !bench.row && (controller.hasFault || controller.ownShots() > 0);
    const uint32_t next = lacksRoom ? shot : controller.hasFault ? kNone : controller.nextShot();
    team.sync();
    return next;
  }

 private:
  QSIM_INLINE void start(const Task& task, uint32_t point, uint32_t shot) const {
    const double* values = task.values + uint64_t{point} * program.inputs;
    team.forEach(program.inputs, [&](uint32_t at) { slots()[at] = values[at]; });
    team.forEach(program.cleared, [&](uint32_t at) { slots()[program.inputs + at] = 0; });
    team.clear(state(0), program.bits);
    Base::startFrom(!task.start);
    team.sync();
    if (task.start) {
      team.forEach(1 << program.qubits, [&](uint32_t x) {
        Kernels::set(state(0), x,
                     {static_cast<Real>(task.start[x].re), static_cast<Real>(task.start[x].im)});
      });
    }
    if (team.isLeader()) {
      if (!task.start) Kernels::set(state(0), 0, {1, 0});
      bench.controller.start(task, point, shot, slots());
    }
  }

  QSIM_INLINE const Instruction* advance() const {
    team.sync();
    if (team.isLeader()) {
      bench.controller.hasFault |= Base::isStopped();
      bench.step = bench.controller.advance();
    }
    team.sync();
    return bench.step;
  }

  /// The sums of conj(v) P v over the addresses of even and of odd parity, for the whole team.
  QSIM_INLINE typename Kernels::Halves weigh(Pauli pauli) const {
    team.clearSums(sums(), 2);
    team.sync();
    const auto own = team.sumPauli(state(0), program.bits, pauli.flips, {{pauli.signs, 0}, 0});
    team.addTo(sums(), 0, own.even);
    team.addTo(sums(), 1, own.odd);
    team.sync();
    const typename Kernels::Halves all{team.total(sums(), 0), team.total(sums(), 1)};
    team.sync();
    return all;
  }

  QSIM_INLINE void measure(const Instruction& step) const {
    const auto [zero, one] = weigh({0, program[program.events][step.a].signs});
    if (team.isLeader()) bench.controller.measure(step, zero, one, kNegligibleShare<Real>);
  }

  QSIM_INLINE void jump(const Event& event) const {
    double* values = Base::weights();
    for (uint32_t at = 0; at < event.paulis; at++) {
      const Pauli pauli = program[program.paulis][event.firstPauli + at];
      // The first string is the identity, and a diagonal one gives its sum too.
      if (at == 0 && event.paulis > 1 && program[program.paulis][event.firstPauli + 1].flips == 0)
        continue;
      const auto [even, odd] = weigh(pauli);
      if (!team.isLeader()) continue;
      if (pauli.flips == 0) values[0] = even + odd;
      values[at] = even - odd;
    }
    if (team.isLeader()) {
      bench.controller.jump(event, values, values + kMaxKrausOperators, kNegligibleJump<Real>);
    }
  }

  /// False if there is nothing to write, or no room for it.
  QSIM_INLINE bool reserveRow(uint32_t item) const {
    if (team.isLeader()) {
      const Row row = bench.controller.rowFor(item);
      const bool isWanted = row.shots > 0 || row.hasFault;
      bench.row = isWanted ? team.reserve(Row::bytes(program, row.clockRoom)) : nullptr;
      if (bench.row) *bench.row = row;
    }
    team.sync();
    return bench.row && !bench.controller.hasFault;
  }

  QSIM_INLINE void writeOutputs() const {
    // Only an event can have changed the state's length.
    const double weight = program.events.size > 0 ? 1 / weigh({0, 0}).even : 1;
    double* out = bench.row->numbers();
    const Term* terms = program[program.terms];
    const uint32_t* ends = program[program.observables];
    team.forEach(program.observables.size, [&](uint32_t observable) {
      double sum = 0;
      for (uint32_t at = observable ? ends[observable - 1] : 0; at < ends[observable]; at++) {
        sum += terms[at].weight * strings()[terms[at].string];
      }
      out[observable] = sum * weight;
    });
    out += program.observables.size + uint64_t{program.gradients} * program.differentiated.size;
    writeProbabilities(out, weight);
    out += program.probabilities;
    const double scale = sqrt(weight);
    team.forEach(program.amplitudes, [&](uint32_t at) {
      const uint32_t index = program.indices.size > 0 ? program[program.indices][at] : at;
      const Amplitude own =
          Kernels::get(state(0), program.addressOf(program[program.words], index));
      out[2 * at] = own.re * scale + 0.0;
      out[2 * at + 1] = own.im * scale + 0.0;
    });
    out += 2 * program.amplitudes;
    team.forEach(program.recorded.size,
                 [&](uint32_t at) { out[at] = slots()[program[program.recorded][at]]; });
    if (program.isSampled) sample(reinterpret_cast<Clock*>(out + program.recorded.size), weight);
    team.sync();
  }

  QSIM_INLINE void writeProbabilities(double* out, double weight) const {
    if (program.probabilities == 0) return;
    const uint32_t each = (1u << program.qubits) / program.probabilities;
    const auto probabilityAt = [&](uint32_t place) {
      const uint32_t address = program.byOutcome(program[program.words], place);
      return weight * squaredMagnitude(Kernels::get(state(0), address));
    };
    if (program.probabilities >= team.size()) {
      return team.forEach(program.probabilities, [&](uint32_t outcome) {
        double sum = 0;
        for (uint32_t at = 0; at < each; at++) sum += probabilityAt(outcome * each + at);
        out[outcome] = sum;
      });
    }
    team.clearSums(sums(), program.probabilities);
    team.sync();
    for (uint32_t outcome = 0; outcome < program.probabilities; outcome++) {
      double sum = 0;
      team.forEach(each, [&](uint32_t at) { sum += probabilityAt(outcome * each + at); });
      team.addTo(sums(), outcome, sum);
    }
    team.sync();
    team.forEach(program.probabilities, [&](uint32_t at) { out[at] = team.total(sums(), at); });
    team.sync();
  }

  QSIM_INLINE void sample(Clock* clocks, double weight) const {
    Row& row = *bench.row;
    Sampler sampler(row, clocks);
    team.forEach(1 << program.bits, [&](uint32_t x) {
      const double rate = weight * squaredMagnitude(Kernels::get(state(0), x));
      if (rate > 0) sampler.offer(program.indexAt(program[program.words], x), rate, team);
    });
    if (row.shots > 1) return;
    const uint32_t index = team.earliest(sampler.time, sampler.index, sums());
    if (team.isLeader()) row.index = index;
  }

  /// Puts each string's weight in one gradient's observable into `strings`, and starts the second
  /// state. Scaled, that stays within the range of single precision.
  QSIM_INLINE void weighStrings(const Task& task, uint32_t point, uint32_t gradient) {
    team.forEach(program.strings, [&](uint32_t at) { strings()[at] = 0; });
    team.forEach(program.slots, [&](uint32_t at) { Base::adjoints()[at] = 0; });
    team.clear(state(1), program.bits);
    team.sync();
    if (team.isLeader()) {
      const uint32_t count = program.observables.size;
      const uint32_t* ends = program[program.observables];
      const uint32_t last = program.isWeighted ? count - 1 : gradient;
      for (uint32_t each = program.isWeighted ? 0 : gradient; each <= last; each++) {
        const double share = program.isWeighted ? task.weights[uint64_t{point} * count + each] : 1;
        for (uint32_t at = each ? ends[each - 1] : 0; at < ends[each]; at++) {
          const Term& term = program[program.terms][at];
          strings()[term.string] += share * term.weight;
        }
      }
      scale_ = 0;
      for (uint32_t at = 0; at < program.strings; at++) scale_ = fmax(scale_, fabs(strings()[at]));
      for (uint32_t at = 0; scale_ > 0 && at < program.strings; at++) strings()[at] /= scale_;
    }
    team.sync();
  }

  QSIM_INLINE void writeGradient(uint32_t gradient) const {
    if (team.isLeader()) {
      bench.controller.differentiate(Base::adjoints());
      const uint32_t count = program.differentiated.size;
      double* out = bench.row->numbers() + program.observables.size + uint64_t{gradient} * count;
      for (uint32_t at = 0; at < count; at++) {
        out[at] = scale_ * Base::adjoints()[program[program.differentiated][at]] + 0.0;
        if (!(fabs(out[at]) < INFINITY)) bench.row->hasFault = true;
      }
    }
    team.sync();
  }

  /// The leader's: what the second state has been divided by.
  double scale_ = 0;
};

}  // namespace
}  // namespace qsim::batch

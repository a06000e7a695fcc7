// Runs the passes of a batch program on one member's state.
//
// A team works on the member: one core, or the threads of a GPU block, which all run this code.
// `Kernels` are the team's loops over a tile: strided_kernels.hpp or vector_kernels.hpp.
#pragma once

#include "kernels/batch/binding.hpp"
#include "kernels/batch/controller.hpp"

namespace qsim::batch {
namespace {

enum class Mode {
  /// Applies the gates.
  kForward,
  /// Undoes them on both states, and adds up the derivatives by their angles.
  kBackward,
  /// Sets `strings` to the values of the observables' strings.
  kMeasure,
  /// Adds each string times its entry in `strings`, applied to the first state, to the second.
  kAdd,
};

/// What a team keeps in its fastest memory, besides its tiles.
template <class Real>
struct Workbench {
  Bound<Real> bound[kMaxPassOperations];
  Controller controller;
  const Instruction* step;
  Row* row;
  uint32_t item;
};

constexpr uint32_t kTilesPerPoll = 8;
/// On a smaller tile, looking for operations to join takes longer than running them.
constexpr uint32_t kMinBitsToJoin = 10;

template <class Kernels>
class Passes {
 public:
  using Real = typename Kernels::Real;
  using Amplitude = Complex<Real>;

  QSIM_INLINE Passes(const Kernels& team, const Program& program, Workbench<Real>& bench,
                     Amplitude* tiles, char* scratch)
      : team(team),
        program(program),
        bench(bench),
        tiles_(tiles),
        scratch_(scratch),
        parts_(program, sizeof(Amplitude)) {}

  /// A state that fits in a tile stays there.
  QSIM_INLINE Amplitude* state(uint32_t which) const {
    Amplitude* first = program.isTiled() ? at<Amplitude>(parts_.states) : tiles_;
    return first + (which << program.bits);
  }

  QSIM_INLINE double* slots() const { return at<double>(parts_.slots); }
  QSIM_INLINE double* adjoints() const { return at<double>(parts_.adjoints); }
  QSIM_INLINE double* strings() const { return at<double>(parts_.strings); }
  /// Room for the values of a jump's strings, and then for the bounds of its outcomes.
  QSIM_INLINE double* weights() const { return at<double>(parts_.weights); }
  QSIM_INLINE double* sums() const { return at<double>(parts_.sums); }

  /// Only the factors with times from `from` up to `to` take part. Those before any one time form a
  /// state that the circuit passes through, however the passes have ordered them.
  QSIM_INLINE void run(const Segment& segment, Mode mode, uint32_t from, uint32_t to) const {
    for (uint32_t at = 0; at < segment.passes && !isStopped_; at++) {
      const uint32_t place = mode == Mode::kBackward ? segment.passes - 1 - at : at;
      const Pass& pass = program[program.passes][segment.firstPass + place];
      if (pass.to > from && pass.from < to) runPass(pass, mode, from, to);
    }
  }

  /// From |0...0>, all amplitudes are 0 beyond the highest address bit that a gate has flipped.
  QSIM_INLINE void startFrom(bool isZero) const {
    constexpr uint32_t kLeastBits = 4;
    const bool mayShrink = isZero && !program.isTiled() && program.tileBits > kLeastBits;
    reached_ = 1 << ((mayShrink ? kLeastBits : program.tileBits) - 1);
  }

  QSIM_INLINE bool isStopped() const { return isStopped_; }

  const Kernels& team;
  const Program& program;
  Workbench<Real>& bench;

 private:
  template <class Item>
  QSIM_INLINE Item* at(uint64_t offset) const {
    return reinterpret_cast<Item*>(scratch_ + offset);
  }

  QSIM_INLINE FactorSources sources() const {
    return {program[program.numbers], slots(), at<double>(parts_.cosines),
            at<double>(parts_.sines)};
  }

  QSIM_INLINE void runPass(const Pass& pass, Mode mode, uint32_t from, uint32_t to) const {
    const Operation* operations = program[program.operations] + pass.firstOperation;
    if (mode <= Mode::kBackward) {
      bind(pass, operations, mode, from, to);
      if (program.events.size > 0 && program.tileBits >= kMinBitsToJoin)
        joinDiagonals(pass.operations);
      team.simplify(bench.bound, pass.operations, mode == Mode::kBackward, program.tileBits);
    }
    if (mode == Mode::kBackward || mode == Mode::kMeasure) {
      team.clearSums(sums(), pass.operations * kSumsPerOperation);
    }
    team.sync();
    const uint32_t bits = program.tileBits;
    const uint32_t states = mode == Mode::kBackward || mode == Mode::kAdd ? 2 : 1;
    const uint32_t* words = program[program.words];
    uint32_t tile = 0;
    do {
      if (isStopped_ || (++tilesDone_ % kTilesPerPoll == 0 && (isStopped_ = team.poll()))) break;
      // Gates leave a tile of zeros as it is, and shallow circuits and measurements leave many.
      bool hasWork = !program.isTiled();
      for (uint32_t which = 0; program.isTiled() && which < states; which++) {
        hasWork |= team.load(tiles_ + (which << bits), state(which), tile, pass.place, words, bits);
      }
      if (!hasWork) continue;
      if (mode == Mode::kForward) forward(operations, pass.operations, tile);
      if (mode == Mode::kBackward) backward(operations, pass.operations, tile);
      if (mode >= Mode::kMeasure) observe(operations, pass.operations, tile, mode);
      if (mode == Mode::kAdd) team.sync();
      for (uint32_t which = mode == Mode::kAdd; program.isTiled() && which < states; which++) {
        if (mode == Mode::kMeasure) break;
        team.store(tiles_ + (which << bits), state(which), tile, pass.place, words, bits);
      }
      team.sync();
    } while ((tile = (tile - pass.outer) & pass.outer) != 0);
    if (mode == Mode::kBackward) addSlopes(pass, operations);
    if (mode != Mode::kMeasure) return;
    team.forEach(pass.operations, [&](uint32_t at) {
      strings()[operations[at].firstFactor] = team.total(sums(), at * kSumsPerOperation);
    });
    team.sync();
  }

  QSIM_INLINE void bind(const Pass& pass, const Operation* operations, Mode mode, uint32_t from,
                        uint32_t to) const {
    const Angle* angles = program[program.angles] + pass.firstAngle;
    double* cosines = at<double>(parts_.cosines);
    if (pass.angles > 0) {
      const auto angleAt = [&](uint32_t at) {
        return slots()[angles[at].operand] * angles[at].scale + angles[at].offset;
      };
      team.sinesAndCosines(pass.angles, angleAt, at<double>(parts_.sines), cosines);
      team.sync();
    }
    const FactorSources source = sources();
    team.forEach(pass.operations, [&](uint32_t at) {
      const Operation& operation = operations[at];
      const Factor* factors = program[program.factors] + operation.firstFactor;
      Bound<Real>& bound = bench.bound[at];
      bound.joins = 0;
      bound.hasControls = operation.controls > 0;
      bound.hasAngle = mode == Mode::kBackward && hasAngle(operation);
      bound.flips = 0;
      if (operation.targets > 0) {
        bound.form = factors->time >= from && factors->time < to ? Form::kDense : Form::kIdentity;
        return;
      }
      Matrix2<double> matrix = source.productOf(factors, operation.factors, from, to);
      if (mode == Mode::kBackward) {
        matrix = adjoint(matrix, parity(operation.flips & operation.signs.inner));
      }
      if (matrix.m[3].re != matrix.m[3].re) bench.controller.hasFault = true;
      bound.form = formOf(matrix);
      bound.flips = bound.form <= Form::kDiagonal ? 0 : operation.flips;
      bound.signs = operation.signs;
      QSIM_UNROLL
      for (int entry = 0; entry < 4; entry++) {
        bound.matrix.m[entry] = {static_cast<Real>(matrix.m[entry].re),
                                 static_cast<Real>(matrix.m[entry].im)};
      }
    });
  }

  /// An error that did not occur leaves the diagonal operations round it free to join the next gate
  /// on their wire. Each goes to the first operation that it does not commute with, if to any.
  QSIM_INLINE void joinDiagonals(uint32_t count) const {
    Bound<Real>* bound = bench.bound;
    team.sync();
    team.forEach(count, [&](uint32_t at) {
      const TileParity signs = bound[at].signs;
      if (bound[at].form != Form::kDiagonal || bound[at].hasControls) return;
      uint32_t next = at + 1;
      while (next < count && bound[next].form != Form::kDense &&
             !parity(bound[next].flips & signs.inner))
        next++;
      if (next == count || bound[next].form == Form::kDense || bound[next].hasControls) return;
      if (bound[next].signs.inner == signs.inner && bound[next].signs.outer == signs.outer)
        bound[at].joins = next;
    });
    team.sync();
    team.forEach(count, [&](uint32_t at) {
      for (uint32_t other = at; bound[at].flips != 0 && other-- > 0;) {
        if (bound[other].joins != at) continue;
        Amplitude* m = bound[at].matrix.m;
        for (int entry = 0; entry < 4; entry++)
          m[entry] = times(m[entry], bound[other].matrix.m[entry & 1 ? 3 : 0]);
        const Matrix2<Real>& own = bound[other].matrix;
        if (own.m[0].im != 0 || own.m[3].im != 0) bound[at].form = Form::kGeneral;
        bound[other].form = Form::kIdentity;
      }
    });
  }

  QSIM_INLINE Wires controlsOf(const Operation& operation, uint32_t tile) const {
    return {program[program.wires] + operation.firstWire, operation.controls, tile};
  }

  /// The address bits that an operation need go through, now that these flips have come.
  QSIM_INLINE uint32_t reach(uint32_t flips) const { return highestBit(reached_ |= flips) + 1; }

  QSIM_INLINE void apply(Amplitude* amplitudes, const Operation& operation,
                         const Bound<Real>& bound, uint32_t tile, bool isAdjoint) const {
    const Wires controls = controlsOf(operation, tile);
    if (bound.form != Form::kDense)
      return team.apply(amplitudes, reach(bound.flips), bound, controls);
    reach(1 << (program.tileBits - 1));
    const Factor& factor = program[program.factors][operation.firstFactor];
    const Wires targets{controls.list + controls.count, operation.targets, tile};
    Dense dense{program[program.numbers] + factor.source, 1, isAdjoint, controls, targets};
    if (factor.kind == FactorKind::kChosen) {
      dense.entries += static_cast<uint64_t>(slots()[factor.slot]) * 2 << 2 * targets.count;
      dense.scale = slots()[factor.slot + 1];
    }
    team.applyDense(amplitudes, at<Amplitude>(parts_.spareTile), program.tileBits, dense);
  }

  QSIM_INLINE void forward(const Operation* operations, uint32_t count, uint32_t tile) const {
    const Bound<Real>* bound = bench.bound;
    const auto activeFrom = [&](uint32_t at) {
      while (at < count && bound[at].form == Form::kIdentity) at++;
      return at;
    };
    const auto isPlain = [&](uint32_t at) {
      return at < count && bound[at].form != Form::kDense && !bound[at].hasControls;
    };
    for (uint32_t at = activeFrom(0); at < count; team.sync()) {
      const uint32_t next = activeFrom(at + 1);
      if constexpr (Kernels::kPairsOperations) {
        if (isPlain(at) && isPlain(next) &&
            (bound[at].flips != bound[next].flips || !bound[at].flips)) {
          team.applyTwo(tiles_, reach(bound[at].flips | bound[next].flips), bound[at], bound[next],
                        tile);
          at = activeFrom(next + 1);
          continue;
        }
      } else if (bound[at].form == Form::kDiagonal && next < count &&
                 bound[next].form == Form::kDiagonal) {
        const uint32_t done = team.applyDiagonals(tiles_, reach(0), bound + at, operations + at,
                                                  program[program.wires], count - at, tile);
        if (done > 0) {
          at = activeFrom(at + done);
          continue;
        }
      }
      apply(tiles_, operations[at], bound[at], tile, false);
      at = next;
    }
  }

  QSIM_INLINE bool hasAngle(const Operation& operation) const {
    const Factor* factors = program[program.factors] + operation.firstFactor;
    for (uint32_t at = 0; at < operation.factors; at++) {
      if (factors[at].kind < FactorKind::kFixed) return true;
    }
    return false;
  }

  QSIM_INLINE void backward(const Operation* operations, uint32_t count, uint32_t tile) const {
    const uint32_t bits = program.tileBits;
    startFrom(false);
    for (uint32_t at = count; at-- > 0;) {
      const Operation& operation = operations[at];
      const auto add = [&](const CrossSums& own) {
        const uint32_t first = at * kSumsPerOperation;
        if (bench.bound[at].hasControls) team.addTo(sums(), first, own.i);
        team.addTo(sums(), first + 1, own.x);
        team.addTo(sums(), first + 2, own.y);
        team.addTo(sums(), first + 3, own.z);
        team.sync();
      };
      if (bench.bound[at].hasAngle) {
        if constexpr (Kernels::kPairsOperations) {
          const Bound<Real>& bound = bench.bound[at];
          if (!bound.hasControls && parity(bound.flips & bound.signs.inner)) {
            add(team.crossAndApply(tiles_ + (1 << bits), tiles_, bits, bound, tile));
            continue;
          }
        }
        add(team.cross(at, tiles_ + (1 << bits), tiles_, bits, operation.flips,
                       {operation.signs, tile}, controlsOf(operation, tile)));
      }
      for (uint32_t which = 0; which < 2 && bench.bound[at].form != Form::kIdentity; which++) {
        apply(tiles_ + (which << bits), operation, bench.bound[at], tile, true);
      }
      team.sync();
    }
  }

  /// The derivatives take the place of the sines, of which each operation reads only its own.
  QSIM_INLINE void addSlopes(const Pass& pass, const Operation* operations) const {
    double* slopes = at<double>(parts_.sines);
    const FactorSources source = sources();
    team.forEach(pass.operations, [&](uint32_t at) {
      if (!bench.bound[at].hasAngle) return;
      const auto sum = [&](uint32_t which) {
        return team.total(sums(), at * kSumsPerOperation + which);
      };
      source.differentiate(program[program.factors] + operations[at].firstFactor,
                           operations[at].factors, {sum(0), sum(1), sum(2), sum(3)}, slopes);
    });
    team.sync();
    const Angle* angles = program[program.angles] + pass.firstAngle;
    for (uint32_t at = 0; team.isLeader() && at < pass.angles; at++) {
      adjoints()[angles[at].operand] += slopes[at] * angles[at].scale;
    }
    team.sync();
  }

  QSIM_INLINE void observe(const Operation* operations, uint32_t count, uint32_t tile,
                           Mode mode) const {
    const uint32_t bits = program.tileBits;
    for (uint32_t at = 0; at < count; at++) {
      const Operation& string = operations[at];
      if (mode == Mode::kMeasure) {
        const auto [even, odd] = team.sumPauli(tiles_, bits, string.flips, {string.signs, tile});
        team.addTo(sums(), at * kSumsPerOperation, even - odd);
      } else if (const Real weight = static_cast<Real>(strings()[string.firstFactor])) {
        team.addPauli(tiles_ + (1 << bits), tiles_, bits, string.flips, {string.signs, tile},
                      weight);
      }
    }
  }

  Amplitude* const tiles_;
  char* const scratch_;
  const Scratch parts_;
  mutable uint32_t reached_ = 0;
  mutable uint32_t tilesDone_ = 0;
  mutable bool isStopped_ = false;
};

}  // namespace
}  // namespace qsim::batch

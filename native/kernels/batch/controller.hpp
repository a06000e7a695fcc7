// The classical side of one history: expressions, conditions, loops and every random draw.
//
// At each event a group of shots, which is a range of their numbers, splits into ranges by outcome.
// A controller follows the one range that holds its own shot. So a shot's number alone gives its
// history, and whoever has simulated one knows which shot starts the next.
#pragma once

#include "kernels/batch/arithmetic.hpp"
#include "kernels/batch/task.hpp"

namespace qsim::batch {
namespace {

/// A smaller share of the probability is rounding noise. A jump's is a difference of sums.
template <class Real>
constexpr double kNegligibleShare = sizeof(Real) == 4 ? 1e-9 : 1e-20;
template <class Real>
constexpr double kNegligibleJump = sizeof(Real) == 4 ? 1e-6 : 1e-13;

struct Controller {
  const Program* program;
  double* slots;
  uint32_t next;
  uint32_t turns, jumpsBack;
  /// The shot that it follows, and the range of those that have had the same outcomes.
  uint32_t shot, first, end;
  uint64_t key;
  uint32_t events;
  uint32_t couldBranch;
  uint32_t hasFault;

  QSIM_INLINE void start(const Task& task, uint32_t point, uint32_t ownShot, double* ownSlots) {
    const uint64_t firstKey = keyOfPoint(task.seed, task.firstPoint + point, task.stream);
    *this = {task.program, ownSlots, 0, 0, 0, ownShot, 0, task.shots, firstKey, 0, 0, 0};
  }

  QSIM_INLINE double read(uint32_t operand) const {
    return operand & kConstant ? (*program)[program->numbers][operand ^ kConstant] : slots[operand];
  }

  /// Goes on to the next instruction that needs the state. After a fault, that is the end.
  QSIM_APART const Instruction* advance() {
    const Instruction* code = (*program)[program->code];
    while (!hasFault) {
      const Instruction& step = code[next++];
      if (step.code >= Code::kMeasure || !execute(step)) return &step;
    }
    return &code[program->code.size - 1];
  }

  /// Takes the weights of a measurement's outcomes.
  QSIM_APART void measure(const Instruction& step, double zero, double one, double negligible) {
    const double total = zero + one;
    hasFault |= !(total > 0 && total < INFINITY);
    const bool isOpen = fmin(zero, one) >= negligible * total;
    if (isOpen) mayBranch();
    const bool isOne = isOpen ? split(one / total, 0) : one > zero;
    key = keyAfter(key, events++, isOne);
    const uint32_t slot = (*program)[program->events][step.a].slot;
    slots[step.to] = slots[slot] = isOne;
    slots[slot + 1] = 1 / sqrt(isOne ? one : zero);
  }

  /// Decides what a candidate for a jump does, given the values of the event's Pauli strings.
  /// It stays with the chance that makes each jump as likely as the state says (thinning).
  QSIM_APART void jump(const Event& event, const double* values, double* bounds,
                       double negligible) {
    const auto weightOf = [&](uint64_t outcome) {
      const double* effect = (*program)[program->numbers] + event.effects + outcome * event.paulis;
      double weight = 0;
      for (uint32_t at = 0; at < event.paulis; at++) weight += effect[at] * values[at];
      return weight < negligible * effect[0] * values[0] ? 0 : weight;
    };
    double total = 0;
    for (uint64_t outcome = 0; outcome < event.outcomes; outcome++) {
      bounds[outcome + 1] = total += weightOf(outcome);
    }
    hasFault |= !(total > 0 && total < INFINITY);
    const double unchosen = fmin(bounds[1], (1 - event.chance) * total);
    bounds[0] = unchosen;
    const uint64_t outcome = choose(event.outcomes, bounds) - 1;
    slots[event.slot] = static_cast<double>(outcome);
    slots[event.slot + 1] = 1 / sqrt(weightOf(outcome));
  }

  /// Carries the derivatives by computed slots back to the inputs. Each slot is written only once.
  QSIM_APART void differentiate(double* adjoints) const {
    const Instruction* code = (*program)[program->code];
    for (uint32_t at = program->code.size; at-- > 0;) {
      const Instruction& step = code[at];
      if (step.code >= Code::kGather) continue;
      const double own = adjoints[step.to];
      const Partials by = partialsOf(step.code, read(step.a), read(step.b), slots[step.to]);
      if (!(step.a & kConstant)) adjoints[step.a] += own * by.a;
      if (!(step.b & kConstant)) adjoints[step.b] += own * by.b;
      if (!(step.c & kConstant)) adjoints[step.c] += own * by.c;
    }
  }

  /// The shots that this history is to report: a lot, if the controller's shot is its first.
  QSIM_INLINE uint32_t ownShots() const {
    return (shot - first) % kSampleLot == 0 ? nextShot() - shot : 0;
  }

  QSIM_INLINE uint32_t nextShot() const {
    const uint32_t lotEnd = shot + kSampleLot - (shot - first) % kSampleLot;
    return lotEnd < end ? lotEnd : end;
  }

  QSIM_INLINE Row rowFor(uint32_t item) const {
    const uint32_t room = hasFault ? 0 : Row::roomFor(*program, ownShots());
    return {item, ownShots(), (shot - first) / kSampleLot, couldBranch, 0, 0, room, hasFault, key};
  }

 private:
  /// False if the instruction needs the state after all.
  QSIM_INLINE bool execute(const Instruction& step) {
    switch (step.code) {
      case Code::kGather: {
        double value = 0;
        for (uint32_t bit = step.b; bit-- > 0;) value = 2 * value + slots[step.a + bit];
        slots[step.to] = exactInteger(value);
        return true;
      }
      case Code::kScatter: {
        const double value = exactInteger(read(step.a));
        hasFault |= value != value;
        for (uint32_t bit = 0; bit < step.b && !hasFault; bit++) {
          slots[step.to + bit] = static_cast<int64_t>(value) >> (bit < 63 ? bit : 63) & 1;
        }
        return true;
      }
      case Code::kJumpUnless:
        hasFault |= read(step.b) != read(step.b);
        if (read(step.b) != 0) return true;
        [[fallthrough]];
      case Code::kJump:
        hasFault |= step.a < next && ++jumpsBack > kMaxTurns;
        next = step.a;
        return true;
      case Code::kTurn:
        hasFault |= ++turns > kMaxTurns;
        return true;
      case Code::kFail:
        // An assignment fails only if it has no value.
        hasFault |= read(step.a) != read(step.a);
        return true;
      case Code::kMisread:
        misread(step.to, read(slots[step.to] == 0 ? step.a : step.b));
        return true;
      case Code::kChannel:
        return draw((*program)[program->events][step.a]);
      default:
        slots[step.to] = compute(step.code, read(step.a), read(step.b), read(step.c));
        return true;
    }
  }

  QSIM_INLINE void mayBranch() {
    couldBranch = true;
    hasFault |= program->needsOneState;
  }

  QSIM_INLINE void misread(uint32_t slot, double chance) {
    if (chance > 0 && chance < 1) mayBranch();
    const bool isWrong = split(chance, 0);
    key = keyAfter(key, events++, isWrong);
    if (isWrong) slots[slot] = 1 - slots[slot];
  }

  /// False if the state must be seen: for a jump, or in a Clifford program for an error.
  QSIM_INLINE bool draw(const Event& event) {
    slots[event.slot] = 0;
    slots[event.slot + 1] = 1;
    if (!(event.chance > 0)) return true;
    mayBranch();
    if (!split(event.chance, 0)) return events++, true;
    if (event.paulis > 0) return false;
    const double* numbers = (*program)[program->numbers];
    const uint64_t outcome =
        choose(event.outcomes - 1, event.bounds == kNone ? nullptr : numbers + event.bounds);
    slots[event.slot] =
        event.codes == kNone ? static_cast<double>(outcome) : numbers[event.codes + outcome];
    return !program->isClifford;
  }

  /// Ends an event with one of the branches from 1 to `count`, by halving. Branch k has the weight
  /// `bounds[k]` - `bounds[k - 1]`, or without bounds, 1.
  QSIM_INLINE uint64_t choose(uint64_t count, const double* bounds) {
    const auto upTo = [&](uint64_t k) { return bounds ? bounds[k] : static_cast<double>(k); };
    uint64_t low = 0;
    for (uint64_t high = count; high - low > 1;) {
      const uint64_t middle = (low + high) / 2;
      const double upper = (upTo(high) - upTo(middle)) / (upTo(high) - upTo(low));
      (split(upper, middle) ? low : high) = middle;
    }
    key = keyAfter(key, events++, low + 1);
    return low + 1;
  }

  /// Whether its shot is among those of the group, the last, that come up at this probability.
  QSIM_APART bool split(double probability, uint64_t part) {
    const uint32_t boundary = end - binomial(end - first, probability, {key, events, part});
    (shot < boundary ? end : first) = boundary;
    return shot >= boundary;
  }
};

}  // namespace
}  // namespace qsim::batch

// Runs one tile of a pass on the CPU's vector unit.
//
// The first round splits the shard's amplitudes into cells and the last joins them again; between
// rounds the cells stay in a buffer that fits the L2 cache. Meanwhile the next tile is prefetched,
// which hides the trip through memory behind the arithmetic.
#pragma once

#include "kernels/cpu/cells.hpp"
#include "kernels/register_ops.hpp"

namespace qsim::cpu {
namespace {

template <class Real, class Vector>
struct Tiles : Cells<Real, Vector> {
  using Base = Cells<Real, Vector>;
  using Base::join, Base::split, Base::lanesWithout, Base::kEachLane, Base::kLaneBits, Base::kLanes;
  using typename Base::Amplitude, typename Base::Cell, typename Base::LaneMask,
      typename Base::MergeLanes;

  template <int kBit, int... kLane>
  static QSIM_INLINE void tradeLanes(Vector& zero, Vector& one,
                                     std::integer_sequence<int, kLane...>) {
    const Vector low =
        Base::template shuffle<(kLane & kBit ? kLanes + kLane - kBit : kLane)...>(zero, one);
    one = Base::template shuffle<(kLane & kBit ? kLanes + kLane : kLane + kBit)...>(zero, one);
    zero = low;
  }

  template <int kRegisterBit, int kLaneBit>
  static QSIM_INLINE void trade(Cell* a) {
    QSIM_UNROLL
    for (int r = 0; r < kRegisters; r++) {
      if (r >> kRegisterBit & 1) continue;
      tradeLanes<1 << kLaneBit>(a[r].re, a[r | 1 << kRegisterBit].re, kEachLane);
      tradeLanes<1 << kLaneBit>(a[r].im, a[r | 1 << kRegisterBit].im, kEachLane);
    }
  }

  /// Multiplies the op's lookups together, and leaves `op` on the last of them.
  template <int kFactors>
  static QSIM_INLINE void lookUp(const VectorOp*& op, const char* data, uint32_t tests,
                                 Cell* factors) {
    const auto entry = [&] {
      return reinterpret_cast<const Cell*>(data + op->vectors) +
             2 * (tests >> op->shift & op->field);
    };
    QSIM_UNROLL
    for (int i = 0; i < kFactors; i++) factors[i] = {entry()[i].re, entry()[i].im};
#pragma GCC unroll 1
    while (__builtin_expect(op->moreLookups, 0)) {
      op++;
      QSIM_UNROLL
      for (int i = 0; i < kFactors; i++) factors[i] = times(factors[i], entry()[i]);
    }
  }

  /// `place` is the tile's address, with the group's number in the bits above it.
  static QSIM_INLINE void runOps(Cell* a, const VectorOp* op, const char* data, uint32_t tests,
                                 uint64_t place) {
    const auto holds = [&] { return (place & op->mask) == op->value; };
    const auto numbers = [&] { return reinterpret_cast<const Amplitude*>(data + op->numbers); };
    const auto lanes = [&] {
      return MergeLanes{*reinterpret_cast<const LaneMask*>(data + op->vectors)};
    };

// Each case exists only if the build has that many register and lane bits.
#define QSIM_CASE(code, exists, ...) \
  case code:                         \
    if constexpr (exists) {          \
      __VA_ARGS__;                   \
    }                                \
    break;
#define QSIM_ROTATE(target, partner)                                                               \
  QSIM_CASE(kRotateCode + 3 * target + partner, target < kRegisterBits && partner < kRegisterBits, \
            const Real tangent = numbers()->re;                                                    \
            Cell factors[2]; lookUp<2>(op, data, tests, factors);                                  \
            rotate<kRegisterBits, target, partner>(a, factors[0], factors[1], tangent))            \
  QSIM_CASE(kStepCode + 3 * target + partner, target < kRegisterBits && partner < kRegisterBits,   \
            const auto* steps = reinterpret_cast<const Step<Vector>*>(data + op->vectors) +        \
                                2 * (tests >> op->shift & op->field);                              \
            applySteps<kRegisterBits, target, partner>(a, steps[0], steps[1]))
#define QSIM_PHASE(mask)                                       \
  QSIM_CASE(kPhaseCode + mask, mask < kRegisters, Cell factor; \
            lookUp<1>(op, data, tests, &factor); phase<kRegisterBits, mask>(a, factor))
#define QSIM_TRADE(target, lane)                                                        \
  QSIM_CASE(kTradeCode + 4 * target + lane, target < kRegisterBits && lane < kLaneBits, \
            trade<target, lane>(a))
#define QSIM_TARGET(target)                                                         \
  QSIM_TRADE(target, 0)                                                             \
  QSIM_TRADE(target, 1)                                                             \
  QSIM_TRADE(target, 2)                                                             \
  QSIM_TRADE(target, 3)                                                             \
  QSIM_CASE(kFlipCode + target, target < kRegisterBits,                             \
            if (holds()) flip<kRegisterBits, target>(a, op->registers, MergeAll())) \
  QSIM_CASE(kLaneFlipCode + target, target < kRegisterBits,                         \
            if (holds()) flip<kRegisterBits, target>(a, op->registers, lanes()))    \
  QSIM_CASE(kMatrixCode + target, target < kRegisterBits,                           \
            if (holds()) applyMatrix<kRegisterBits, target>(a, numbers(), op->registers, lanes()))
#define QSIM_PAIR(low, high)                                                                    \
  QSIM_ROTATE(low, high)                                                                        \
  QSIM_ROTATE(high, low)                                                                        \
  QSIM_CASE(kPairStepsCode + low + high - 1, high < kRegisterBits,                              \
            const auto& pair = *reinterpret_cast<const PairSteps<Real>*>(numbers());            \
            applyPairSteps<kRegisterBits, low, high>(a, pair))                                  \
  QSIM_CASE(kParityStepsCode + low + high - 1, high < kRegisterBits,                            \
            const auto& pair = *reinterpret_cast<const ParitySteps<Real>*>(numbers());          \
            applyParitySteps<kRegisterBits, low, high>(a, pair))                                \
  QSIM_CASE(kPairMatrixCode + low + high - 1, high < kRegisterBits,                             \
            if (holds()) applyPairMatrix<kRegisterBits, low, high>(a, numbers(), op->registers, \
                                                                   MergeAll()))                 \
  QSIM_CASE(kLanePairMatrixCode + low + high - 1, high < kRegisterBits,                         \
            if (holds())                                                                        \
                applyPairMatrix<kRegisterBits, low, high>(a, numbers(), op->registers, lanes()))

    for (; op->code != kEndCode; op++) {
      switch (op->code) {
        QSIM_TARGET(0)
        QSIM_TARGET(1)
        QSIM_TARGET(2)
        QSIM_PAIR(0, 1)
        QSIM_PAIR(0, 2)
        QSIM_PAIR(1, 2)
        QSIM_PHASE(0)
        QSIM_PHASE(1)
        QSIM_PHASE(2)
        QSIM_PHASE(3)
        QSIM_PHASE(4)
        QSIM_PHASE(5)
        QSIM_PHASE(6)
        QSIM_PHASE(7)
        case kScaleCode:
          if (holds()) scale<kRegisterBits>(a, *numbers(), op->registers, lanes());
          break;
        default:
          __builtin_unreachable();
      }
    }
  }

  static QSIM_INLINE uint32_t evaluate(const Address* tests, uint32_t count, Address outer) {
    uint32_t results = 0;
    for (uint32_t i = 0; i < count; i++) results |= parity(tests[i] & outer) << i;
    return results;
  }

  static QSIM_INLINE void load(Cell* a, const VectorPass& pass, const Amplitude* tile,
                               Address group) {
    if (pass.absent == 0) {
      QSIM_UNROLL
      for (int r = 0; r < kRegisters; r++) {
        a[r] = split(tile + (group | pass.load.registers[r]), kEachLane);
      }
      return;
    }
    const MergeLanes present{lanesWithout(pass.absent, kEachLane)};
    QSIM_UNROLL
    for (int r = 0; r < kRegisters; r++) {
      const Address address = group | pass.load.registers[r];
      a[r] = address & pass.absent ? Cell{} : present(split(tile + address, kEachLane), Cell{});
    }
  }

  /// After the last tile, the walk stays on the buffer's first cell.
  static QSIM_INLINE NextTile nextTile(const VectorPass& pass, const TileJob& job) {
    if (!job.next) return {static_cast<const char*>(job.buffer), 0, 0};
    return {static_cast<const char*>(job.next),
            (pass.tile & ~Address{kLanes - 1}) * sizeof(Amplitude), 0};
  }

  static QSIM_INLINE void prefetch(NextTile& next, uint32_t cells) {
    for (uint32_t i = 0; i < cells; i++) {
      for (size_t byte = 0; byte < sizeof(Cell); byte += kCacheLineBytes) {
        __builtin_prefetch(next.start + next.cell + byte, 0, 2);
      }
      next.cell = nextSubset(next.cell, next.cells);
    }
  }

  static void runTile(const VectorPass& pass, const TileJob& job) {
    Amplitude* tile = static_cast<Amplitude*>(job.amplitudes);
    char* buffer = static_cast<char*>(job.buffer);
    const char* data = pass.data;
    const uint32_t groups = 1u << pass.groupBits;
    NextTile next = nextTile(pass, job);
    for (int index = 0; index < pass.roundCount; index++) {
      const VectorRound& round = pass.rounds[index];
      const VectorOp* ops = pass.ops + round.firstOp;
      const bool first = index == 0;
      const bool last = index == pass.roundCount - 1;
      uint32_t slot = evaluate(round.outerSlotTests, round.slotTests, job.outer) * sizeof(Cell);
      uint32_t tests = evaluate(round.outerTests, round.tests, job.outer);
      if (round.code) {
        RoundWalk walk{pass.constants, buffer, tile, job.outer, next, slot, tests, 0, 0};
        round.code(&walk);
        next = walk.next;
        continue;
      }
      Address from = 0;
      Address to = 0;
      for (uint32_t group = 0; group < groups; group++) {
        const int step = __builtin_ctz(group + 1);
        prefetch(next, round.prefetches);
        Cell a[kRegisters];
        if (first) {
          load(a, pass, tile, from);
          from ^= pass.load.steps[step];
        } else {
          QSIM_UNROLL
          for (int r = 0; r < kRegisters; r++) {
            const Cell* cell = reinterpret_cast<Cell*>(buffer + (slot ^ round.registerSlots[r]));
            a[r] = {cell->re, cell->im};
          }
        }
        runOps(a, ops, data, tests, job.outer | uint64_t{group} << kMaxAddressBits);
        if (last) {
          QSIM_UNROLL
          for (int r = 0; r < kRegisters; r++) {
            join(tile + (to | pass.store.registers[r]), a[r], kEachLane);
          }
          to ^= pass.store.steps[step];
        } else {
          QSIM_UNROLL
          for (int r = 0; r < kRegisters; r++) {
            Cell* cell = reinterpret_cast<Cell*>(buffer + (slot ^ round.registerSlots[r]));
            cell->re = a[r].re;
            cell->im = a[r].im;
          }
        }
        slot ^= round.slotSteps[step];
        tests ^= round.testSteps[step];
      }
    }
  }
};

}  // namespace

}  // namespace qsim::cpu

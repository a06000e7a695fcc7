#include "kernels/cpu/compiled_pass.hpp"

#include <algorithm>
#include <cstring>

#include "failure.hpp"
#include "kernels/cpu/lane_tests.hpp"
#include "kernels/x86/pass_code.hpp"

namespace qsim::cpu {
namespace {

/// A tile takes at most 256 KiB, which leaves room in an L2 cache for the next one.
constexpr size_t kTileBytes = 256 << 10;
/// A group's number must fit above an address in 64 bits.
constexpr int kMaxGroupBits = 64 - kMaxAddressBits;

#ifdef QSIM_X86
/// With machine code for even the smallest pass, so that small tests reach it.
InstructionSet alwaysCompiled(InstructionSet set, const char* name) {
  set.name = name;
  set.machineCodeBytes = 0;
  return set;
}
#endif

/// Fills in what changes from one group to the next, given what each bit of a group adds.
template <class Column, class ColumnOf>
void fillSteps(Column* steps, int groupBits, ColumnOf columnOf) {
  Column sum = 0;
  for (int bit = 0; bit < groupBits; bit++) steps[bit] = sum ^= columnOf(bit);
}

}  // namespace

std::vector<const InstructionSet*> availableInstructionSets() {
  std::vector<const InstructionSet*> sets;
#ifdef QSIM_X86
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    static const InstructionSet compiled = alwaysCompiled(kAvx512, "avx512-compiled");
    sets.insert(sets.end(), {&kAvx512, &compiled});
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    static const InstructionSet compiled = alwaysCompiled(kAvx2, "avx2-compiled");
    sets.insert(sets.end(), {&kAvx2, &compiled});
  }
#endif
  sets.push_back(&kPortable);
  return sets;
}

TileShape tileShape(const InstructionSet& set, Precision precision) {
  const int laneBits = __builtin_ctzll(2 * set.vectorBytes / amplitudeBytes(precision));
  const int smallest = laneBits + set.registerBits;
  const int fitting = __builtin_ctzll(kTileBytes / amplitudeBytes(precision));
  return {smallest, std::min(fitting, smallest + kMaxGroupBits), set.registerBits, laneBits, 0};
}

template <class Real>
class CompiledPass::Compiler {
 public:
  Compiler(CompiledPass& out, const TileProgram& program, const TileShape& shape)
      : out_(out),
        program_(program),
        laneBits_(shape.laneBits),
        lanes_(1u << shape.laneBits),
        registerBits_(program.registerBits),
        threadBits_(program.tileBits - program.registerBits),
        groupBits_(threadBits_ - laneBits_) {}

  void compile() {
    for (const Round& round : program_.rounds) addRound(round);
    VectorPass& pass = out_.pass_;
    pass.groupBits = groupBits_;
    pass.tile = combine(~uint64_t{0}, program_.load, program_.tileBits);
    pass.absent = program_.absent;
    pass.load = addresses(program_.load);
    pass.store = addresses(program_.store);
    pass.rounds = out_.rounds_.data();
    pass.roundCount = static_cast<int>(out_.rounds_.size());
    pass.ops = out_.ops_.data();
    pass.data = reinterpret_cast<const char*>(out_.data_.data());
  }

 private:
  VectorAddresses addresses(const Address* map) const {
    VectorAddresses result{};
    for (int r = 0; r < 1 << registerBits_; r++) {
      result.registers[r] = combine(r, map + threadBits_, registerBits_);
    }
    fillSteps(result.steps, groupBits_, [&](int bit) { return map[laneBits_ + bit]; });
    return result;
  }

  void addRound(const Round& round) {
    const auto slotBytes = [&](uint32_t slot) {
      return static_cast<uint32_t>((slot & -lanes_) * sizeof(Complex<Real>));
    };
    VectorRound compiled{};
    for (int r = 0; r < 1 << registerBits_; r++) {
      compiled.registerSlots[r] = slotBytes(combine(r, round.columns + threadBits_, registerBits_));
    }
    fillSteps(compiled.slotSteps, groupBits_,
              [&](int bit) { return slotBytes(round.columns[laneBits_ + bit]); });
    for (int bit = 0; laneBits_ + bit < program_.tileBits; bit++) {
      compiled.outerSlotTests[bit] = round.slotTests[laneBits_ + bit];
      if (compiled.outerSlotTests[bit]) compiled.slotTests = bit + 1;
    }

    const LaneTests tests(round, laneBits_);
    for (const Test& test : round.tests) compiled.outerTests[compiled.tests++] = test.outerMask;
    fillSteps(compiled.testSteps, groupBits_,
              [&](int bit) { return tests.columns[laneBits_ + bit]; });

    // Each round takes its share of the next tile, which has as many cells as this one.
    const auto share = [&](size_t rounds) {
      return (rounds << registerBits_) / program_.rounds.size();
    };
    compiled.prefetches = share(out_.rounds_.size() + 1) - share(out_.rounds_.size());

    compiled.firstOp = static_cast<uint32_t>(out_.ops_.size());
    for (const Trade& trade : round.trades)
      push((program_.isReal ? kRealTradeCode : kTradeCode) + 4 * trade.registerBit + trade.laneBit);
    for (const Op& op : round.ops) addOp(op, tests);
    push(kEndCode);
    out_.rounds_.push_back(compiled);
  }

  VectorOp& push(uint32_t code) {
    VectorOp& op = out_.ops_.emplace_back();
    op.code = code;
    return op;
  }

  void addOp(const Op& op, const LaneTests& tests) {
    const bool onLanes = op.condition.threadMask & (lanes_ - 1);
    switch (op.kind) {
      case OpKind::kRotate:
        return addLookups(op, tests, kRotateCode + 3 * op.first + op.second, constants(op, 1));
      case OpKind::kStep:
        return addLookups(op, tests, kStepCode + 3 * op.first + op.second, 0);
      case OpKind::kPhase:
        return addLookups(op, tests, kPhaseCode + op.first, 0);
      case OpKind::kFlip:
        return addConditional(op, (onLanes ? kLaneFlipCode : kFlipCode) + op.first, 0);
      case OpKind::kMatrix:
        return addConditional(op, kMatrixCode + op.first, 8);
      case OpKind::kPairMatrix:
        return addConditional(
            op, (onLanes ? kLanePairMatrixCode : kPairMatrixCode) + op.first + op.second - 1, 32);
      case OpKind::kPairSteps:
        return addSteps<PairSteps>(op, kPairStepsCode);
      case OpKind::kParitySteps:
        return addSteps<ParitySteps>(op, kParityStepsCode);
      case OpKind::kScale:
        return addConditional(op, kScaleCode, 2);
      case OpKind::kSuperoperator:
        push(kSuperoperatorCode).numbers = constants(op, kSuperoperatorSize * kSuperoperatorSize);
        return;
    }
  }

  template <template <class> class Steps>
  void addSteps(const Op& op, uint32_t family) {
    const auto steps = roundedSteps<Steps, Real>(program_, op);
    const uint32_t offset = reserve(sizeof steps / sizeof(Real));
    std::memcpy(at(offset), &steps, sizeof steps);
    push(family + op.first + op.second - 1).numbers = offset;
  }

  /// Each entry of a table becomes whole vectors, with the lanes' share of the tests folded in.
  void addLookups(const Op& op, const LaneTests& tests, uint32_t code, uint32_t numbers) {
    const uint32_t parts = op.kind == OpKind::kStep ? 6 : 4;
    for (uint32_t i = 0; i < op.lookupCount; i++) {
      const Lookup& lookup = program_.lookups[op.firstLookup + i];
      const LaneTable<Real> entries(program_, op, lookup, tests);
      VectorOp& compiled = push(code);
      compiled.numbers = numbers;
      compiled.shift = lookup.shift;
      compiled.field = entries.field;
      compiled.moreLookups = op.lookupCount - 1 - i;
      compiled.vectors = reserve((compiled.field + 1) * parts * lanes_);
      Real* table = at(compiled.vectors);
      for (uint32_t entry = 0; entry <= compiled.field; entry++) {
        for (uint32_t lane = 0; lane < lanes_; lane++) {
          const Real* source = entries.at(entry, lane);
          for (uint32_t part = 0; part < parts; part++)
            table[(parts * entry + part) * lanes_ + lane] = source[part];
        }
      }
    }
  }

  void addConditional(const Op& op, uint32_t code, int constantCount) {
    const Condition& condition = op.condition;
    VectorOp& compiled = push(code);
    compiled.numbers = constants(op, constantCount);
    compiled.registers = condition.registers;
    compiled.mask = groupPlace(condition.outerMask, condition.threadMask, laneBits_);
    compiled.value = groupPlace(condition.outerValue, condition.threadValue, laneBits_);
    compiled.vectors = reserve(lanes_);
    for (uint32_t lane = 0; lane < lanes_; lane++) {
      const bool holds = holdsInLane(condition, lane, laneBits_);
      std::memset(at(compiled.vectors) + lane, holds ? 0xff : 0, sizeof(Real));
    }
  }

  uint32_t constants(const Op& op, int count) {
    const uint32_t offset = reserve(count);
    roundInto(at(offset), op, program_.numbers.data() + op.numbers, count);
    return offset;
  }

  uint32_t reserve(size_t reals) {
    const size_t start = out_.data_.size();
    require(start * sizeof(VectorBlock) < size_t{1} << 30, "a shorter pass");
    out_.data_.resize(start +
                      (reals * sizeof(Real) + sizeof(VectorBlock) - 1) / sizeof(VectorBlock));
    return static_cast<uint32_t>(start * sizeof(VectorBlock));
  }

  Real* at(uint32_t offset) {
    return reinterpret_cast<Real*>(reinterpret_cast<char*>(out_.data_.data()) + offset);
  }

  CompiledPass& out_;
  const TileProgram& program_;
  const int laneBits_;
  const uint32_t lanes_;
  const int registerBits_;
  const int threadBits_;
  const int groupBits_;
};

CompiledPass::CompiledPass(const TileProgram& program, const InstructionSet& set,
                           Precision precision, [[maybe_unused]] uint64_t bytes) {
  if (precision == Precision::kSingle) {
    Compiler<float>(*this, program, tileShape(set, precision)).compile();
  } else {
    Compiler<double>(*this, program, tileShape(set, precision)).compile();
  }
#ifdef QSIM_X86
  if (!program.isReal && bytes >= set.machineCodeBytes) {
    code_ = std::make_shared<x86::PassCode>(program, precision, x86::VectorUnit{set.vectorBytes},
                                            pass_, rounds_);
    pass_.constants = code_->constants();
  }
#endif
}

}  // namespace qsim::cpu

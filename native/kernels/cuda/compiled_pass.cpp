#include "kernels/cuda/compiled_pass.hpp"

#include <algorithm>
#include <bit>

#include "failure.hpp"

namespace qsim::cuda {
namespace {

template <class Real>
class Compiler {
 public:
  Compiler(const TileProgram& program, CompiledPass& out) : program_(program), out_(out) {}

  void compile() {
    bool waited = false;
    const Round* previous = nullptr;
    for (const Round& round : program_.rounds) {
      DeviceRound compiled = compileRound(round);
      compiled.crossesWarps =
          previous && !keepsSections(*previous, round, kTileBits, kBits, kWarpLaneBits);
      waited |= compiled.crossesWarps;
      const uint32_t offset = append(&compiled, sizeof compiled);
      if (previous) push(kTransposeCode, 0, {offset});
      for (const Op& op : round.ops) addOp(op);
      previous = &round;
    }
    // A thread fetches one op ahead, so the end comes twice.
    for (int i = 0; i < 2; i++) push(kEndCode, 0, {});

    const bool permutes = previous != &program_.rounds.front() ||
                          !std::equal(program_.load, program_.load + kTileBits, program_.store);
    uint32_t absentBits = 0;
    uint32_t absentRegisters = 0;
    for (int i = 0; i < kTileBits; i++) {
      if ((program_.load[i] & program_.absent) == 0) continue;
      absentBits |= 1u << i;
      if (i >= kThreadBits) absentRegisters |= registersWith(i - kThreadBits, kBits);
    }
    out_.header = {Spreader(program_.outer),
                   absentBits & (kThreads - 1),
                   absentRegisters,
                   addresses(program_.load),
                   addresses(program_.store),
                   append(ops_.data(), ops_.size() * sizeof(DeviceOp)),
                   permutes && !waited,
                   superoperators_.empty()
                       ? 0
                       : append(superoperators_.data(), std::span(superoperators_).size_bytes()),
                   static_cast<uint32_t>(superoperators_.size())};
    out_.outer = program_.outer;
    out_.tile = combine(~uint64_t{0}, program_.load, kTileBits);
  }

 private:
  static constexpr int kBits = kRegisterBits<Real>;
  static constexpr int kTileBits = kThreadBits + kBits;

  static DeviceAddresses addresses(const Address* map) {
    DeviceAddresses result{};
    for (int i = 0; i < kThreadBits; i++) result.threads[i] = map[i] * sizeof(Complex<Real>);
    for (int r = 0; r < 1 << kBits; r++)
      result.registers[r] = combine(r, map + kThreadBits, kBits) * sizeof(Complex<Real>);
    return result;
  }

  static DeviceRound compileRound(const Round& round) {
    constexpr int kSlotShift = std::countr_zero(sizeof(Complex<Real>));
    const auto place = [](Address outer, uint32_t threadMask) {
      return outer | uint64_t{threadMask >> kWarpLaneBits} << kMaxAddressBits;
    };
    DeviceRound result{};
    uint32_t testColumns[kWarpLaneBits] = {};
    for (size_t i = 0; i < round.tests.size(); i++) {
      const Test& test = round.tests[i];
      result.setups[i].test = place(test.outerMask, test.threadMask);
      for (int bit = 0; bit < kWarpLaneBits; bit++) {
        testColumns[bit] |= (test.threadMask >> bit & 1) << i;
      }
    }
    for (int bit = 0; bit < kTileBits; bit++) {
      uint32_t threadMask = 0;
      for (int i = 0; i < kThreadBits; i++) threadMask |= (round.columns[i] >> bit & 1) << i;
      result.setups[bit + kSlotShift].slotTest = place(round.slotTests[bit], threadMask);
    }
    for (int lane = 0; lane < 32; lane++) {
      result.shares[lane] = {combine(lane, testColumns, kWarpLaneBits),
                             combine(lane, round.columns, kWarpLaneBits) << kSlotShift};
    }
    for (int i = 0; i < kBits; i++) {
      result.registerSlots[i] = round.columns[kThreadBits + i] << kSlotShift;
    }
    return result;
  }

  void addOp(const Op& op) {
    switch (op.kind) {
      case OpKind::kRotate:
        return addLookups(op, kRotateCode + 5 * op.first + op.second, program_.numbers[op.numbers]);
      case OpKind::kPhase:
        return addLookups(op, kPhaseCode + op.first, 0);
      case OpKind::kFlip:
        return addConditional(op, flipCode(op), 0);
      case OpKind::kMatrix:
        return addConditional(op, kMatrixCode + op.first, 8);
      case OpKind::kPairMatrix:
        return addConditional(op, kPairMatrixCode + 5 * op.first + op.second, 32);
      case OpKind::kPairSteps:
        return push(kPairStepsCode + 5 * op.first + op.second, appendNumbers(op.numbers, 32),
                    {op.steps});
      case OpKind::kScale:
        return addConditional(op, kScaleCode, 2);
      case OpKind::kSuperoperator: {
        require(superoperators_.size() < kMaxSuperoperators, "fewer superoperators");
        push(kSuperoperatorCode, superoperators_.size(), {});
        auto& columns = superoperators_.emplace_back().columns;
        std::copy_n(&program_.numbers[op.numbers], std::size(columns), columns);
        return;
      }
    }
  }

  void push(uint32_t code, uint32_t data, OpTail tail) {
    ops_.push_back({{code << 8, data}, tail});
  }

  static uint32_t flipCode(const Op& op) {
    for (uint32_t control = 0; control < kBits; control++) {
      if (control != op.first && op.condition.registers == registersWith(control, kBits)) {
        return kRegisterFlipCode + 5 * op.first + control;
      }
    }
    return kFlipCode + op.first;
  }

  void addLookups(const Op& op, uint32_t code, double tangent) {
    const Real rounded = static_cast<Real>(tangent);
    OpTail tail{};
    std::memcpy(&tail, &rounded, sizeof rounded);
    for (uint32_t i = 0; i < op.lookupCount; i++) {
      const Lookup& lookup = program_.lookups[op.firstLookup + i];
      const uint32_t entries = 1u << lookup.bits;
      pad(entries);
      push(i + 1 < op.lookupCount ? kFactorCode : code, appendNumbers(lookup.numbers, 4 * entries),
           tail);
      ops_.back().head.bits |= lookup.shift | (entries - 1) << 16;
    }
  }

  void addConditional(const Op& op, uint32_t code, int constants) {
    const Condition& condition = op.condition;
    const OuterCondition outer{condition.outerMask, condition.outerValue};
    push(code, append(&outer, sizeof outer),
         {condition.registers, condition.threadMask | condition.threadValue << 16});
    if (constants > 0) appendNumbers(op.numbers, constants);
  }

  uint32_t appendNumbers(uint32_t start, int count) {
    Real rounded[4 << kMaxLookupBits];
    std::copy_n(&program_.numbers[start], count, rounded);
    return append(rounded, count * sizeof(Real));
  }

  /// Returns where the bytes start, in factor pairs.
  uint32_t append(const void* bytes, size_t size) {
    std::vector<char>& program = out_.program;
    const size_t offset = program.size();
    require(offset < size_t{1} << 30, "a shorter pass");
    program.resize(offset + size);
    std::memcpy(&program[offset], bytes, size);
    pad(1);
    return static_cast<uint32_t>(offset / sizeof(FactorPair<Real>));
  }

  void pad(size_t pairs) {
    const size_t unit = pairs * sizeof(FactorPair<Real>);
    out_.program.resize((out_.program.size() + unit - 1) / unit * unit);
  }

  const TileProgram& program_;
  CompiledPass& out_;
  std::vector<DeviceOp> ops_;
  std::vector<Superoperator<Real>> superoperators_;
};

}  // namespace

CompiledPass compilePass(const TileProgram& program, Precision precision) {
  CompiledPass pass{};
  pass.precision = precision;
  pass.isReal = program.isReal;
  if (precision == Precision::kSingle) {
    Compiler<float>(program, pass).compile();
  } else {
    Compiler<double>(program, pass).compile();
  }
  return pass;
}

}  // namespace qsim::cuda

#include "kernels/cuda/compiled_pass.hpp"

#include <algorithm>
#include <bit>

#include "runtime/failure.hpp"

namespace qsim::cuda {
namespace {

template <class Real>
class Compiler {
 public:
  Compiler(const TileProgram& program, CompiledPass& out)
      : program_(program), out_(out), matrices_(out.matrices.emplace<PairMatrices<Real>>()) {}

  void compile() {
    bool waited = false;
    const Round* previous = nullptr;
    for (const Round& round : program_.rounds) {
      DeviceRound compiled = compileRound(round);
      compiled.crossesWarps =
          previous && !keepsSections(*previous, round, kTileBits, kBits, kWarpLaneBits);
      waited |= compiled.crossesWarps;
      const uint32_t offset = append(&compiled, sizeof compiled);
      if (previous) ops_.push_back({kTransposeCode, offset, {}});
      for (const Op& op : round.ops) addOp(op);
      previous = &round;
    }
    // A thread fetches one op ahead, so the end comes twice.
    ops_.insert(ops_.end(), 2, {kEndCode, 0, {}});

    const bool permutes = previous != &program_.rounds.front() ||
                          !std::equal(program_.load, program_.load + kTileBits, program_.store);
    out_.header = {Spreader(program_.outer),
                   program_.absent,
                   addresses(program_.load),
                   addresses(program_.store),
                   append(ops_.data(), ops_.size() * sizeof(DeviceOp)),
                   permutes && !waited};
    out_.outer = program_.outer;
    out_.tile = combine(~uint64_t{0}, program_.load, kTileBits);
  }

 private:
  static constexpr int kBits = kRegisterBits<Real>;
  static constexpr int kTileBits = kThreadBits + kBits;

  static DeviceAddresses addresses(const Address* map) {
    DeviceAddresses result{};
    std::copy_n(map, kThreadBits, result.threads);
    for (int r = 0; r < 1 << kBits; r++) result.registers[r] = combine(r, map + kThreadBits, kBits);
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
        return addConditional(op, kMatrixCode + op.first, appendNumbers(op.numbers, 8));
      case OpKind::kPairMatrix:
        std::copy_n(&program_.numbers[op.numbers], 32,
                    reinterpret_cast<Real*>(matrices_.entries[matrixCount_]));
        return addConditional(op, kPairMatrixCode + 5 * op.first + op.second, matrixCount_++);
      case OpKind::kScale:
        return addConditional(op, kScaleCode, appendNumbers(op.numbers, 2));
    }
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
    for (uint32_t i = 0; i < op.lookupCount; i++) {
      const Lookup& lookup = program_.lookups[op.firstLookup + i];
      const uint32_t field = (1u << lookup.bits) - 1;
      DeviceOp compiled{code | lookup.shift << 8 | field << 16 | (op.lookupCount - 1 - i) << 24,
                        appendNumbers(lookup.numbers, 4 << lookup.bits),
                        {}};
      const Real rounded = static_cast<Real>(tangent);
      std::memcpy(compiled.words, &rounded, sizeof rounded);
      ops_.push_back(compiled);
    }
  }

  void addConditional(const Op& op, uint32_t code, uint32_t data) {
    const Condition& condition = op.condition;
    const uint32_t more = condition.outerMask != 0;
    ops_.push_back({code | more << 24,
                    data,
                    {condition.registers, condition.threadMask | condition.threadValue << 16}});
    if (more) {
      ops_.push_back(
          std::bit_cast<DeviceOp>(OuterCondition{condition.outerMask, condition.outerValue}));
    }
  }

  uint32_t appendNumbers(uint32_t start, int count) {
    Real rounded[4 << kMaxLookupBits];
    std::copy_n(&program_.numbers[start], count, rounded);
    return append(rounded, count * sizeof(Real));
  }

  uint32_t append(const void* bytes, size_t size) {
    std::vector<char>& program = out_.program;
    const size_t offset = program.size();
    require(offset < size_t{1} << 30, "a shorter pass");
    program.resize(offset + (size + 15) / 16 * 16);
    std::memcpy(&program[offset], bytes, size);
    return static_cast<uint32_t>(offset);
  }

  const TileProgram& program_;
  CompiledPass& out_;
  PairMatrices<Real>& matrices_;
  uint32_t matrixCount_ = 0;
  std::vector<DeviceOp> ops_;
};

}  // namespace

CompiledPass compilePass(const TileProgram& program, Precision precision) {
  CompiledPass pass{};
  if (precision == Precision::kSingle) {
    Compiler<float>(program, pass).compile();
  } else {
    Compiler<double>(program, pass).compile();
  }
  return pass;
}

}  // namespace qsim::cuda

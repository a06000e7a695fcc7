#include "kernels/cuda/compiled_pass.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "failure.hpp"
#include "kernels/steps.hpp"

namespace qsim::cuda {
namespace {

template <class Real>
class Compiler {
 public:
  Compiler(const TileProgram& program, CompiledPass& out)
      : program_(program), out_(out), tileBits_(program.tileBits), threadBits_(tileBits_ - kBits) {}

  void compile() {
    bool waited = false;
    const Round* previous = nullptr;
    for (const Round& round : program_.rounds) {
      if (previous) {
        DeviceRound compiled = compileRound(round);
        waited |= compiled.shape.crossesWarps =
            !keepsSections(*previous, round, tileBits_, kBits, kWarpLaneBits);
        push(kTransposeCode, append(&compiled, sizeof compiled));
      }
      for (const Op& op : round.ops) addOp(op);
      previous = &round;
    }
    // A thread fetches one op ahead, so the end comes twice.
    for (int i = 0; i < 2; i++) push(kEndCode, 0);

    PassHeader& header = out_.header;
    fillRegisters(header.loadRegisters, program_.load);
    fillRegisters(header.storeRegisters, program_.store);
    for (int i = 0; i < tileBits_; i++) {
      if ((program_.load[i] & program_.absent) == 0) continue;
      if (i < threadBits_)
        header.absentThreadBits |= 1u << i;
      else
        header.absentRegisters |= registersWith(i - threadBits_, kBits);
    }
    const bool permutes = previous != &program_.rounds.front() ||
                          !std::equal(program_.load, program_.load + tileBits_, program_.store);
    header.waitsBeforeStore = permutes && !waited;
    header.superoperatorCount = superoperators_.size();
    assemble();
    header.superoperators = out_.program.size();
    appendTo(out_.program, superoperators_.data(), std::span(superoperators_).size_bytes());
    out_.threads = 1u << threadBits_;
    out_.outer = program_.outer;
    out_.tile = combine(~uint64_t{0}, program_.load, tileBits_);
  }

 private:
  static constexpr int kBits = kRegisterBits<Real>;

  /// What a thread's number, or a register's above it, adds to an address.
  Address bytesTo(uint32_t coordinates, const Address* map) const {
    return combine(coordinates, map, tileBits_) * sizeof(Complex<Real>);
  }

  void fillRegisters(uint32_t* lines, const Address* map) const {
    for (uint32_t r = 0; r < 1 << kBits; r++) {
      const Address bytes = bytesTo(r << threadBits_, map);
      lines[r] = static_cast<uint32_t>(bytes / kCacheLineBytes);
      require(Address{lines[r]} * kCacheLineBytes == bytes, "registers that are whole lines apart");
    }
  }

  DeviceWalk compileWalk() const {
    constexpr uint32_t kLanesPerLine = kCacheLineBytes / sizeof(Complex<Real>);
    DeviceWalk walk{};
    uint32_t blockBit = 1;
    for (Address rest = program_.outer; rest != 0; rest &= rest - 1, blockBit <<= 1) {
      const int position = std::countr_zero(rest);
      auto& bits = walk.tileBits[position % 32];
      (position < 32 ? bits.low : bits.high) = blockBit;
    }
    for (uint32_t lane = 0; lane < 32; lane++) {
      walk.load.lanes[lane] = bytesTo(lane, program_.load);
      walk.store.lanes[lane] = bytesTo(lane, program_.store);
      for (uint32_t i = 0; i < 2; i++) {
        const uint32_t r = lane % kLanesPerLine * 2 + i;
        walk.lines[lane].offsets[i] =
            bytesTo((lane & -kLanesPerLine) | r << threadBits_, program_.load);
      }
    }
    for (uint32_t warp = 0; warp < 1u << (threadBits_ - kWarpLaneBits); warp++) {
      walk.load.warps[warp] = bytesTo(warp << kWarpLaneBits, program_.load);
      walk.store.warps[warp] = bytesTo(warp << kWarpLaneBits, program_.store);
    }
    walk.firstRound = compileRound(program_.rounds.front());
    return walk;
  }

  DeviceRound compileRound(const Round& round) const {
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
    for (int bit = 0; bit < tileBits_; bit++) {
      uint32_t threadMask = 0;
      for (int i = 0; i < threadBits_; i++) threadMask |= (round.columns[i] >> bit & 1) << i;
      result.setups[bit + kSlotShift].slotTest = place(round.slotTests[bit], threadMask);
    }
    for (int lane = 0; lane < 32; lane++) {
      result.shares[lane] = {combine(lane, testColumns, kWarpLaneBits),
                             combine(lane, round.columns, kWarpLaneBits) << kSlotShift};
    }
    for (int i = 0; i < kBits; i++) {
      result.shape.registerSlots[i] = round.columns[threadBits_ + i] << kSlotShift;
    }
    return result;
  }

  void addOp(const Op& op) {
    switch (op.kind) {
      case OpKind::kRotate:
        return addLookups(op, kRotateCode + 5 * op.first + op.second);
      case OpKind::kStep:
        return addLookups(op, kStepCode + 5 * op.first + op.second);
      case OpKind::kPhase:
        return addLookups(op, kPhaseCode + op.first);
      case OpKind::kFlip:
        return addConditional(op, flipCode(op), 0);
      case OpKind::kMatrix:
        return addConditional(op, kMatrixCode + op.first, 8);
      case OpKind::kPairMatrix:
        return addConditional(op, kPairMatrixCode + 5 * op.first + op.second, 32);
      case OpKind::kPairSteps:
        return addSteps<PairSteps>(op, kPairStepsCode);
      case OpKind::kParitySteps:
        return addSteps<ParitySteps>(op, kParityStepsCode);
      case OpKind::kScale:
        return addConditional(op, kScaleCode, 2);
      case OpKind::kSuperoperator: {
        require(superoperators_.size() < kMaxSuperoperators, "fewer superoperators");
        push(kSuperoperatorCode, 0);
        ops_.back().bits |= superoperators_.size() << 16;
        auto& columns = superoperators_.emplace_back().columns;
        std::copy_n(&program_.numbers[op.numbers], std::size(columns), columns);
        return;
      }
    }
  }

  void push(uint32_t code, uint32_t data) { ops_.push_back({code << 8, data}); }

  static uint32_t flipCode(const Op& op) {
    for (uint32_t control = 0; control < kBits; control++) {
      if (control != op.first && op.condition.registers == registersWith(control, kBits)) {
        return kRegisterFlipCode + 5 * op.first + control;
      }
    }
    return kFlipCode + op.first;
  }

  void addLookups(const Op& op, uint32_t code) {
    for (uint32_t i = 0; i < op.lookupCount; i++) {
      const Lookup& lookup = program_.lookups[op.firstLookup + i];
      const uint32_t entries = 1u << lookup.bits;
      Entry<Real> table[1 << kMaxLookupBits] = {};
      for (uint32_t at = 0; at < entries; at++)
        roundEntry(program_, op, lookup, at, table[at].values);
      push(i + 1 < op.lookupCount ? kFactorCode : code, append(table, entries * sizeof table[0]));
      ops_.back().bits |=
          lookup.shift | (i > 0 ? DeviceOp::kFollowsFactor : 0) | (entries - 1) << 16;
    }
  }

  template <template <class> class Steps>
  void addSteps(const Op& op, uint32_t family) {
    const auto steps = roundedSteps<Steps, Real>(&program_.numbers[op.numbers]);
    push(family + 5 * op.first + op.second, append(&steps, sizeof steps));
  }

  void addConditional(const Op& op, uint32_t code, int constants) {
    const auto& [registers, threadMask, threadValue, outerMask, outerValue] = op.condition;
    const DeviceCondition condition{outerMask, outerValue, registers,
                                    static_cast<uint16_t>(threadMask),
                                    static_cast<uint16_t>(threadValue)};
    Entry<Real> entry{};
    std::memcpy(entry.values, &condition, sizeof condition);
    push(code, append(&entry, sizeof entry));
    if (constants == 0) return;
    Real rounded[32];
    std::copy_n(&program_.numbers[op.numbers], constants, rounded);
    append(rounded, constants * sizeof(Real));
  }

  /// Returns where the bytes start among the data.
  uint32_t append(const void* bytes, size_t size) {
    const size_t offset = data_.size();
    require(offset < size_t{1} << 30, "a shorter pass");
    appendTo(data_, bytes, size);
    return static_cast<uint32_t>(offset);
  }

  static void appendTo(std::vector<char>& to, const void* bytes, size_t size) {
    to.insert(to.end(), static_cast<const char*>(bytes), static_cast<const char*>(bytes) + size);
    to.resize((to.size() + alignof(Entry<Real>) - 1) & -alignof(Entry<Real>));
  }

  /// Lays out the walk, the ops and their data.
  void assemble() {
    // Every op has an entry loaded, though it may use none.
    data_.resize(data_.size() + sizeof(Entry<Real>));
    if (ops_.size() % 2 == 1) push(kEndCode, 0);
    for (size_t at = 0; at < ops_.size(); at++)
      ops_[at].data += (ops_.size() - at) * sizeof(DeviceOp);
    const DeviceWalk walk = compileWalk();
    appendTo(out_.program, &walk, sizeof walk);
    appendTo(out_.program, ops_.data(), std::span(ops_).size_bytes());
    appendTo(out_.program, data_.data(), data_.size());
  }

  const TileProgram& program_;
  CompiledPass& out_;
  const int tileBits_;
  const int threadBits_;
  std::vector<DeviceOp> ops_;
  std::vector<char> data_;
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

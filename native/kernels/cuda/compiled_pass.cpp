#include "kernels/cuda/compiled_pass.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "failure.hpp"
#include "kernels/cuda/record_list.hpp"
#include "kernels/steps.hpp"

namespace qsim::cuda {
namespace {

template <class Real>
class Compiler {
 public:
  Compiler(const TileProgram& program, CompiledPass& out)
      : program_(program), out_(out), tileBits_(program.tileBits), threadBits_(tileBits_ - kBits) {}

  void compile() {
    const Round* previous = nullptr;
    for (const Round& round : program_.rounds) {
      if (previous) makeRoom(1);
      setups_ = addSetups(round);
      for (int i = 0; i < kBits; i++)
        shape_.registerSlots[i] = round.columns[threadBits_ + i] << kSlotShift;
      if (previous) {
        shape_.crossesWarps = !keepsSections(*previous, round, tileBits_, kBits, kWarpLaneBits);
        hasWaited_ |= shape_.crossesWarps;
        pushRound();
      } else {
        startLaunch();
      }
      for (const Op& op : round.ops) addOp(op);
      previous = &round;
    }
    endLaunch(program_.store);
    markAbsent(out_.launches.front());
    if (program_.isReal) {
      require(out_.launches.size() == 1, "fewer rounds in a real pass");
      launch().superoperatorCount = superoperators_.size();
      launch().superoperators = sizeof(DeviceWalk) + tables_.size();
      addEntries(superoperators_.data(), std::span(superoperators_).size_bytes());
    }
    const DeviceWalk walk = compileWalk();
    appendTo(out_.program, &walk, sizeof walk);
    appendTo(out_.program, tables_.data(), tables_.size());
    out_.threads = 1u << threadBits_;
    out_.outer = program_.outer;
    out_.tile = combine(~uint64_t{0}, program_.load, tileBits_);
  }

 private:
  static constexpr int kBits = kRegisterBits<Real>;
  static constexpr int kSlotShift = std::countr_zero(sizeof(Complex<Real>));

  PassParameters& launch() { return out_.launches.back(); }

  void startLaunch() {
    records_ = RecordList(out_.launches.emplace_back());
    hasWaited_ = false;
    fillStrides(launch().loadStrides, program_.load);
    pushRound();
  }

  void endLaunch(const Address* store) {
    records_.setCode(kEndCode);
    fillStrides(launch().storeStrides, store);
    const bool permutes = !std::equal(program_.load, program_.load + tileBits_, store);
    launch().waitsBeforeStore = permutes && !hasWaited_;
  }

  /// For any op with so many lookups. If there is none, each thread stores its registers where it
  /// loaded them, and the next launch goes on from there.
  void makeRoom(uint32_t lookups) {
    const size_t most = lookups * sizeof(LookupRecord) + sizeof(Record<FirstPairSteps<Real>>) +
                        sizeof(Record<TwoSteps<Real>>);
    if (records_.hasRoomFor(most)) return;
    endLaunch(program_.load);
    launch().storesAsLoaded = true;
    startLaunch();
  }

  static LookupRecord lookupOf(uint32_t firstEntry, uint32_t entries = 1, uint32_t shift = 0) {
    return {firstEntry, static_cast<uint8_t>(entries - 1), static_cast<uint8_t>(shift), 0};
  }

  void pushRound() {
    records_.fillOpenLookup(lookupOf(setups_, 32, LookupRecord::kThreadShift));
    records_.pushUniform(kTransposeCode, shape_);
    records_.pushOpenLookup();
  }

  void markAbsent(PassParameters& first) const {
    for (int i = 0; i < tileBits_; i++) {
      if ((program_.load[i] & program_.absent) == 0) continue;
      if (i < threadBits_)
        first.absentThreadBits |= 1u << i;
      else
        first.absentRegisters |= registersWith(i - threadBits_, kBits);
    }
  }

  /// What a thread's number, or a register's above it, adds to an address.
  Address bytesTo(uint32_t coordinates, const Address* map) const {
    return combine(coordinates, map, tileBits_) * sizeof(Complex<Real>);
  }

  void fillStrides(Address* strides, const Address* map) const {
    for (int bit = 0; bit < kBits; bit++) strides[bit] = bytesTo(1u << (threadBits_ + bit), map);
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
    return walk;
  }

  uint32_t addSetups(const Round& round) {
    const auto place = [](Address outer, uint32_t threadMask) {
      return outer | uint64_t{threadMask >> kWarpLaneBits} << kMaxAddressBits;
    };
    LaneSetup setups[32] = {};
    uint32_t testColumns[kWarpLaneBits] = {};
    for (size_t i = 0; i < round.tests.size(); i++) {
      const Test& test = round.tests[i];
      setups[i].test = place(test.outerMask, test.threadMask);
      for (int bit = 0; bit < kWarpLaneBits; bit++) {
        testColumns[bit] |= (test.threadMask >> bit & 1) << i;
      }
    }
    for (int bit = 0; bit < tileBits_; bit++) {
      uint32_t threadMask = 0;
      for (int i = 0; i < threadBits_; i++) threadMask |= (round.columns[i] >> bit & 1) << i;
      setups[bit + kSlotShift].slotTest = place(round.slotTests[bit], threadMask);
    }
    Entry<Real> table[32] = {};
    for (int lane = 0; lane < 32; lane++) {
      setups[lane].tests = combine(lane, testColumns, kWarpLaneBits);
      setups[lane].slot = combine(lane, round.columns, kWarpLaneBits) << kSlotShift;
      std::memcpy(table[lane].values, &setups[lane], sizeof setups[lane]);
    }
    return addEntries(table, sizeof table);
  }

  void addOp(const Op& op) {
    makeRoom(std::max(op.lookupCount, 1u));
    const uint32_t pair = orderedPair(op.first, op.second);
    switch (op.kind) {
      case OpKind::kRotate:
        return addLookups(op, kRotateCode + pair);
      case OpKind::kStep: {
        const Lookup& lookup = program_.lookups[op.firstLookup];
        if (lookup.bits > 0) return addLookups(op, kStepCode + pair);
        std::array<Real, 6> values;
        roundEntry(program_, op, lookup, 0, values.data());
        return records_.pushUniform(kUniformStepCode + pair, values);
      }
      case OpKind::kPhase:
        return addLookups(op, kPhaseCode + op.first);
      case OpKind::kFlip:
        return addFlip(op);
      case OpKind::kMatrix:
        return addConditional(op, kMatrixCode + op.first, 8);
      case OpKind::kPairMatrix:
        return addConditional(op, kPairMatrixCode + pair, 32);
      case OpKind::kPairSteps: {
        const auto [s, last] = roundedSteps<PairSteps, Real>(program_, op);
        records_.pushUniform(kFirstPairStepsCode + pair,
                             FirstPairSteps<Real>{{s[0], s[1], s[2], s[3]}, {last[0], last[1]}});
        if (s[4].first != 0)
          records_.pushUniform(kLastPairStepsCode + pair, TwoSteps<Real>{{s[4], s[5]}});
        return;
      }
      case OpKind::kParitySteps:
        return records_.pushUniform(kParityStepsCode + pair,
                                    roundedSteps<ParitySteps, Real>(program_, op));
      case OpKind::kScale:
        return addConditional(op, kScaleCode, 2);
      case OpKind::kSuperoperator:
        return addSuperoperator(op);
    }
  }

  void addFlip(const Op& op) {
    const Condition& condition = op.condition;
    for (uint32_t control = 0; control < kBits; control++) {
      if (control == op.first || condition.registers != registersWith(control, kBits)) continue;
      const uint32_t pair = orderedPair(op.first, control);
      const bool isUniform = condition.threadMask == 0 && condition.outerMask == 0;
      return isUniform ? records_.pushBare(kUniformFlipCode + pair)
                       : addConditional(op, kRegisterFlipCode + pair, 0);
    }
    addConditional(op, kFlipCode + op.first, 0);
  }

  void addLookups(const Op& op, uint32_t code) {
    for (uint32_t i = 0; i < op.lookupCount; i++) {
      const Lookup& lookup = program_.lookups[op.firstLookup + i];
      const uint32_t entries = 1u << lookup.bits;
      Entry<Real> table[1 << kMaxLookupBits] = {};
      for (uint32_t at = 0; at < entries; at++)
        roundEntry(program_, op, lookup, at, table[at].values);
      const LookupRecord record =
          lookupOf(addEntries(table, entries * sizeof table[0]), entries, lookup.shift);
      if (i % kMaxFactors == 1)
        records_.setCode(kFactorsCode + std::min(op.lookupCount - i, kMaxFactors) - 1);
      i == 0 ? records_.fillOpenLookup(record) : records_.push(record);
    }
    records_.setCode(code);
    records_.pushOpenLookup();
  }

  void addConditional(const Op& op, uint32_t code, int constants) {
    const auto& [registers, threadMask, threadValue, outerMask, outerValue] = op.condition;
    const DeviceCondition condition{outerMask, outerValue, registers,
                                    static_cast<uint16_t>(threadMask),
                                    static_cast<uint16_t>(threadValue)};
    records_.fillOpenLookup(lookupOf(addEntries(&condition, sizeof condition)));
    records_.setCode(code);
    records_.pushOpenLookup();
    Real values[32];
    roundInto(values, op, program_.numbers.data() + op.numbers, constants);
    addEntries(values, constants * sizeof(Real));
  }

  void addSuperoperator(const Op& op) {
    require(superoperators_.size() < kMaxSuperoperators, "fewer superoperators");
    records_.pushBare(kSuperoperatorCode);
    auto& columns = superoperators_.emplace_back().columns;
    roundInto(columns, op, &program_.numbers[op.numbers], std::size(columns));
  }

  /// Adds whole entries to the tables, and gives the number of the first.
  uint32_t addEntries(const void* bytes, size_t size) {
    const size_t first = tables_.size() / sizeof(Entry<Real>);
    require(tables_.size() < size_t{1} << 30, "a shorter pass");
    appendTo(tables_, bytes, size);
    tables_.resize((first + (size + sizeof(Entry<Real>) - 1) / sizeof(Entry<Real>)) *
                   sizeof(Entry<Real>));
    return static_cast<uint32_t>(first);
  }

  static void appendTo(std::vector<char>& to, const void* bytes, size_t size) {
    to.insert(to.end(), static_cast<const char*>(bytes), static_cast<const char*>(bytes) + size);
  }

  const TileProgram& program_;
  CompiledPass& out_;
  const int tileBits_;
  const int threadBits_;
  /// The round at hand, and its first `LaneSetup`.
  RoundShape shape_{};
  uint32_t setups_ = 0;
  /// Of the launch at hand: its records, and whether it has had a barrier.
  RecordList records_;
  bool hasWaited_ = false;
  std::vector<char> tables_;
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

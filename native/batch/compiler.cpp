#include "batch/compiler.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "batch/segment_writer.hpp"
#include "failure.hpp"

namespace qsim::batch {
namespace {

/// src/methods/batch/statements.ts has the same list, with the words that follow each.
// clang-format off
enum class Statement : uint32_t {
  kCompute, kLabel, kJump, kJumpUnless, kTurn, kFail, kMisread,
  kControlledNot, kSwap, kMatrix, kRotate, kClifford, kMeasure, kReset, kChannel,
  kObservable, kGradient, kProbabilities, kAmplitudes, kRecord, kFinal,
};
// clang-format on

constexpr uint32_t kMaxSlots = 1 << 26;
constexpr uint32_t kMaxPauliQubits = 20;

class Compiler {
 public:
  Compiler(std::span<const uint32_t> words, std::span<const double> numbers, const Shape& shape)
      : words_(words), givenNumbers_(numbers.size()), shape_(shape), writer_(parts_, shape) {
    parts_.numbers.reserve(3 * numbers.size());
    writer_.reserve(words.size() / 8);
    parts_.numbers.assign(numbers.begin(), numbers.end());
  }

  Compiled compile() {
    readHeader();
    while (!words_.empty() && words_[0] < static_cast<uint32_t>(Statement::kObservable)) {
      readStatement(static_cast<Statement>(next()));
      writer_.closeIfLong();
    }
    writer_.close();
    for (Instruction& step : parts_.code) {
      if (step.code != Code::kJump && step.code != Code::kJumpUnless) continue;
      require(labels_.contains(step.a), "a label for each jump");
      step.a = labels_[step.a];
    }
    parts_.code.push_back({Code::kEnd, 0, 0, 0, 0});
    while (!words_.empty()) readOutput(static_cast<Statement>(next()));
    finish();
    return parts_.pack();
  }

 private:
  uint32_t next() {
    require(!words_.empty(), "whole statements");
    const uint32_t word = words_[0];
    words_ = words_.subspan(1);
    return word;
  }

  uint32_t below(uint64_t limit) {
    const uint32_t word = next();
    require(word < limit, "a word within its range");
    return word;
  }

  uint32_t qubit() { return below(header_.qubits); }
  uint32_t qubitMask() { return below(1u << header_.qubits); }
  uint32_t slot() { return below(givenSlots_); }

  uint32_t operand() {
    const uint32_t word = next();
    require(word & kConstant ? (word ^ kConstant) < givenNumbers_ : word < givenSlots_,
            "an operand");
    return word;
  }

  /// Where so many of the given numbers start, or with `mayLack`, none.
  uint32_t numbersAt(uint64_t count, bool mayLack = false) {
    const uint32_t first = next();
    require((mayLack && first == kNone) || first + count <= givenNumbers_,
            "numbers that are there");
    return first;
  }

  double number() { return parts_.numbers[numbersAt(1)]; }

  Pauli string() {
    const uint32_t flips = qubitMask();
    return {flips, qubitMask()};
  }

  /// Distinct qubits, none of which is among `taken`.
  std::span<const uint32_t> qubits(uint32_t most, uint32_t taken = 0) {
    const uint32_t count = below(most + 1);
    const std::span<const uint32_t> start = words_;
    for (uint32_t at = 0; at < count; at++) {
      const uint32_t own = 1u << qubit();
      require(!(taken & own), "distinct qubits");
      taken |= own;
    }
    return start.first(count);
  }

  Controls controls() {
    const auto [qubits, ones] = string();
    return {qubits, ones};
  }

  Pauli wireOf(uint32_t qubit) const { return writer_.onAddresses({1u << qubit, 1u << qubit}); }

  void readHeader() {
    header_.qubits = below(kMaxQubits + 1);
    header_.inputs = below(kMaxSlots);
    header_.cleared = below(kMaxSlots);
    header_.slots = givenSlots_ = below(kMaxSlots);
    header_.isClifford = below(2);
    header_.needsOneState = below(2);
    hasGradient_ = below(2);
    require(header_.inputs + header_.cleared <= header_.slots, "room for all the slots");
    header_.bits = std::max(header_.qubits, shape_.minBits);
    const size_t fitting = shape_.tileBytes / amplitudeBytes(shape_.precision) >> hasGradient_;
    header_.tileBits = std::min<uint32_t>(header_.bits, std::bit_width(fitting) - 1);
    if (header_.isClifford) header_.tileBits = header_.bits = 0;
  }

  void emit(Code code, uint32_t to = 0, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0) {
    parts_.code.push_back({code, to, a, b, c});
  }

  void readStatement(Statement statement) {
    const bool needsAmplitudes =
        statement >= Statement::kControlledNot && statement <= Statement::kRotate;
    require(header_.isClifford ? !needsAmplitudes : statement != Statement::kClifford,
            "Clifford gates in a Clifford program alone");
    require(!hasGradient_ || statement == Statement::kCompute || statement == Statement::kFail ||
                needsAmplitudes,
            "a gradient of gates that all run");
    if (statement >= Statement::kLabel && statement <= Statement::kJumpUnless) writer_.close();
    switch (statement) {
      case Statement::kCompute:
        return readCompute();
      case Statement::kLabel:
        labels_[next()] = parts_.code.size();
        return;
      case Statement::kJump:
        return emit(Code::kJump, 0, next());
      case Statement::kJumpUnless:
        return parts_.code.push_back({Code::kJumpUnless, 0, next(), operand(), 0});
      case Statement::kTurn:
        return emit(Code::kTurn);
      case Statement::kFail:
        return emit(Code::kFail, 0, operand());
      case Statement::kMisread:
        return parts_.code.push_back({Code::kMisread, slot(), operand(), operand(), 0});
      case Statement::kControlledNot:
      case Statement::kSwap: {
        const uint32_t a = qubit(), b = qubit();
        require(a != b, "distinct qubits");
        return statement == Statement::kSwap ? writer_.swap(a, b) : writer_.controlledNot(a, b);
      }
      case Statement::kMatrix:
        return readMatrix();
      case Statement::kRotate:
        return readRotation();
      case Statement::kClifford:
        return readClifford();
      case Statement::kMeasure:
      case Statement::kReset:
        return readMeasurement(statement == Statement::kReset);
      default:
        return readChannel();
    }
  }

  void readCompute() {
    const Instruction step{static_cast<Code>(below(static_cast<uint32_t>(Code::kJump))), slot(),
                           operand(), step.code < Code::kGather ? operand() : slot(), operand()};
    const uint32_t first = step.code == Code::kGather ? step.a : step.to;
    require(step.code < Code::kGather || uint64_t{first} + step.b <= givenSlots_,
            "bits that are there");
    parts_.code.push_back(step);
  }

  void requireDense(size_t targets) {
    require(!header_.isTiled() || targets + shape_.lowBits <= header_.tileBits,
            "targets that fit a tile");
    header_.hasDense = true;
  }

  void readMatrix() {
    const Controls own = controls();
    const std::span<const uint32_t> targets = qubits(kMaxTargets, own.qubits);
    require(!targets.empty(), "a target");
    const uint32_t first = numbersAt(2 << 2 * targets.size());
    if (targets.size() == 1) {
      return writer_.addMatrix(wireOf(targets[0]), matrixAt(&parts_.numbers[first], 1), own);
    }
    requireDense(targets.size());
    writer_.addDense(targets, {FactorKind::kFixed, 0, first, 0}, own);
  }

  void readRotation() {
    const Controls own = controls();
    Pauli axis = string();
    const bool isPhase = below(2);
    require(!(own.qubits & (axis.flips | axis.signs)) && !(isPhase && axis.flips),
            "distinct qubits");
    const uint32_t operand = next();
    require(operand == kNone || operand < givenSlots_, "a slot or none");
    const double* numbers = &parts_.numbers[numbersAt(2)];
    const double share = isPhase ? 1 : 0.5;
    FactorKind kind = isPhase           ? FactorKind::kPhase
                      : axis.flips == 0 ? (axis.signs ? FactorKind::kZ : FactorKind::kI)
                      : parity(axis.flips & axis.signs) ? FactorKind::kY
                                                        : FactorKind::kSignedX;
    // X on one qubit can join its other gates.
    if (axis.signs == 0 && std::has_single_bit(axis.flips)) {
      kind = FactorKind::kX;
      axis.signs = axis.flips;
    }
    writer_.addRotation(writer_.onAddresses(axis), kind,
                        {operand, share * numbers[0], share * numbers[1]}, own);
  }

  void readClifford() {
    const std::span<const uint32_t> own = qubits(2);
    require(!own.empty(), "a qubit");
    emit(Code::kClifford, own.size(), own.front(), own.back(), parts_.words.size());
    for (uint32_t at = 0; at < 1u << 2 * own.size(); at++) parts_.words.push_back(below(32));
  }

  Event& addEvent() {
    Event& event = parts_.events.emplace_back();
    event.slot = header_.slots;
    header_.slots += 2;
    require(header_.slots < kMaxSlots, "fewer events");
    return event;
  }

  void readMeasurement(bool isReset) {
    writer_.close();
    const uint32_t own = qubit();
    Event& event = addEvent();
    event.signs = wireOf(own).signs;
    event.isReset = isReset;
    emit(Code::kMeasure, isReset ? event.slot : slot(), parts_.events.size() - 1);
    if (header_.isClifford) return;
    const uint32_t first = parts_.numbers.size();
    parts_.numbers.resize(first + 16);
    parts_.numbers[first] = parts_.numbers[first + (isReset ? 10 : 14)] = 1;
    writer_.addChoice({isReset ? wireOf(own).flips : 0, event.signs},
                      {FactorKind::kChosen, 0, first, event.slot});
  }

  void readChannel() {
    const std::span<const uint32_t> own = qubits(kMaxPauliQubits);
    require(!own.empty(), "a qubit");
    Event& event = addEvent();
    event.chance = number();
    const double outcomes = number(), strings = std::ldexp(1, 2 * own.size());
    require(outcomes >= 1 && outcomes <= 0x1p40 && (outcomes >= 2 || !(event.chance > 0)),
            "outcomes");
    event.outcomes = static_cast<uint64_t>(outcomes);
    event.bounds = numbersAt(event.outcomes, true);
    event.codes = numbersAt(event.outcomes, true);
    const uint32_t matrices =
        numbersAt(event.outcomes * 2 << 2 * std::min<size_t>(own.size(), 9), true);
    for (uint64_t at = 0; event.codes != kNone && at < event.outcomes; at++) {
      const double code = parts_.numbers[event.codes + at];
      require(matrices == kNone && code >= 0 && code < strings, "Pauli strings");
    }
    event.firstPauli = parts_.paulis.size();
    event.paulis = below(kMaxKrausOperators + 1);
    for (uint32_t at = 0; at < event.paulis; at++)
      parts_.paulis.push_back(writer_.onAddresses(string()));
    event.effects = numbersAt(event.outcomes * event.paulis);
    require(event.paulis == 0 || (matrices != kNone && event.outcomes <= kMaxKrausOperators),
            "jumps");
    event.segment = parts_.segments.size();
    event.time = writer_.time();
    emit(Code::kChannel, own.size(), parts_.events.size() - 1);
    if (header_.isClifford) {
      require(matrices == kNone, "Pauli errors in a Clifford program");
      event.qubits = parts_.words.size();
      parts_.words.insert(parts_.words.end(), own.begin(), own.end());
    } else if (matrices == kNone) {
      for (uint32_t at = 0; at < own.size(); at++) {
        writer_.addChoice(wireOf(own[at]), {FactorKind::kPauli, 0, at, event.slot});
      }
    } else if (own.size() == 1) {
      writer_.addChoice(wireOf(own[0]), {FactorKind::kChosen, 0, matrices, event.slot});
    } else {
      require(own.size() <= kMaxTargets, "fewer targets");
      requireDense(own.size());
      writer_.addDense(own, {FactorKind::kChosen, 0, matrices, event.slot}, {});
    }
  }

  void readOutput(Statement statement) {
    const bool isOfShots = statement == Statement::kRecord || statement == Statement::kFinal;
    require(isOfShots || !header_.isClifford, "only counts of a Clifford program");
    switch (statement) {
      case Statement::kObservable:
        for (uint32_t terms = next(); terms > 0; terms--) {
          const Pauli own = writer_.onAddresses(string());
          const auto [known, isNew] =
              numbered_.emplace(uint64_t{own.flips} << 32 | own.signs, strings_.size());
          if (isNew) strings_.push_back(own);
          parts_.terms.push_back({known->second, number()});
        }
        return parts_.observables.push_back(parts_.terms.size());
      case Statement::kGradient:
        header_.isWeighted = below(2);
        for (uint32_t count = next(); count > 0; count--) parts_.differentiated.push_back(slot());
        return;
      case Statement::kProbabilities:
        return readProbabilities();
      case Statement::kAmplitudes:
        for (uint32_t count = next(); count > 0; count--) parts_.indices.push_back(qubitMask());
        header_.amplitudes = parts_.indices.empty() ? 1u << header_.qubits : parts_.indices.size();
        return;
      case Statement::kRecord:
        header_.hasCounts = true;
        header_.keyBits = next();
        header_.integers = next();
        for (uint32_t count = next(); count > 0; count--) parts_.recorded.push_back(slot());
        return require(uint64_t{header_.keyBits} + header_.integers <= parts_.recorded.size(),
                       "a whole record");
      case Statement::kFinal: {
        const uint32_t own = next();
        require(own == kNone || own < header_.qubits, "a qubit or none");
        const Final final{own, below(2), number(), number()};
        require(final.zeroToOne >= 0 && final.zeroToOne <= 1 && final.oneToZero >= 0 &&
                    final.oneToZero <= 1,
                "probabilities");
        header_.isSampled |= own != kNone;
        return parts_.finals.push_back(final);
      }
      default:
        require(false, "a known statement");
    }
  }

  void readProbabilities() {
    const std::span<const uint32_t> chosen = qubits(kMaxQubits);
    std::vector<uint32_t> columns;
    for (uint32_t own = 0; own < header_.qubits; own++) {
      if (std::ranges::count(chosen, own) == 0) columns.push_back(wireOf(own).flips);
    }
    for (uint32_t own : chosen) columns.push_back(wireOf(own).flips);
    header_.probabilities = 1u << chosen.size();
    header_.byOutcome = parts_.tabulate(columns);
  }

  void finish() {
    writer_.addStrings(strings_);
    header_.strings = strings_.size();
    require(!hasGradient_ || (!header_.isClifford && !parts_.observables.empty()), "an observable");
    header_.gradients = !hasGradient_ ? 0 : header_.isWeighted ? 1 : parts_.observables.size();
    std::vector<uint32_t> addresses(header_.bits), indices(header_.bits);
    for (uint32_t own = 0; own < header_.bits; own++) {
      const Pauli wire = wireOf(own);
      addresses[own] = wire.flips;
      for (uint32_t bit = 0; bit < header_.bits; bit++)
        indices[bit] |= (wire.signs >> bit & 1) << own;
    }
    if (header_.amplitudes) header_.addressOf = parts_.tabulate(addresses);
    if (header_.isSampled) header_.indexAt = parts_.tabulate(indices);
  }

  std::span<const uint32_t> words_;
  const size_t givenNumbers_;
  uint32_t givenSlots_ = 0;
  bool hasGradient_ = false;
  const Shape shape_;
  Parts parts_;
  Program& header_ = parts_.header;
  SegmentWriter writer_;
  std::unordered_map<uint32_t, uint32_t> labels_;
  std::vector<Pauli> strings_;
  std::unordered_map<uint64_t, uint32_t> numbered_;
};

}  // namespace

Compiled compile(std::span<const uint32_t> words, std::span<const double> numbers,
                 const Shape& shape) {
  return Compiler(words, numbers, shape).compile();
}

}  // namespace qsim::batch

#include "batch/segment_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace qsim::batch {
namespace {

constexpr size_t kMaxWaiting = 48;
constexpr uint32_t kMaxChainFactors = 32;
constexpr size_t kMaxSegmentFactors = 8192;
/// An entry this small is rounding error: a few units in the last place of 1.
constexpr double kNegligible = 2e-15;

void store(const Matrix2<double>& matrix, double* to) {
  std::memcpy(to, &matrix, sizeof matrix);
}

}  // namespace

SegmentWriter::SegmentWriter(Parts& parts, const Shape& shape) : parts_(parts), shape_(shape) {
  for (uint32_t qubit = 0; qubit < kMaxQubits; qubit++) frame_[qubit] = {1u << qubit, 1u << qubit};
}

void SegmentWriter::reserve(size_t gates) {
  const size_t inSegment = std::min(gates, kMaxSegmentFactors);
  factors_.reserve(inSegment);
  drafts_.reserve(inSegment);
  waiting_.reserve(kMaxWaiting + 1);
  parts_.factors.reserve(gates);
  parts_.operations.reserve(gates);
}

void SegmentWriter::controlledNot(uint32_t control, uint32_t target) {
  frame_[control].flips ^= frame_[target].flips;
  frame_[target].signs ^= frame_[control].signs;
}

Pauli SegmentWriter::onAddresses(Pauli string) const {
  Pauli own{0, 0};
  for (; string.flips; string.flips &= string.flips - 1) {
    own.flips ^= frame_[std::countr_zero(string.flips)].flips;
  }
  for (; string.signs; string.signs &= string.signs - 1) {
    own.signs ^= frame_[std::countr_zero(string.signs)].signs;
  }
  return own;
}

void SegmentWriter::addMatrix(Pauli wire, const Matrix2<double>& matrix, Controls controls) {
  if (formOf(matrix) <= Form::kDiagonal) wire.flips = 0;
  Draft& draft = open(wire, controls);
  std::vector<double>& numbers = parts_.numbers;
  Factor* last = draft.factors > 0 ? &factors_[draft.lastFactor].factor : nullptr;
  if (last && last->kind == FactorKind::kFixed) {
    store(product(matrix, matrixAt(&numbers[last->source], 1)), &numbers[last->source]);
    // The earlier matrix commutes with all that came since, so it may count as late as this one.
    last->time = time();
    factors_.push_back({});
  } else {
    append(draft, {FactorKind::kFixed, 0, static_cast<uint32_t>(numbers.size()), 0});
    numbers.resize(numbers.size() + 8);
    store(matrix, &numbers[numbers.size() - 8]);
  }
  release();
}

void SegmentWriter::addRotation(Pauli string, FactorKind axis, const Angle& angle,
                                Controls controls) {
  if (angle.operand == kNone) {
    return addMatrix(string, rotation(axis, std::cos(angle.offset), std::sin(angle.offset)),
                     controls);
  }
  append(open(string, controls), {axis, 0, 0, 0}, angle);
  release();
}

void SegmentWriter::addChoice(Pauli wire, Factor factor) {
  append(open(wire, {}), factor);
  release();
}

void SegmentWriter::addDense(std::span<const uint32_t> targets, Factor factor, Controls controls) {
  Draft draft;
  addWires(draft, controls, targets);
  append(draft, factor);
  drafts_.push_back(draft);
}

Draft& SegmentWriter::open(Pauli wire, Controls controls) {
  isLastAlone_ = controls.qubits != 0 || (wire.flips != 0 && !parity(wire.flips & wire.signs));
  // A global phase joins any draft.
  const auto isSameWire = [&](const Draft& other) {
    const bool isPhase = wire.flips == 0 && wire.signs == 0;
    const bool flipsAlike = other.flips == wire.flips || other.flips == 0 || wire.flips == 0;
    return isPhase || (other.signs == wire.signs && flipsAlike);
  };
  auto own = isLastAlone_ ? waiting_.end() : std::ranges::find_if(waiting_, isSameWire);
  if (own != waiting_.end() && own->factors == kMaxChainFactors) {
    end(*own);
    waiting_.erase(own);
    own = waiting_.end();
  }
  Draft draft{.signs = wire.signs};
  if (own != waiting_.end()) {
    draft = *own;
    waiting_.erase(own);
  }
  draft.flips |= wire.flips;
  endCrossing(wire);
  if (controls.qubits) addWires(draft, controls, {});
  return waiting_.emplace_back(draft);
}

void SegmentWriter::release() {
  if (!isLastAlone_ && waiting_.size() <= kMaxWaiting) return;
  const auto ended = isLastAlone_ ? waiting_.end() - 1 : waiting_.begin();
  end(*ended);
  waiting_.erase(ended);
}

void SegmentWriter::append(Draft& draft, Factor factor, const Angle& angle) {
  factor.time = time();
  (draft.factors++ == 0 ? draft.firstFactor : factors_[draft.lastFactor].next) = time();
  draft.lastFactor = time();
  draft.angles += factor.kind < FactorKind::kFixed;
  factors_.push_back({factor, angle, kNone});
}

void SegmentWriter::addWires(Draft& draft, Controls controls, std::span<const uint32_t> targets) {
  draft.firstWire = wires_.size();
  draft.controls = std::popcount(controls.qubits);
  draft.targets = targets.size();
  for (uint32_t rest = controls.qubits; rest; rest &= rest - 1) {
    const int qubit = std::countr_zero(rest);
    wires_.push_back({{frame_[qubit].signs, 0}, 0, controls.ones >> qubit & 1});
  }
  for (uint32_t qubit : targets)
    wires_.push_back({{frame_[qubit].signs, 0}, frame_[qubit].flips, 0});
  for (size_t at = draft.firstWire; at < wires_.size(); at++) {
    endCrossing({wires_[at].flips, wires_[at].signs.inner});
  }
}

void SegmentWriter::endCrossing(Pauli wire) {
  std::erase_if(waiting_, [&](const Draft& other) {
    const bool crosses = parity(other.flips & wire.signs) || parity(other.signs & wire.flips);
    if (crosses) end(other);
    return crosses;
  });
}

void SegmentWriter::end(Draft draft) {
  const Factor& first = factors_[draft.firstFactor].factor;
  if (draft.factors == 1 && first.kind == FactorKind::kFixed) {
    double* entries = &parts_.numbers[first.source];
    for (int at = 0; at < 8; at++) {
      if (std::fabs(entries[at]) < kNegligible) entries[at] = 0;
    }
    const Form form = formOf(matrixAt(entries, 1));
    const bool isOne = std::fabs(entries[0] - 1) + std::fabs(entries[6] - 1) < kNegligible;
    if (form <= Form::kDiagonal && isOne && entries[1] == 0 && entries[7] == 0) return;
    if (form <= Form::kDiagonal) draft.flips = 0;
  }
  drafts_.push_back(draft);
}

void SegmentWriter::close() {
  if (factors_.empty()) return;
  for (const Draft& draft : waiting_) end(draft);
  waiting_.clear();
  parts_.code.push_back({Code::kRun, 0, static_cast<uint32_t>(parts_.segments.size()), 0, 0});
  writePasses(true);
}

void SegmentWriter::closeIfLong() {
  if (factors_.size() >= kMaxSegmentFactors) close();
}

void SegmentWriter::addStrings(std::span<const Pauli> strings) {
  for (const Pauli& string : strings) {
    drafts_.push_back({string.flips, string.signs, static_cast<uint32_t>(drafts_.size())});
  }
  // Masks that are close as numbers tend to share a tile.
  std::ranges::stable_sort(drafts_, {}, &Draft::flips);
  writePasses(false);
}

void SegmentWriter::writePasses(bool areGates) {
  const Program& header = parts_.header;
  const std::vector<PassDraft> passes = splitIntoPasses(
      drafts_, wires_, {header.bits, header.tileBits, shape_.lowBits, shape_.searches, areGates});
  const auto sizeOf = [](const auto& items) { return static_cast<uint32_t>(items.size()); };
  parts_.segments.push_back({sizeOf(parts_.passes), sizeOf(passes)});
  for (const auto& [operations, columns] : passes) {
    Pass pass{sizeOf(parts_.operations), sizeOf(operations), sizeOf(parts_.angles),   0,
              areGates ? kNone : 0,      !areGates,          (1u << header.bits) - 1, {}};
    for (uint32_t column : columns) pass.outer ^= 1u << highestBit(column);
    if (header.isTiled()) pass.place = parts_.tabulate(columns);
    const auto inTile = [&](uint32_t flips, uint32_t signs) {
      if (!header.isTiled()) return Wire{{signs, 0}, flips, 0};
      Wire wire{{0, signs}, 0, 0};
      for (size_t at = 0; at < columns.size(); at++) {
        wire.flips |= (flips >> highestBit(columns[at]) & 1) << at;
        wire.signs.inner |= parity(signs & columns[at]) << at;
      }
      return wire;
    };
    for (uint32_t index : operations) {
      const Draft& draft = drafts_[index];
      const Wire own = inTile(draft.flips, draft.signs);
      parts_.operations.push_back(
          {own.flips, own.signs, areGates ? sizeOf(parts_.factors) : draft.firstFactor,
           draft.factors, sizeOf(parts_.wires), draft.controls, draft.targets});
      for (const Wire& wire :
           std::span(wires_).subspan(draft.firstWire, draft.controls + draft.targets)) {
        parts_.wires.push_back(inTile(wire.flips, wire.signs.inner));
        parts_.wires.back().value = wire.value;
      }
      for (uint32_t at = areGates ? draft.firstFactor : kNone; at != kNone;
           at = factors_[at].next) {
        Factor& factor = parts_.factors.emplace_back(factors_[at].factor);
        pass.from = std::min(pass.from, factor.time);
        pass.to = std::max(pass.to, factor.time + 1);
        if (factor.kind >= FactorKind::kFixed) continue;
        factor.source = pass.angles++;
        parts_.angles.push_back(factors_[at].angle);
      }
    }
    parts_.passes.push_back(pass);
  }
  drafts_.clear();
  factors_.clear();
  wires_.clear();
}

}  // namespace qsim::batch

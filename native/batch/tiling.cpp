#include "batch/tiling.hpp"

#include <algorithm>
#include <numeric>

namespace qsim::batch {

void Span::add(uint32_t mask) {
  const uint32_t rest = reduce(mask);
  if (rest == 0) return;
  for (uint32_t at = 0; at < size_; at++) {
    if (basis_[at] >> highestBit(rest) & 1) basis_[at] ^= rest;
  }
  basis_[size_++] = rest;
}

bool Span::isOrthogonalTo(uint32_t mask) const {
  return std::ranges::none_of(basis(), [&](uint32_t own) { return parity(own & mask); });
}

namespace {

/// How far a pass looks for operations, and how many ways of growing its tile a search compares.
constexpr size_t kLookahead = 512;
constexpr size_t kMaxCandidates = 24;

class Tiler {
 public:
  Tiler(std::span<const Draft> drafts, std::span<const Wire> wires, const TilingRules& rules)
      : drafts_(drafts), wires_(wires), rules_(rules), left_(drafts.size()) {
    std::iota(left_.rbegin(), left_.rend(), 0);
  }

  std::vector<PassDraft> split() {
    std::vector<PassDraft> passes;
    while (!left_.empty()) passes.push_back(nextPass());
    return passes;
  }

 private:
  struct Choice {
    Span tile;
    std::vector<uint32_t> taken;
    /// The operations that only the tile keeps from being taken.
    std::vector<uint32_t> waiting;
  };

  PassDraft nextPass() {
    Span tile;
    const uint32_t fixed = rules_.bits > rules_.tileBits ? rules_.lowBits : rules_.bits;
    for (uint32_t bit = 0; bit < fixed; bit++) tile.add(1 << bit);
    Choice choice = take(tile, true);
    if (rules_.searches && rules_.keepsOrder && fixed < rules_.tileBits) {
      Choice found = search(tile);
      if (found.taken.size() > choice.taken.size()) choice = std::move(found);
    }
    for (uint32_t bit = 0; choice.tile.size() < rules_.tileBits; bit++) choice.tile.add(1 << bit);
    const auto from = std::find(left_.rbegin(), left_.rend(), choice.taken.back()).base() - 1;
    const auto isTaken = [&](uint32_t at) { return std::ranges::binary_search(choice.taken, at); };
    left_.erase(std::remove_if(from, left_.end(), isTaken), left_.end());
    std::vector<uint32_t> columns(choice.tile.basis().begin(), choice.tile.basis().end());
    std::ranges::sort(columns);
    return {std::move(choice.taken), std::move(columns)};
  }

  /// Grows the tile by whichever waiting operation lets the most others run.
  Choice search(const Span& start) const {
    Choice best = take(start, false);
    for (bool hasGrown = true; hasGrown;) {
      const Choice current = best;
      hasGrown = false;
      for (uint32_t candidate : current.waiting) {
        Span tile = current.tile;
        if (!grow(tile, drafts_[candidate])) continue;
        Choice next = take(tile, false);
        if (next.taken.size() <= best.taken.size()) continue;
        best = std::move(next);
        hasGrown = true;
      }
    }
    return best;
  }

  /// Takes, in order, each operation that fits the tile and commutes with all that was left.
  Choice take(const Span& tile, bool mayGrow) const {
    Choice choice{tile, {}, {}};
    choice.taken.reserve(kMaxPassOperations);
    Span leftFlips, leftSigns;
    uint32_t angles = 0;
    for (size_t seen = 0; seen < std::min(left_.size(), kLookahead); seen++) {
      const uint32_t index = left_[left_.size() - 1 - seen];
      const Draft& draft = drafts_[index];
      if (choice.taken.size() == kMaxPassOperations || angles + draft.angles > kMaxPassAngles)
        break;
      bool isFree = true;
      forEachPair(draft, [&](uint32_t flips, uint32_t signs) {
        isFree = isFree && leftSigns.isOrthogonalTo(flips) && leftFlips.isOrthogonalTo(signs);
      });
      if (isFree && (fits(choice.tile, draft) || (mayGrow && grow(choice.tile, draft)))) {
        choice.taken.push_back(index);
        angles += draft.angles;
        continue;
      }
      if (isFree && choice.waiting.size() < kMaxCandidates) choice.waiting.push_back(index);
      if (!rules_.keepsOrder) continue;
      forEachPair(draft, [&](uint32_t flips, uint32_t signs) {
        leftFlips.add(flips);
        leftSigns.add(signs);
      });
      if (leftFlips.size() == rules_.bits && leftSigns.size() == rules_.bits) break;
    }
    return choice;
  }

  template <class Visit>
  void forEachPair(const Draft& draft, Visit visit) const {
    visit(draft.flips, draft.signs);
    for (const Wire& wire : wires_.subspan(draft.firstWire, draft.controls + draft.targets)) {
      visit(wire.flips, wire.signs.inner);
    }
  }

  bool fits(const Span& tile, const Draft& draft) const {
    bool fits = true;
    if (tile.size() == rules_.bits) return true;
    forEachPair(draft, [&](uint32_t flips, uint32_t) { fits = fits && tile.reduce(flips) == 0; });
    return fits;
  }

  bool grow(Span& tile, const Draft& draft) const {
    Span larger = tile;
    forEachPair(draft, [&](uint32_t flips, uint32_t) { larger.add(flips); });
    if (larger.size() > rules_.tileBits) return false;
    tile = larger;
    return true;
  }

  const std::span<const Draft> drafts_;
  const std::span<const Wire> wires_;
  const TilingRules rules_;
  /// The first is last.
  std::vector<uint32_t> left_;
};

}  // namespace

std::vector<PassDraft> splitIntoPasses(std::span<const Draft> drafts, std::span<const Wire> wires,
                                       const TilingRules& rules) {
  return Tiler(drafts, wires, rules).split();
}

}  // namespace qsim::batch

#pragma once

#include <functional>

#include "backend/observer.hpp"
#include "cpu/thread_pool.hpp"
#include "failure.hpp"
#include "kernels/cpu/compiled_pass.hpp"
#include "kernels/cpu/region_kernels.hpp"
#include "kernels/sums.hpp"

namespace qsim {

/// Work is split into pieces that depend on the state alone, and their sums are added in order, so
/// no result depends on the threads.
template <class Real>
class CpuObserver final : public Observer {
 public:
  using Amplitude = Complex<Real>;
  using Locate = std::function<Amplitude*(uint32_t shard)>;

  CpuObserver(Locate amplitudes, int localBits, const cpu::InstructionSet& set, ThreadPool& pool)
      : amplitudes_(std::move(amplitudes)), localBits_(localBits), set_(set), pool_(pool) {}

  std::vector<double> weigh(const Region& region, Address chosen, const Shards& shards) override {
    constexpr int kMaxPartBits = 22;
    Pieces pieces = split(region.free, kPieceBits);
    while (countBits(pieces.outer | chosen) > std::max(countBits(chosen), kMaxPartBits)) {
      pieces = Pieces(region.free, countBits(pieces.inner) + 1);
    }
    const Address kept = pieces.outer | chosen;
    std::vector<double> sums;
    std::vector<double> parts;
    for (uint32_t shard : shards) {
      parts.assign(Region{kept}.size(), 0);
      pool_.forEach(pieces.count, [&](uint64_t piece, int) {
        const Address start = pieces.start(piece);
        cpu::weighRegion(amplitudes_(shard) + (region.fixed | start), pieces.inner, kept,
                         &parts[gatherBits(start, kept)]);
      });
      appendOutcomes(sums, parts.data(), kept, chosen);
    }
    return sums;
  }

  std::vector<Clock> findClocks(const std::vector<ShardSearch>& searches) override {
    std::vector<std::vector<Clock>> found(pool_.size());
    for (const auto& part : searches) {
      const Pieces pieces(part.search.free, kPieceBits);
      pool_.forEach(pieces.count, [&](uint64_t piece, int thread) {
        cpu::findClocks(amplitudes_(part.shard), pieces.start(piece), pieces.inner, part.search,
                        found[thread]);
        checkClockCount(found[thread].size(), part.search.horizon);
      });
    }
    for (size_t i = 1; i < found.size(); i++) {
      found[0].insert(found[0].end(), found[i].begin(), found[i].end());
    }
    return std::move(found[0]);
  }

  std::vector<double> runPaulis(const PauliPass& pass, const std::vector<PauliTerm>& terms,
                                const Shards& shards) override {
    const cpu::PauliKernel kernel = sizeof(Real) == 4 ? set_.paulisSingle : set_.paulisDouble;
    const Pieces pieces = split(pass.outer, kPieceBits - pass.tileBits);
    std::vector<double> sums;
    std::vector<double> parts;
    for (uint32_t shard : shards) {
      parts.assign(pieces.count * terms.size(), 0);
      pool_.forEach(pieces.count, [&](uint64_t piece, int) {
        cpu::VectorBlock buffer[2 * kPauliTileBytes / sizeof(cpu::VectorBlock)];
        const Address start = pieces.start(piece);
        forEachSubset(pieces.inner, [&](Address tile) {
          pool_.stop().throwIfRaised();
          kernel(pass, {amplitudes_(shard), Address{shard} << localBits_, start | tile,
                        start | nextSubset(tile, pieces.inner), terms.data(), terms.size(), buffer,
                        &parts[piece * terms.size()]});
        });
      });
      if (pass.destination == 0) appendColumnSums(sums, parts, terms.size());
    }
    return sums;
  }

  std::vector<Complex<double>> overlap(const Observer& other, Address free,
                                       const Shards& shards) override {
    const auto* ket = dynamic_cast<const CpuObserver*>(&other);
    require(ket != nullptr, "two states on one back end");
    const Pieces pieces = split(free, kPieceBits);
    std::vector<Complex<double>> sums;
    for (uint32_t shard : shards) {
      std::vector<Complex<double>> parts(pieces.count);
      pool_.forEach(pieces.count, [&](uint64_t piece, int) {
        const Address start = pieces.start(piece);
        parts[piece] = cpu::overlapRegions(amplitudes_(shard) + start,
                                           ket->amplitudes_(shard) + start, pieces.inner);
      });
      sums.push_back(sumOf(parts));
    }
    return sums;
  }

  std::vector<Complex<double>> traceOut(const PartialTrace& trace, const Shards& shards) override {
    const uint32_t blocks = trace.blocks();
    const Spreader startOf(trace.pieces);
    std::vector<Complex<double>> sum(size_t{trace.size()} * trace.size());
    std::vector<Complex<double>> parts(trace.parts());
    for (uint32_t shard : shards) {
      pool_.forEach(Region{trace.pieces}.size() * blocks * blocks, [&](uint64_t item, int) {
        const uint64_t piece = item / blocks / blocks;
        const uint32_t row = item / blocks % blocks;
        if (item % blocks > row) return;
        traceBlock(trace, amplitudes_(shard) + startOf(piece), row, item % blocks,
                   &parts[piece * sum.size()]);
      });
      addMatrices(sum, parts);
    }
    return sum;
  }

 private:
  static constexpr int kPieceBits = 16;

  /// Sets one block of a piece's matrix.
  void traceBlock(const PartialTrace& trace, const Amplitude* first, uint32_t blockRow,
                  uint32_t blockColumn, Complex<double>* matrix) const {
    constexpr uint32_t kAtOnce = 16;
    const uint32_t side = trace.blockSize();
    const uint32_t filled = std::min(side, trace.size());
    const Spreader offsetOf(trace.kept);
    Address offsets[2][kLargeTraceBlock];
    for (uint32_t at = 0; at < filled; at++) {
      offsets[0][at] = offsetOf(blockRow * side + at);
      offsets[1][at] = offsetOf(blockColumn * side + at);
    }
    alignas(cpu::VectorBlock) double vectors[2][kAtOnce * 2 * kLargeTraceBlock] = {};
    alignas(cpu::VectorBlock) double sums[2 * kLargeTraceBlock * kLargeTraceBlock] = {};
    const uint32_t sides = blockRow == blockColumn ? 1 : 2;
    const uint32_t count =
        static_cast<uint32_t>(std::min<uint64_t>(Region{trace.summed}.size(), kAtOnce));
    Address start = 0;
    do {
      pool_.stop().throwIfRaised();
      for (uint32_t vector = 0; vector < count; vector++, start = nextSubset(start, trace.summed)) {
        for (uint32_t which = 0; which < sides; which++) {
          double* to = &vectors[which][2 * side * vector];
          for (uint32_t at = 0; at < filled; at++) {
            const Amplitude value = first[start | offsets[which][at]];
            to[at] = value.re;
            to[side + at] = value.im;
          }
        }
      }
      set_.addOuterProducts(vectors[0], vectors[sides - 1], count, side, sums);
    } while (start != 0);
    for (uint32_t row = 0; row < filled; row++) {
      Complex<double>* to =
          &matrix[size_t{blockRow * side + row} * trace.size() + blockColumn * side];
      for (uint32_t at = 0; at < filled; at++)
        to[at] = {sums[2 * side * row + at], sums[2 * side * row + side + at]};
    }
  }

  /// Into pieces of 2^`pieceBits`, or larger ones if there would be too many.
  static Pieces split(Address mask, int pieceBits) {
    constexpr int kMaxPiecesBits = 10;
    return {mask, std::max(pieceBits, countBits(mask) - kMaxPiecesBits)};
  }

  const Locate amplitudes_;
  const int localBits_;
  const cpu::InstructionSet& set_;
  ThreadPool& pool_;
};

}  // namespace qsim

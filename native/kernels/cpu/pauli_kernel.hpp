// Runs one tile of a Pauli pass on the CPU's vector unit.
//
// The terms of a group differ only in their signs. So their products, or their weights, are worked
// out once for each cell, and a term then costs one multiply-add a cell.
#pragma once

#include "kernels/cpu/cells.hpp"

namespace qsim::cpu {
namespace {

template <class Real, class Vector>
struct Paulis : Cells<Real, Vector> {
  using Base = Cells<Real, Vector>;
  using Base::kEachLane;
  using Base::kLaneBits;
  using Base::kLanes;
  using typename Base::Amplitude;
  using typename Base::Cell;
  using typename Base::LaneMask;

  static constexpr uint32_t kMaxCells = kPauliTileBytes / sizeof(Cell);

  static QSIM_INLINE Real signOf(uint64_t bits) {
    static constexpr Real kSigns[2] = {1, -1};
    return kSigns[parity(bits)];
  }

  template <int... kLane>
  static QSIM_INLINE Vector laneSigns(uint32_t signs, std::integer_sequence<int, kLane...>) {
    return Vector{signOf(signs & kLane)...};
  }

  template <int... kLane>
  static QSIM_INLINE Vector flipLanes(Vector vector, uint32_t flips,
                                      std::integer_sequence<int, kLane...>) {
#ifdef __clang__
    return Vector{vector[kLane ^ flips]...};
#else
    return __builtin_shuffle(vector,
                             LaneMask{kLane...} ^ static_cast<typename Base::Integer>(flips));
#endif
  }

  static QSIM_INLINE Cell partnerOf(const Cell* cells, uint32_t cell, uint32_t flips) {
    const Cell& partner = cells[cell ^ flips >> kLaneBits];
    if (flips % kLanes == 0) return {partner.re, partner.im};
    return {flipLanes(partner.re, flips % kLanes, kEachLane),
            flipLanes(partner.im, flips % kLanes, kEachLane)};
  }

  /// Visits each cell of a tile with its address.
  template <class Visit>
  static QSIM_INLINE void forEachCell(const PauliPass& pass, Address tile, Visit visit) {
    Address steps[kMaxPauliTileBits + 1] = {};
    for (int bit = kLaneBits; bit < pass.tileBits; bit++) {
      steps[bit - kLaneBits] = pass.basis[bit] ^ (bit > kLaneBits ? steps[bit - kLaneBits - 1] : 0);
    }
    for (uint32_t cell = 0; cell < 1u << (pass.tileBits - kLaneBits); cell++) {
      visit(cell, tile);
      tile ^= steps[__builtin_ctz(cell + 1)];
    }
  }

  /// A pair of addresses gives the same product twice, so only cells without the top flip are
  /// taken.
  static QSIM_INLINE void measure(const Cell* cells, uint32_t count, const PauliTerm* term,
                                  const PauliTerm* end, Address outer, double* sums) {
    const uint32_t cellFlips = term->flips >> kLaneBits;
    const uint32_t top = cellFlips ? 1u << (31 - __builtin_clz(cellFlips)) : count;
    const uint32_t taken = cellFlips ? count / 2 : count;
    Vector products[kMaxCells];
    const PauliTerm shared = *term;
    for (uint32_t i = 0; i < taken; i++) {
      const uint32_t cell = i + (i & -top);
      products[i] =
          pauliProduct(cells[cell], partnerOf(cells, cell, shared.flips), shared.imaginary);
    }
    for (; term != end; term++) {
      const uint32_t cellSigns = term->signs >> kLaneBits;
      const uint32_t signs = (cellSigns & (top - 1)) | (cellSigns >> 1 & -top);
      Vector parts[8] = {};
      for (uint32_t i = 0; i < taken; i += 8) {
        const Real sign = signOf(i & signs);
        QSIM_UNROLL
        for (int k = 0; k < 8; k++) parts[k] += sign * products[i + k];
      }
      Vector total{};
      QSIM_UNROLL
      for (int k = 0; k < 8; k++) total += signOf(k & signs) * parts[k];
      total *= laneSigns(term->signs, kEachLane);
      double sum = 0;
      for (int lane = 0; lane < kLanes; lane++) sum += total[lane];
      *sums++ += sum * signOf(outer & term->outerSigns) * (cellFlips ? 2 : 1);
    }
  }

  static QSIM_INLINE void apply(const Cell* cells, uint32_t count, const PauliTerm* term,
                                const PauliTerm* end, Address outer, Cell* images) {
    const PauliTerm shared = *term;
    Vector weights[kMaxCells];
    for (uint32_t cell = 0; cell < count; cell++) weights[cell] = Vector{};
    for (; term != end; term++) {
      const uint32_t signs = term->signs >> kLaneBits;
      const Vector weight = laneSigns(term->signs, kEachLane) *
                            static_cast<Real>(term->weight * signOf(outer & term->outerSigns));
      Vector signedWeights[8];
      QSIM_UNROLL
      for (int k = 0; k < 8; k++) signedWeights[k] = signOf(k & signs) * weight;
      for (uint32_t cell = 0; cell < count; cell += 8) {
        const Real sign = signOf(cell & signs);
        QSIM_UNROLL
        for (int k = 0; k < 8; k++) weights[cell + k] += sign * signedWeights[k];
      }
    }
    for (uint32_t cell = 0; cell < count; cell++) {
      addPauliImage(images[cell], partnerOf(cells, cell, shared.flips), weights[cell],
                    shared.imaginary);
    }
  }

  static void runTile(const PauliPass& pass, const PauliJob& job) {
    Amplitude* shard = static_cast<Amplitude*>(job.shard);
    const uint32_t count = 1u << (pass.tileBits - kLaneBits);
    Cell* cells = static_cast<Cell*>(job.buffer);
    Cell* images = cells + count;
    const typename Base::MergeLanes present{Base::lanesWithout(pass.absent, kEachLane)};
    const auto load = [&](Address address) {
      return address & pass.absent ? Cell{}
                                   : present(Base::split(shard + address, kEachLane), Cell{});
    };
    forEachCell(pass, job.tile, [&](uint32_t cell, Address address) {
      cells[cell] = load(address);
      if (pass.destination) images[cell] = load(address | pass.destination);
      const char* next = reinterpret_cast<char*>(shard + (address ^ job.tile ^ job.nextTile));
      for (size_t byte = 0; byte < sizeof(Cell); byte += kCacheLineBytes) {
        __builtin_prefetch(next + byte, 0, 2);
      }
    });

    const Address outer = job.globalBits | job.tile;
    const PauliTerm* const last = job.terms + job.termCount;
    for (const PauliTerm *group = job.terms, *end = group; group != last; group = end) {
      while (end != last && end->sharesProducts(*group)) end++;
      if (pass.destination) {
        apply(cells, count, group, end, outer, images);
      } else {
        measure(cells, count, group, end, outer, job.sums + (group - job.terms));
      }
    }
    if (pass.destination == 0) return;
    forEachCell(pass, job.tile, [&](uint32_t cell, Address address) {
      Base::join(shard + (address | pass.destination), images[cell], kEachLane);
    });
  }
};

}  // namespace
}  // namespace qsim::cpu

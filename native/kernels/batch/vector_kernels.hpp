// A batch's loops over a tile, for one core. The lowest bits of an address choose a lane of a cell.
// This file is built once for each instruction set.
#pragma once

#include <cstring>

#include "kernels/batch/binding.hpp"
#include "kernels/batch/vector_sines.hpp"
#include "kernels/cpu/cells.hpp"

namespace qsim::batch {
namespace {

template <class RealType, class Vector>
class VectorKernels {
  using Cells = cpu::Cells<RealType, Vector>;
  using Cell = typename Cells::Cell;
  using LaneMask = typename Cells::LaneMask;
  static constexpr uint32_t kLanes = Cells::kLanes;
  static constexpr uint32_t kLaneBits = Cells::kLaneBits;

 public:
  using Real = RealType;
  using Amplitude = Complex<Real>;

  struct Halves {
    double even, odd;
  };

  static constexpr bool kPairsOperations = false;

  explicit VectorKernels(const cpu::BatchJob& job) : job_(job) {}

  static Amplitude get(const Amplitude* state, uint32_t x) {
    const Real* re = reinterpret_cast<const Real*>(state + (x & -kLanes)) + x % kLanes;
    return {re[0], re[kLanes]};
  }

  static void set(Amplitude* state, uint32_t x, Amplitude value) {
    Real* re = reinterpret_cast<Real*>(state + (x & -kLanes)) + x % kLanes;
    re[0] = value.re;
    re[kLanes] = value.im;
  }

  static bool isLeader() { return true; }
  static uint32_t size() { return 1; }
  static void sync() {}
  static uint32_t increment(uint32_t& counter) { return counter++; }
  static uint32_t earliest(double, uint32_t index, double*) { return index; }
  static void clearSums(double* sums, uint32_t count) { std::memset(sums, 0, 8 * count); }
  static void addTo(double* sums, uint32_t at, double value) { sums[at] += value; }
  static double total(const double* sums, uint32_t at) { return sums[at]; }
  void poll() const { job_.host->poll(); }
  Row* reserve(uint64_t bytes) const { return job_.host->reserve(bytes); }

  template <class Body>
  static QSIM_INLINE void forEach(uint32_t count, Body body) {
    for (uint32_t at = 0; at < count; at++) body(at);
  }

  template <class AngleAt>
  static void sinesAndCosines(uint32_t count, AngleAt angleAt, double* sines, double* cosines) {
    for (uint32_t at = 0; at < count; at++) sines[at] = angleAt(at);
    replaceBySines(sines, cosines, count);
  }

  static void clear(Amplitude* state, uint32_t bits) {
    std::memset(static_cast<void*>(state), 0, sizeof(Amplitude) << bits);
  }

  /// Whether any amplitude is not 0.
  static bool load(Amplitude* tile, Amplitude* state, uint32_t first, LinearMap place,
                   const uint32_t* words, uint32_t bits) {
    LaneMask hasAny{};
    for (uint32_t x = 0; x < 1u << bits; x += kLanes) {
      const Cell cell = *cells(tile + x) = *cells(state + (first ^ place(words, x)));
      hasAny |= (cell.re != 0) | (cell.im != 0);
    }
    return sumOf(hasAny) != 0;
  }

  static void store(Amplitude* tile, Amplitude* state, uint32_t first, LinearMap place,
                    const uint32_t* words, uint32_t bits) {
    for (uint32_t x = 0; x < 1u << bits; x += kLanes) {
      *cells(state + (first ^ place(words, x))) = *cells(tile + x);
    }
  }

  static QSIM_INLINE void apply(Amplitude* tile, uint32_t bits, const Bound<Real>& bound,
                                const Wires& controls) {
    // clang-format off
    switch (bound.form) {
      case Form::kDiagonal: return applyAs<Form::kDiagonal>(tile, bits, bound, controls);
      case Form::kReal: return applyAs<Form::kReal>(tile, bits, bound, controls);
      case Form::kRealAndImaginary:
        return applyAs<Form::kRealAndImaginary>(tile, bits, bound, controls);
      default: return applyAs<Form::kGeneral>(tile, bits, bound, controls);
    }
    // clang-format on
  }

  static void applyDense(Amplitude* tile, Amplitude* spare, uint32_t bits, const Dense& dense) {
    if (dense.targets.count == 2) {
      multiply<2>(cells(spare), cells(tile), bits, dense);
    } else if (dense.targets.count == 3) {
      multiply<3>(cells(spare), cells(tile), bits, dense);
    } else if (dense.targets.count == 4) {
      multiply<4>(cells(spare), cells(tile), bits, dense);
    } else {
      forEach(1 << bits,
              [&](uint32_t x) { set(spare, x, denseRow<VectorKernels>(tile, x, dense)); });
    }
    std::memcpy(static_cast<void*>(tile), spare, sizeof(Amplitude) << bits);
  }

  /// The sum of conj(v) P v, without its signs, for each parity.
  static Halves sumPauli(Amplitude* tile, uint32_t bits, uint32_t flips, Parity signs) {
    const Flip flip(flips);
    const bool isImaginary = parity(flips & signs.mask);
    // Partners in different cells add the same.
    const uint32_t count = 1u << (bits - kLaneBits - (flip.cells != 0));
    const uint32_t above = flip.cells ? ~0u << highestBit(flip.cells) : 0;
    const LaneMask odd[2] = {oddLanes(signs, 0), oddLanes(signs, 1)};
    Halves sums{0, 0};
    // A run is short enough for its sum to keep the precision of its terms.
    for (uint32_t run = 0; run < count; run += 512) {
      Vector even{}, others{};
      for (uint32_t k = run; k < count && k < run + 512; k++) {
        const uint32_t at = k + (k & above);
        const Cell a = cells(tile)[at];
        const Cell b =
            flip.lanes ? flip(cells(tile)[at ^ flip.cells]) : cells(tile)[at ^ flip.cells];
        const Vector term = isImaginary ? a.re * b.im - a.im * b.re : a.re * b.re + a.im * b.im;
        const LaneMask isOdd = odd[cellParity(signs, at)];
        even += only(~isOdd, term);
        others += only(isOdd, term);
      }
      sums.even += sumOf(even) * (flip.cells ? 2 : 1);
      sums.odd += sumOf(others) * (flip.cells ? 2 : 1);
    }
    return sums;
  }

  static void addPauli(Amplitude* to, Amplitude* from, uint32_t bits, uint32_t flips, Parity signs,
                       Real weight) {
    const Flip flip(flips);
    const bool isImaginary = parity(flips & signs.mask);
    const Vector factors[2] = {weight * laneSigns(signs), -weight * laneSigns(signs)};
    for (uint32_t at = 0; at < 1u << (bits - kLaneBits); at++) {
      const Cell b = flip.lanes ? flip(cells(from)[at ^ flip.cells]) : cells(from)[at ^ flip.cells];
      const Vector factor = factors[cellParity(signs, at)];
      cells(to)[at].re += factor * (isImaginary ? b.im : b.re);
      cells(to)[at].im += factor * (isImaginary ? -b.re : b.im);
    }
  }

  /// Where the controls hold.
  static CrossSums cross(Amplitude* bra, Amplitude* ket, uint32_t bits, uint32_t flips,
                         Parity signs, const Wires& controls) {
    const Flip flip(flips);
    const bool crosses = parity(flips & signs.mask);
    const Vector lanes = laneSigns(signs);
    const Vector sign[2] = {lanes, -lanes};
    const Vector signOfX[2] = {crosses ? lanes * lanes : lanes, crosses ? lanes * lanes : -lanes};
    const Condition condition(controls);
    Vector i{}, x{}, y{}, z{};
    for (uint32_t at = 0; at < 1u << (bits - kLaneBits); at++) {
      Cell a = cells(bra)[at];
      if (controls.count > 0) a = {only(condition(at), a.re), only(condition(at), a.im)};
      const Cell b = cells(ket)[at];
      const Cell c = flip.lanes ? flip(cells(ket)[at ^ flip.cells]) : cells(ket)[at ^ flip.cells];
      const uint32_t isOdd = cellParity(signs, at);
      const Vector own = a.re * b.im - a.im * b.re;
      i += own;
      z += sign[isOdd] * own;
      x += signOfX[isOdd] * (a.re * c.im - a.im * c.re);
      y -= sign[isOdd] * (a.re * c.re + a.im * c.im);
    }
    return {sumOf(i), sumOf(x), sumOf(y), sumOf(z)};
  }

 private:
  static QSIM_INLINE Cell* cells(Amplitude* amplitudes) {
    return reinterpret_cast<Cell*>(amplitudes);
  }

  template <class AnyVector>
  static QSIM_INLINE double sumOf(AnyVector vector) {
    double sum = 0;
    for (uint32_t lane = 0; lane < kLanes; lane++) sum += vector[lane];
    return sum;
  }

  static QSIM_INLINE Vector only(LaneMask lanes, Vector vector) {
    return reinterpret_cast<Vector>(lanes & reinterpret_cast<LaneMask>(vector));
  }

  /// For each mask of lanes' bits, the lanes that have an odd number of them.
  struct ParityTable {
    alignas(Vector) typename Cells::Integer lanes[kLanes][kLanes] = {};

    constexpr ParityTable() {
      for (uint32_t at = 0; at < kLanes * kLanes; at++) {
        lanes[at / kLanes][at % kLanes] = -__builtin_parity(at / kLanes & at % kLanes);
      }
    }
  };
  static constexpr ParityTable kParities{};

  /// The lanes of odd parity, in a cell whose own is `isOdd`.
  static QSIM_INLINE LaneMask oddLanes(Parity signs, uint32_t isOdd) {
    const LaneMask own = *reinterpret_cast<const LaneMask*>(kParities.lanes[signs.mask % kLanes]);
    return own ^ -static_cast<typename Cells::Integer>(signs.odd ^ isOdd);
  }

  static QSIM_INLINE Vector laneSigns(Parity signs) {
    return oddLanes(signs, 0) < 0 ? Vector{} - 1 : Vector{} + 1;
  }

  static QSIM_INLINE uint32_t cellParity(Parity signs, uint32_t cell) {
    return __builtin_parity(signs.mask >> kLaneBits & cell);
  }

  /// What a mask does to the number of a cell, and within one.
  struct Flip {
    using Words = decltype(cpu::FloatVector{} < cpu::FloatVector{});
    uint32_t cells, lanes;
    Words sources;

    QSIM_INLINE explicit Flip(uint32_t flips = 0)
        : cells(flips >> kLaneBits), lanes(flips % kLanes) {
      for (uint32_t word = 0; word < sizeof(Words) / 4; word++) sources[word] = word;
      sources ^= static_cast<int32_t>(lanes * sizeof(Real) / 4);
    }

    QSIM_INLINE Vector operator()(Vector vector) const {
#ifdef __clang__
      Vector moved;
      for (uint32_t lane = 0; lane < kLanes; lane++) moved[lane] = vector[lane ^ lanes];
      return moved;
#else
      return reinterpret_cast<Vector>(
          __builtin_shuffle(reinterpret_cast<cpu::FloatVector>(vector), sources));
#endif
    }

    QSIM_INLINE Cell operator()(const Cell& cell) const {
      return {(*this)(cell.re), (*this)(cell.im)};
    }
  };

  /// The lanes of a cell in which all the controls hold.
  struct Condition {
    uint32_t count;
    uint32_t masks[kMaxQubits];
    LaneMask holds[kMaxQubits][2];

    QSIM_INLINE explicit Condition(const Wires& controls) : count(controls.count) {
      for (uint32_t at = 0; at < count; at++) {
        masks[at] = controls.list[at].signs.inner >> kLaneBits;
        holds[at][0] = oddLanes(controls.signs(at), 1 - controls.list[at].value);
        holds[at][1] = ~holds[at][0];
      }
    }

    QSIM_INLINE LaneMask operator()(uint32_t cell) const {
      LaneMask lanes = ~LaneMask{};
      for (uint32_t at = 0; at < count; at++)
        lanes &= holds[at][__builtin_parity(masks[at] & cell)];
      return lanes;
    }
  };

  /// What a cell and its partner are multiplied by.
  struct Row2 {
    Cell own, other;
  };

  template <Form kForm>
  static QSIM_INLINE Cell mix(const Row2& by, const Cell& a, const Cell& b) {
    if constexpr (kForm == Form::kReal) {
      return {a.re * by.own.re + b.re * by.other.re, a.im * by.own.re + b.im * by.other.re};
    } else if constexpr (kForm == Form::kRealAndImaginary) {
      return {a.re * by.own.re - b.im * by.other.im, a.im * by.own.re + b.re * by.other.im};
    } else {
      Cell result = times(a, by.own);
      if constexpr (kForm == Form::kGeneral) addProduct(result, b, by.other);
      return result;
    }
  }

  template <Form kForm>
  static void applyAs(Amplitude* tile, uint32_t bits, const Bound<Real>& bound,
                      const Wires& controls) {
    const Parity signs(bound.signs, controls.tile);
    const LaneMask odd = oddLanes(signs, 0);
    const auto blend = [&](const Amplitude& ifEven, const Amplitude& ifOdd) {
      return typename Cells::MergeLanes{odd}({ifOdd.re - Vector{}, ifOdd.im - Vector{}},
                                             {ifEven.re - Vector{}, ifEven.im - Vector{}});
    };
    const Amplitude* m = bound.matrix.m;
    const Row2 rows[2] = {{blend(m[0], m[3]), blend(m[1], m[2])},
                          {blend(m[3], m[0]), blend(m[2], m[1])}};
    const Flip flip(kForm == Form::kDiagonal ? 0 : bound.flips);
    const auto always = [](uint32_t, const Cell& changed, const Cell&) { return changed; };
    const uint32_t count = 1u << (bits - kLaneBits);
    if (controls.count > 0) {
      const Condition condition(controls);
      sweep<kForm, true>(cells(tile), count, rows, signs, flip,
                         [&](uint32_t at, const Cell& changed, const Cell& old) {
                           return typename Cells::MergeLanes{condition(at)}(changed, old);
                         });
    } else if (kForm != Form::kDiagonal && flip.lanes) {
      sweep<kForm, true>(cells(tile), count, rows, signs, flip, always);
    } else {
      sweep<kForm, false>(cells(tile), count, rows, signs, flip, always);
    }
  }

  template <Form kForm, bool kMovesLanes, class Merge>
  static QSIM_INLINE void sweep(Cell* __restrict tile, uint32_t count, const Row2* __restrict rows,
                                Parity signs, const Flip flip, Merge merge) {
    const auto moved = [&](const Cell& cell) { return kMovesLanes ? flip(cell) : cell; };
    if (kForm == Form::kDiagonal || flip.cells == 0) {
      for (uint32_t at = 0; at < count; at++) {
        const Cell a = tile[at];
        tile[at] = merge(at, mix<kForm>(rows[cellParity(signs, at)], a, moved(a)), a);
      }
      return;
    }
    const uint32_t above = ~0u << highestBit(flip.cells);
    const uint32_t crosses = cellParity(signs, flip.cells);
    for (uint32_t k = 0; k < count / 2; k++) {
      const uint32_t i = k + (k & above), j = i ^ flip.cells;
      const uint32_t isOdd = cellParity(signs, i);
      const Cell a = tile[i], b = tile[j];
      const Cell newA = mix<kForm>(rows[isOdd], a, moved(b));
      const Cell newB = mix<kForm>(rows[isOdd ^ crosses], b, moved(a));
      tile[i] = merge(i, newA, a);
      tile[j] = merge(j, newB, b);
    }
  }

  template <uint32_t kTargets>
  static void multiply(Cell* to, const Cell* from, uint32_t bits, const Dense& dense) {
    constexpr uint32_t kSize = 1 << kTargets;
    // By the targets' values in a cell's first lane, and by the targets that a term flips.
    Cell entries[kSize][kSize];
    Flip flips[kSize];
    for (uint32_t term = 0; term < kSize; term++) flips[term] = Flip(dense.targets.flipsOf(term));
    const uint32_t origin = dense.targets.valueAt(0);
    for (uint32_t lane = 0; lane < kLanes; lane++) {
      const uint32_t own = dense.targets.valueAt(lane);
      for (uint32_t at = 0; at < kSize * kSize; at++) {
        const uint32_t row = own ^ at / kSize;
        const Complex<double> entry = dense.at(row, row ^ at % kSize);
        entries[at / kSize][at % kSize].re[lane] = static_cast<Real>(entry.re);
        entries[at / kSize][at % kSize].im[lane] = static_cast<Real>(entry.im);
      }
    }
    // From one cell to the next, the lowest clear bit is set and those below it are cleared.
    uint32_t steps[kMaxQubits + 1];
    for (uint32_t bit = 0; bit <= bits - kLaneBits; bit++) {
      steps[bit] = dense.targets.valueAt(((2 << bit) - 1) << kLaneBits) ^ origin;
    }
    const Condition condition(dense.controls);
    for (uint32_t at = 0, row = 0; at < 1u << (bits - kLaneBits);
         row ^= steps[__builtin_ctz(++at)]) {
      Cell sums[2] = {};
      QSIM_UNROLL
      for (uint32_t term = 0; term < kSize; term++) {
        const Cell& other = from[at ^ flips[term].cells];
        addProduct(sums[term & 1], flips[term].lanes ? flips[term](other) : other,
                   entries[row][term]);
      }
      to[at] = {sums[0].re + sums[1].re, sums[0].im + sums[1].im};
      if (condition.count > 0) to[at] = typename Cells::MergeLanes{condition(at)}(to[at], from[at]);
    }
  }

  const cpu::BatchJob& job_;
};

}  // namespace
}  // namespace qsim::batch

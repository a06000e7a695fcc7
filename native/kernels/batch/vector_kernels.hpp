// A batch's loops over a tile, for one core. The lowest bits of an address choose a lane of a cell.
// This file is built once for each instruction set.
#pragma once

#include <algorithm>
#include <cstring>

#include "kernels/batch/binding.hpp"
#include "kernels/batch/cell_walk.hpp"
#include "kernels/batch/diagonal_run.hpp"
#include "kernels/batch/unit_forms.hpp"
#include "kernels/batch/vector_sines.hpp"
#include "kernels/cpu/cells.hpp"

namespace qsim::batch {
namespace {

template <class RealType, class Vector>
class VectorKernels {
  using Cells = cpu::Cells<RealType, Vector>;
  using Cell = typename Cells::Cell;
  using LaneMask = typename Cells::LaneMask;
  using Walk = CellWalk<sizeof(Cell)>;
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
  /// It ends the work by throwing.
  bool poll() const { return job_.host->poll(), false; }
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

  void simplify(Bound<Real>* bound, uint32_t count, bool isBackward, uint32_t bits) const {
    // On fewer cells it takes longer than it saves.
    if (bits >= kLaneBits + 6)
      return divideByDiagonals(bound, count, isBackward ? -1 : 1, weights_);
    if (isBackward) std::fill_n(weights_, count, 1);
  }

  static void clear(Amplitude* state, uint32_t bits) {
    std::memset(static_cast<void*>(state), 0, sizeof(Amplitude) << bits);
  }

  /// Whether any amplitude is not 0.
  static bool load(Amplitude* tile, Amplitude* state, uint32_t first, LinearMap place,
                   const uint32_t* words, uint32_t bits) {
    LaneMask hasAny{};
    for (uint32_t x = 0; x < 1u << bits; x += kLanes) {
      const Cell cell = read(cells(state + (first ^ place(words, x))));
      write(cells(tile + x), 0, cell);
      hasAny |= (cell.re != 0) | (cell.im != 0);
    }
    return sumOf(hasAny) != 0;
  }

  static void store(Amplitude* tile, Amplitude* state, uint32_t first, LinearMap place,
                    const uint32_t* words, uint32_t bits) {
    for (uint32_t x = 0; x < 1u << bits; x += kLanes) {
      write(cells(state + (first ^ place(words, x))), 0, read(cells(tile + x)));
    }
  }

  static QSIM_INLINE void apply(Amplitude* tile, uint32_t bits, const Bound<Real>& bound,
                                const Wires& controls) {
    // clang-format off
    switch (bound.form) {
      case Form::kDiagonal: return applyAs<Form::kDiagonal>(tile, bits, bound, controls);
      case Form::kReal: return applyAs<Form::kReal>(tile, bits, bound, controls);
      case Form::kUnit: return applyAs<Form::kUnit>(tile, bits, bound, controls);
      case Form::kRealAndImaginary:
        return applyAs<Form::kRealAndImaginary>(tile, bits, bound, controls);
      default: return applyAs<Form::kGeneral>(tile, bits, bound, controls);
    }
    // clang-format on
  }

  /// Applies as many diagonal operations as gain from one sweep together, and gives their number.
  static uint32_t applyDiagonals(Amplitude* tile, uint32_t bits, const Bound<Real>* bound,
                                 const Operation* operations, const Wire* wires, uint32_t count,
                                 uint32_t outer) {
    // The table is to be much smaller than the tile.
    if (bits < kLaneBits + 6) return 0;
    Parities parities;
    count = findDiagonalRun(bound, operations, wires, count, kLaneBits,
                            std::min(kMaxTableBits, bits - kLaneBits - 3), parities);
    if (count < 2) return 0;
    Cell table[1 << kMaxTableBits];
    for (uint32_t at = 0; at < 1u << parities.count; at++)
      write(table + at, 0, {Vector{} + 1, Vector{}});
    for (uint32_t at = 0; at < count; at++) {
      if (bound[at].form == Form::kIdentity) continue;
      Bound<Real> own = bound[at];
      own.signs.inner = parities.inTable(own.signs.inner, kLaneBits);
      Wire controls[kMaxQubits];
      for (uint32_t wire = 0; wire < operations[at].controls; wire++) {
        controls[wire] = wires[operations[at].firstWire + wire];
        controls[wire].signs.inner = parities.inTable(controls[wire].signs.inner, kLaneBits);
      }
      applyAs<Form::kDiagonal>(reinterpret_cast<Amplitude*>(table), kLaneBits + parities.count, own,
                               {controls, operations[at].controls, outer});
    }
    uint32_t steps[kMaxQubits + 1];
    for (uint32_t bit = 0; bit <= bits - kLaneBits; bit++)
      steps[bit] = parities.valuesAt((2 << bit) - 1);
    for (uint32_t at = 0, row = 0; at < 1u << (bits - kLaneBits);
         row ^= steps[__builtin_ctz(++at)]) {
      write(cells(tile) + at, 0, times(read(cells(tile) + at), read(table + row)));
    }
    return count;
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
        const Cell a = read(cells(tile) + at);
        const Cell b = flip.partnerOf(cells(tile), at);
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
      const Cell b = flip.partnerOf(cells(from), at);
      const Vector factor = factors[cellParity(signs, at)];
      cells(to)[at].re += factor * (isImaginary ? b.im : b.re);
      cells(to)[at].im += factor * (isImaginary ? -b.re : b.im);
    }
  }

  /// For one of the pass's operations, where its controls hold. Only then is `i` worked out.
  CrossSums cross(uint32_t operation, Amplitude* bra, Amplitude* ket, uint32_t bits, uint32_t flips,
                  Parity signs, const Wires& controls) const {
    const Flip flip(flips);
    const Walk walk(bits - kLaneBits, flip.cells, signs.mask >> kLaneBits);
    const CrossSums sums =
        controls.count > 0
            ? crossAs<true, true>(cells(bra), cells(ket), walk, flip, signs, controls)
        : flip.lanes ? crossAs<false, true>(cells(bra), cells(ket), walk, flip, signs, controls)
                     : crossAs<false, false>(cells(bra), cells(ket), walk, flip, signs, controls);
    const double weight = weights_[operation];
    return {weight * sums.i, weight * sums.x, weight * sums.y, weight * sums.z};
  }

 private:
  static QSIM_INLINE Cell* cells(Amplitude* amplitudes) {
    return reinterpret_cast<Cell*>(amplitudes);
  }

  /// These go vector by vector, since the compiler copies a whole cell in narrower pieces.
  static QSIM_INLINE Cell read(const Cell* first, size_t offset = 0) {
    const Cell& cell =
        *reinterpret_cast<const Cell*>(reinterpret_cast<const char*>(first) + offset);
    return {cell.re, cell.im};
  }

  static QSIM_INLINE void write(Cell* first, size_t offset, const Cell& value) {
    Cell& cell = *reinterpret_cast<Cell*>(reinterpret_cast<char*>(first) + offset);
    cell.re = value.re;
    cell.im = value.im;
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

    /// With its lanes in the order of the cell at `at`.
    QSIM_INLINE Cell partnerOf(const Cell* tile, uint32_t at) const {
      const Vector re = tile[at ^ cells].re, im = tile[at ^ cells].im;
      return {lanes ? (*this)(re) : re, lanes ? (*this)(im) : im};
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

  template <bool kHasControls, bool kMovesLanes>
  [[gnu::flatten]] static CrossSums crossAs(Cell* bra, Cell* ket, const Walk& walk, const Flip flip,
                                            Parity signs, const Wires& controls) {
    const Condition condition(controls);
    const auto braAt = [&](size_t at) {
      const Cell own = read(bra, at);
      if constexpr (!kHasControls) return own;
      return Cell{only(condition(at / sizeof(Cell)), own.re),
                  only(condition(at / sizeof(Cell)), own.im)};
    };
    const auto imaginary = [](const Cell& a, const Cell& b) { return a.re * b.im - a.im * b.re; };
    // Each pair's first cell, then its partner with the lanes in the same order.
    const auto forEachPair = [&](auto visit) {
      for (uint32_t isOdd = 0; isOdd < walk.parities(); isOdd++) {
        const Vector sign = isOdd ? -laneSigns(signs) : laneSigns(signs);
        walk.forEach(isOdd, [&](size_t at) {
          const size_t other = at ^ flip.cells * sizeof(Cell);
          visit(sign, braAt(at), read(ket, at), kMovesLanes ? flip(braAt(other)) : braAt(other),
                kMovesLanes ? flip(read(ket, other)) : read(ket, other));
        });
      }
    };
    Vector i{}, x{}, y{}, z{};
    const uint32_t flips = flip.cells << kLaneBits | flip.lanes;
    if (flips == 0) {
      forEachPair([&](Vector sign, const Cell& a, const Cell& b, const Cell&, const Cell&) {
        if (kHasControls) i += imaginary(a, b);
        z += sign * imaginary(a, b);
      });
    } else if (parity(flips & signs.mask)) {
      forEachPair([&](Vector sign, const Cell& a, const Cell& b, const Cell& c, const Cell& d) {
        if (kHasControls) i += imaginary(a, b) + imaginary(c, d);
        x += imaginary(a, d) + c.re * b.im - c.im * b.re;
        y += sign * (c.re * b.re + c.im * b.im - a.re * d.re - a.im * d.im);
        z += sign * (imaginary(a, b) - c.re * d.im + c.im * d.re);
      });
    } else {
      forEachPair([&](Vector sign, const Cell& a, const Cell& b, const Cell& c, const Cell& d) {
        x += sign * (imaginary(a, d) + c.re * b.im - c.im * b.re);
      });
    }
    // Partners within one cell have each been met twice.
    const double share = flip.cells == 0 && flips != 0 ? 0.5 : 1;
    return {share * sumOf(i), share * sumOf(x), share * sumOf(y), share * sumOf(z)};
  }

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
    } else if constexpr (kForm == Form::kUnit) {
      Cell result{a.re - a.im * by.own.im, a.im + a.re * by.own.im};
      addProduct(result, b, by.other);
      return result;
    } else {
      Cell result = times(a, by.own);
      if constexpr (kForm == Form::kGeneral) addProduct(result, b, by.other);
      return result;
    }
  }

  template <Form kForm>
  [[gnu::flatten]] static void applyAs(Amplitude* tile, uint32_t bits, const Bound<Real>& bound,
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
    const auto always = [](size_t, const Cell& changed, const Cell&) { return changed; };
    if (controls.count > 0) {
      const Condition condition(controls);
      sweep<kForm, true>(cells(tile), bits - kLaneBits, rows, signs, flip,
                         [&](size_t at, const Cell& changed, const Cell& old) {
                           return typename Cells::MergeLanes{condition(at / sizeof(Cell))}(changed,
                                                                                           old);
                         });
    } else if (kForm != Form::kDiagonal && flip.lanes) {
      sweep<kForm, true>(cells(tile), bits - kLaneBits, rows, signs, flip, always);
    } else {
      sweep<kForm, false>(cells(tile), bits - kLaneBits, rows, signs, flip, always);
    }
  }

  template <Form kForm, bool kMovesLanes, class Merge>
  static QSIM_INLINE void sweep(Cell* tile, uint32_t bits, const Row2* rows, Parity signs,
                                const Flip flip, Merge merge) {
    const auto moved = [&](const Cell& cell) { return kMovesLanes ? flip(cell) : cell; };
    const auto rowAt = [&](uint32_t at) {
      return Row2{{rows[at].own.re, rows[at].own.im}, {rows[at].other.re, rows[at].other.im}};
    };
    const size_t distance = flip.cells * sizeof(Cell);
    if (kForm == Form::kDiagonal || distance == 0) {
      for (uint32_t at = 0; at < 1u << bits; at++) {
        const Cell a = read(tile + at);
        write(tile + at, 0,
              merge(at * sizeof(Cell), mix<kForm>(rows[cellParity(signs, at)], a, moved(a)), a));
      }
      return;
    }
    const Walk walk(bits, flip.cells, signs.mask >> kLaneBits);
    for (uint32_t isOdd = 0; isOdd < walk.parities(); isOdd++) {
      const Row2 first = rowAt(isOdd), second = rowAt(isOdd ^ walk.crosses);
      walk.forEach(isOdd, [&](size_t i) {
        const size_t j = i ^ distance;
        const Cell a = read(tile, i), b = read(tile, j);
        write(tile, i, merge(i, mix<kForm>(first, a, moved(b)), a));
        write(tile, j, merge(j, mix<kForm>(second, b, moved(a)), b));
      });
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
        addProduct(sums[term & 1], flips[term].partnerOf(from, at), entries[row][term]);
      }
      write(to + at, 0, {sums[0].re + sums[1].re, sums[0].im + sums[1].im});
      if (condition.count > 0)
        write(to + at, 0, typename Cells::MergeLanes{condition(at)}(to[at], from[at]));
    }
  }

  const cpu::BatchJob& job_;
  /// What the stored amplitudes lack before each operation of the pass, squared.
  mutable double weights_[kMaxPassOperations];
};

}  // namespace
}  // namespace qsim::batch

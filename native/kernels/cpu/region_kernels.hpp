// The CPU's kernels other than the pass. Each takes one thread's piece of the work.
//
// A region is walked in runs of neighbouring amplitudes, as long as its lowest free bits allow.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/clocks.hpp"
#include "kernels/subsets.hpp"
#include "kernels/sums.hpp"
#include "kernels/wide_gate.hpp"

namespace qsim::cpu {

template <class Visit>
void forEachRun(Address mask, Visit visit) {
  const Address length = ~mask & (mask + 1);
  forEachSubset(mask & -length, [&](Address start) { visit(start, length); });
}

template <class Real>
void swapRegions(Complex<Real>* a, Complex<Real>* b, Address free) {
  forEachRun(free, [&](Address start, Address length) {
    Real* first = reinterpret_cast<Real*>(a + start);
    std::swap_ranges(first, first + 2 * length, reinterpret_cast<Real*>(b + start));
  });
}

template <class Real>
void clearRegion(Complex<Real>* first, Address free) {
  forEachRun(free, [&](Address start, Address length) {
    std::fill_n(first + start, length, Complex<Real>{0, 0});
  });
}

/// Copies a region to neighbouring amplitudes, or from them if `unpack`.
template <class Real>
void packRegion(Complex<Real>* first, Address free, Complex<Real>* packed, bool unpack) {
  forEachRun(free, [&](Address start, Address length) {
    std::copy_n(unpack ? packed : first + start, length, unpack ? first + start : packed);
    packed += length;
  });
}

/// Adds each squared magnitude to the part for its address's bits `kept`.
template <class Real>
void weighRegion(const Complex<Real>* first, Address free, Address kept, double* parts) {
  // A run of amplitudes that all go to one part is summed first.
  const Address run = free & (kept ? (kept & -kept) - 1 : ~Address{0});
  forEachOutcome(free ^ run, kept, [&](Address start, uint64_t part) {
    double sum = 0;
    forEachSubset(run, [&](Address offset) { sum += squaredMagnitude(first[start | offset]); });
    parts[part] += sum;
  });
}

template <class Real>
Complex<double> overlapRegions(const Complex<Real>* bra, const Complex<Real>* ket, Address free) {
  Complex<double> sum{0, 0};
  forEachSubset(free, [&](Address offset) { addOverlap(sum, bra[offset], ket[offset]); });
  return sum;
}

template <class Real>
void applyWideGate(Complex<Real>* first, Address free, const WideGate& gate,
                   const Complex<Real>* matrix) {
  const uint32_t size = 1u << gate.targetCount;
  Address offsets[1 << kMaxWideTargets];
  Complex<Real> product[1 << kMaxWideTargets];
  for (uint32_t row = 0; row < size; row++) offsets[row] = gate.offset(row);
  forEachSubset(free, [&](Address set) {
    std::fill_n(product, size, Complex<Real>{0, 0});
    for (uint32_t column = 0; column < size; column++) {
      const Complex<Real> value = first[set | offsets[column]];
      for (uint32_t row = 0; row < size; row++) {
        addProduct(product[row], value, matrix[column * size + row]);
      }
    }
    for (uint32_t row = 0; row < size; row++) first[set | offsets[row]] = product[row];
  });
}

template <class Real>
void findClocks(const Complex<Real>* shard, Address start, Address free, const ClockSearch& search,
                std::vector<Clock>& clocks) {
  // From one address to the next, a bit is set and the free bits below it are cleared.
  uint64_t steps[kMaxAddressBits];
  uint64_t step = 0;
  for (Address rest = free; rest; rest &= rest - 1) {
    steps[__builtin_ctzll(rest)] = step ^= search.indexColumns[__builtin_ctzll(rest)];
  }
  uint64_t index = search.firstIndex ^ combine(start, search.indexColumns, kMaxAddressBits);
  forEachSubset(free, [&](Address offset) {
    if (offset) index ^= steps[__builtin_ctzll(offset)];
    if (Clock clock; search.mayTick(shard[start | offset], index, clock)) clocks.push_back(clock);
  });
}

}  // namespace qsim::cpu

// Runs one tile of a real pass on the CPU's vector unit: superoperators on a density matrix that is
// written in Pauli strings. It walks the tile as tile_kernel.hpp does, with the real parts alone.
#pragma once

#include "kernels/cpu/tile_kernel.hpp"

namespace qsim::cpu {
namespace {

template <class Real, class Vector>
struct RealTiles : Tiles<Real, Vector> {
  using Base = Tiles<Real, Vector>;
  using Base::join, Base::split, Base::evaluate, Base::kEachLane, Base::kLaneBits, Base::kLanes;
  using typename Base::Amplitude, typename Base::Cell;

  static constexpr int kSize = kSuperoperatorSize;

  template <int kLaneBit>
  static QSIM_INLINE void trade(Vector* a, uint32_t registerBit) {
    if constexpr (kLaneBit < kLaneBits) {
      const uint32_t step = 1u << registerBit;
      for (uint32_t pair = 0; pair < kSize / 2; pair++) {
        const uint32_t zero = pair + (pair & -step);
        Base::template tradeLanes<1 << kLaneBit>(a[zero], a[zero | step], kEachLane);
      }
    }
  }

  static QSIM_INLINE void runOps(Vector* a, const VectorOp* op, const char* data) {
    for (; op->code != kEndCode; op++) {
      if (op->code == kSuperoperatorCode) {
        multiplyReal<kSize, kSize>(a, reinterpret_cast<const Real*>(data + op->numbers));
        continue;
      }
      const uint32_t registerBit = (op->code - kRealTradeCode) / 4;
      const uint32_t laneBit = (op->code - kRealTradeCode) % 4;
      if (laneBit == 0) trade<0>(a, registerBit);
      if (laneBit == 1) trade<1>(a, registerBit);
      if (laneBit == 2) trade<2>(a, registerBit);
      if (laneBit == 3) trade<3>(a, registerBit);
    }
  }

  static void runTile(const VectorPass& pass, const TileJob& job) {
    Amplitude* tile = static_cast<Amplitude*>(job.amplitudes);
    // Slots count the bytes of whole cells.
    const auto slotAt = [&](uint32_t slot) -> Vector& {
      return *reinterpret_cast<Vector*>(static_cast<char*>(job.buffer) + slot / 2);
    };
    const auto present = Base::lanesWithout(pass.absent, kEachLane);
    NextTile next = Base::nextTile(pass, job);
    for (int index = 0; index < pass.roundCount; index++) {
      const VectorRound& round = pass.rounds[index];
      uint32_t slot = evaluate(round.outerSlotTests, round.slotTests, job.outer) * sizeof(Cell);
      Address from = 0;
      Address to = 0;
      for (uint32_t group = 0; group < 1u << pass.groupBits; group++) {
        const int step = __builtin_ctz(group + 1);
        Base::prefetch(next, round.prefetches);
        Vector a[kSize];
        if (index == 0) {
          QSIM_UNROLL
          for (int r = 0; r < kSize; r++) {
            const Address address = from | pass.load.registers[r];
            const Vector value =
                address & pass.absent ? Vector{} : split(tile + address, kEachLane).re;
            a[r] = present < 0 ? value : Vector{};
          }
          from ^= pass.load.steps[step];
        } else {
          QSIM_UNROLL
          for (int r = 0; r < kSize; r++) a[r] = slotAt(slot ^ round.registerSlots[r]);
        }
        runOps(a, pass.ops + round.firstOp, pass.data);
        if (index == pass.roundCount - 1) {
          QSIM_UNROLL
          for (int r = 0; r < kSize; r++) {
            join(tile + (to | pass.store.registers[r]), Cell{a[r], Vector{}}, kEachLane);
          }
          to ^= pass.store.steps[step];
        } else {
          QSIM_UNROLL
          for (int r = 0; r < kSize; r++) slotAt(slot ^ round.registerSlots[r]) = a[r];
        }
        slot ^= round.slotSteps[step];
      }
    }
  }
};

}  // namespace
}  // namespace qsim::cpu

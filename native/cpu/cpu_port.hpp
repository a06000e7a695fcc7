#pragma once

#include <functional>

#include "backend/port.hpp"
#include "cpu/thread_pool.hpp"
#include "kernels/cpu/region_kernels.hpp"

namespace qsim {

template <class Real>
class CpuPort final : public Port {
 public:
  using Amplitude = Complex<Real>;

  CpuPort(std::function<Amplitude*(uint32_t shard)> amplitudes, int threads)
      : amplitudes_(std::move(amplitudes)), pool_(std::min(threads, kMaxThreads), {}) {}

  void reserve(int chunkBits, bool) override {
    for (Slot& slot : slots_) {
      slot.outgoing.resize(addressBit(chunkBits));
      slot.incoming.resize(addressBit(chunkBits));
    }
  }

  Buffers buffers(int slot) override {
    return {slots_[slot].outgoing.data(), slots_[slot].incoming.data()};
  }

  void pack(int slot, uint32_t shard, const Region& region) override {
    copy(shard, region, slots_[slot].outgoing, false);
  }

  void unpack(int slot, uint32_t shard, const Region& region) override {
    copy(shard, region, slots_[slot].incoming, true);
  }

  void finish(int) override {}

 private:
  /// These pack faster than a link carries, and leave most cores to the passes.
  static constexpr int kMaxThreads = 4;

  struct Slot {
    std::vector<Amplitude> outgoing;
    std::vector<Amplitude> incoming;
  };

  void copy(uint32_t shard, const Region& region, std::vector<Amplitude>& packed, bool unpack) {
    constexpr int kPieceBits = 14;
    const Pieces pieces(region.free, kPieceBits);
    pool_.forEach(pieces.count, [&](uint64_t piece, int) {
      cpu::packRegion(amplitudes_(shard) + (region.fixed | pieces.start(piece)), pieces.inner,
                      &packed[piece * Region{pieces.inner}.size()], unpack);
    });
  }

  const std::function<Amplitude*(uint32_t shard)> amplitudes_;
  ThreadPool pool_;
  Slot slots_[kSlots];
};

}  // namespace qsim

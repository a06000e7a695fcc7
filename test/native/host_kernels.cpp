#include "host_kernels.hpp"

#include <algorithm>

#include "failure.hpp"
#include "kernels/cpu/region_kernels.hpp"
#include "kernels/cuda/line_shuffle.hpp"
#include "kernels/cuda/pass_thread.hpp"

namespace qsim::checking {
namespace {

using namespace cuda;

template <class Real>
struct HostRegisters {
  static constexpr int kCount = 1 << kRegisterBits<Real>;

  using Move = MergeAll;

  Complex<Real> values[kCount];

  void rejoin() const {}
  void get(Complex<Real>* a) const { std::copy_n(values, kCount, a); }
  void set(const Complex<Real>* a) { std::copy_n(a, kCount, values); }
};

/// One block of the tile kernel. It fails where a warp would read another's slot with no barrier.
template <class Real>
class Block {
 public:
  explicit Block(const PassLaunch& launch) : launch_(launch), header_(launch.pass->header) {}

  void run(uint64_t number) {
    Address tile = 0;
    for (int lane = 0; lane < 32; lane++) {
      const auto [low, high] = walk_.tileBits[lane];
      tile |= (Address{(number & low) != 0} | Address{(number & high) != 0} << 32) << lane;
    }
    Complex<Real>* amplitudes = static_cast<Complex<Real>*>(launch_.shard) + tile;
    for (uint32_t i = 0; i < threads_.size(); i++) {
      threads_[i].number = i;
      threads_[i].outer = launch_.globalBits | tile;
      threads_[i].start(walk_);
    }
    forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
      const bool absent = (thread & header_.absentThreadBits) || (header_.absentRegisters >> r & 1);
      value = absent ? Complex<Real>{0, 0}
                     : amplitudes[addressOf(walk_.load.of(thread), header_.loadRegisters[r])];
    });
    for (const DeviceRound* round = enter(walk_.firstRound);;) {
      const DeviceRound* next = nullptr;
      for (HostThread& thread : threads_)
        next = launch_.pass->isReal ? runReal(thread) : thread.runRound();
      if (next == nullptr) break;
      forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
        shared_.at(slotOf(*round, thread, r)) = {value, thread >> kWarpLaneBits};
      });
      round = enter(*next);
      forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
        const Slot& slot = shared_.at(slotOf(*round, thread, r));
        require(round->shape.crossesWarps || slot.warp == thread >> kWarpLaneBits, "a barrier");
        value = slot.value;
      });
    }
    forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
      amplitudes[addressOf(walk_.store.of(thread), header_.storeRegisters[r])] = value;
    });
  }

 private:
  using HostThread = Thread<Real, HostRegisters<Real>>;

  struct Slot {
    Complex<Real> value;
    uint32_t warp;
  };

  const DeviceRound* runReal(HostThread& thread) const {
    Real a[HostRegisters<Real>::kCount];
    Complex<Real>* values = thread.amplitudes.values;
    for (size_t r = 0; r < std::size(a); r++) a[r] = values[r].re;
    const DeviceRound* next =
        runRealRound(a,
                     reinterpret_cast<const Superoperator<Real>*>(
                         static_cast<const char*>(launch_.program) + header_.superoperators),
                     thread.upcoming);
    for (size_t r = 0; r < std::size(a); r++) values[r] = {a[r], 0};
    return next;
  }

  template <class Visit>
  void forEachRegister(Visit visit) {
    for (uint32_t thread = 0; thread < threads_.size(); thread++) {
      for (int r = 0; r < HostRegisters<Real>::kCount; r++) {
        visit(thread, r, threads_[thread].amplitudes.values[r]);
      }
    }
  }

  static Address addressOf(Address threadBytes, Address lines) {
    return (threadBytes + lines * kCacheLineBytes) / sizeof(Complex<Real>);
  }

  size_t slotOf(const DeviceRound& round, uint32_t thread, int r) const {
    return (firstSlots_[thread] ^ combine(r, round.shape.registerSlots, kRegisterBits<Real>)) /
           sizeof(Complex<Real>);
  }

  const DeviceRound* enter(const DeviceRound& round) {
    for (uint32_t warp = 0; warp < threads_.size() / 32; warp++) {
      const uint64_t place = threads_[0].outer | uint64_t{warp} << kMaxAddressBits;
      LaneShare ballots{0, 0};
      for (int lane = 0; lane < 32; lane++) {
        ballots.tests |= parity(place & round.setups[lane].test) << lane;
        ballots.slot |= parity(place & round.setups[lane].slotTest) << lane;
      }
      for (int lane = 0; lane < 32; lane++) {
        threads_[32 * warp + lane].tests = round.shares[lane].tests ^ ballots.tests;
        firstSlots_[32 * warp + lane] = round.shares[lane].slot ^ ballots.slot;
      }
    }
    return &round;
  }

  const PassLaunch& launch_;
  const PassHeader& header_;
  const DeviceWalk& walk_ = *static_cast<const DeviceWalk*>(launch_.program);
  std::vector<HostThread> threads_{launch_.pass->threads};
  std::vector<Slot> shared_{threads_.size() * kTileBytesPerThread / sizeof(Complex<Real>)};
  uint32_t firstSlots_[kMaxThreads];
};

template <class Body>
void inPrecision(Precision precision, Body body) {
  if (precision == Precision::kSingle) return body(Complex<float>{0, 0});
  body(Complex<double>{0, 0});
}

}  // namespace

void run(const PassLaunch& launch) {
  inPrecision(launch.pass->precision, [&]<class Real>(Complex<Real>) {
    Block<Real> block(launch);
    for (uint64_t tile = 0; tile < Region{launch.pass->outer}.size(); tile++) block.run(tile);
  });
}

void run(const MoveLaunch& launch) {
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude zero) {
    Amplitude* from = static_cast<Amplitude*>(launch.from.memory) + launch.from.region.fixed;
    Amplitude* to = static_cast<Amplitude*>(launch.to.memory) + launch.to.region.fixed;
    Address source = 0;
    forEachSubset(launch.to.region.free, [&](Address target) {
      if (launch.move == Move::kCopy) to[target] = from[source];
      if (launch.move == Move::kClear) to[target] = zero;
      source = nextSubset(source, launch.from.region.free);
    });
  });
}

void run(const SwapLaunch& launch) {
  require(launch.pairs.size() <= kMaxSwapPairs, "no more pairs than the kernel takes");
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude) {
    for (const auto& [own, partner] : launch.pairs) {
      cpu::swapRegions(static_cast<Amplitude*>(own.memory) + own.fixed,
                       static_cast<Amplitude*>(partner.memory) + partner.fixed, launch.free);
    }
  });
}

void run(const LineLaunch& launch) {
  require(launch.regions.size() <= kMaxLineRegions, "no more regions than the kernel takes");
  const LineShuffle shuffle(launch);
  LineShuffle::Unit held[LineShuffle::kBlockUnits] = {};
  for (uint64_t block = 0; block < shuffle.blocks(); block++) {
    const Address offset = shuffle.offsetOf(block);
    for (uint32_t unit = 0; unit < LineShuffle::kBlockUnits; unit++) {
      if (const auto* place = shuffle.locate(offset, unit)) held[unit] = *place;
    }
    for (uint32_t unit = 0; unit < LineShuffle::kBlockUnits; unit++) {
      if (auto* place = shuffle.locate(offset, unit)) *place = shuffle.gather(held, unit);
    }
  }
}

void run(const WideGateLaunch& launch) {
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude) {
    cpu::applyWideGate(static_cast<Amplitude*>(launch.shard) + launch.gate.sets.fixed,
                       launch.gate.sets.free, launch.gate,
                       static_cast<const Amplitude*>(launch.matrix));
  });
}

void run(const WeighLaunch& launch) {
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude) {
    const Region& region = launch.from.region;
    std::fill_n(launch.parts, Region{launch.kept}.size(), 0.0);
    cpu::weighRegion(static_cast<Amplitude*>(launch.from.memory) + region.fixed, region.free,
                     launch.kept, launch.parts);
  });
}

void run(const OverlapLaunch& launch) {
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude) {
    Complex<double>* part = launch.parts;
    forEachSubset(launch.kept, [&](Address first) {
      *part++ = cpu::overlapRegions(static_cast<Amplitude*>(launch.bra) + first,
                                    static_cast<Amplitude*>(launch.ket) + first,
                                    launch.free ^ launch.kept);
    });
  });
}

void run(const TraceLaunch& launch) {
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude) {
    const PartialTrace& trace = launch.trace;
    Complex<double>* part = launch.parts;
    forEachSubset(trace.pieces, [&](Address piece) {
      const Amplitude* first = static_cast<const Amplitude*>(launch.shard) + piece;
      forEachSubset(trace.kept, [&](Address row) {
        forEachSubset(trace.kept, [&](Address column) {
          *part++ = column > row ? Complex<double>{0, 0}
                                 : cpu::overlapRegions(first + column, first + row, trace.summed);
        });
      });
    });
  });
}

void run(const GatherLaunch& launch) {
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude) {
    for (uint32_t at = 0; at < launch.count; at++) {
      static_cast<Amplitude*>(launch.to)[at] =
          static_cast<Amplitude*>(launch.shard)[launch.addresses[at]];
    }
  });
}

void run(const PauliLaunch& launch) {
  inPrecision(launch.precision, [&]<class Real>(Complex<Real> zero) {
    const PauliPass& pass = launch.pass;
    Complex<Real>* shard = static_cast<Complex<Real>*>(launch.shard);
    const auto load = [&](Address address) {
      return address & pass.absent ? zero : shard[address];
    };
    if (!pass.destination) std::fill_n(launch.parts, launch.blocks * launch.termCount, 0.0);
    forEachSubset(pass.outer, [&](Address tile) {
      for (uint32_t place = 0; place < 1u << pass.tileBits; place++) {
        const Address address = tile ^ pass.offset(place);
        for (uint32_t i = 0; i < launch.termCount; i++) {
          const PauliTerm& term = launch.terms[i];
          const Complex<Real> partner = load(address ^ pass.offset(term.flips));
          const double sign =
              parity(place & term.signs) ^ parity((launch.globalBits | tile) & term.outerSigns) ? -1
                                                                                                : 1;
          if (pass.destination) {
            addPauliImage(shard[address | pass.destination], partner,
                          static_cast<Real>(sign * term.weight), term.imaginary);
          } else {
            launch.parts[i] += sign * pauliProduct(load(address), partner, term.imaginary);
          }
        }
      }
    });
  });
}

void run(const ClockLaunch& launch) {
  inPrecision(launch.precision, [&]<class Amplitude>(Amplitude) {
    std::vector<Clock> clocks;
    cpu::findClocks(static_cast<const Amplitude*>(launch.shard), 0, launch.search.free,
                    launch.search, clocks);
    for (const Clock& clock : clocks) {
      const uint64_t place = (*launch.found)++;
      if (place < launch.capacity) launch.clocks[place] = clock;
    }
  });
}

}  // namespace qsim::checking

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
  Block(const PassLaunch& launch, const PassParameters& parameters)
      : launch_(launch), parameters_(parameters) {}

  void run(uint64_t number) {
    Address tile = 0;
    for (int lane = 0; lane < 32; lane++) {
      const auto [low, high] = walk_.tileBits[lane];
      tile |= (Address{(number & low) != 0} | Address{(number & high) != 0} << 32) << lane;
    }
    Complex<Real>* amplitudes = static_cast<Complex<Real>*>(launch_.shard) + tile;
    for (uint32_t i = 0; i < threads_.size(); i++) {
      threads_[i].number = i;
      threads_[i].place =
          launch_.globalBits | tile | uint64_t{i >> kWarpLaneBits} << kMaxAddressBits;
      threads_[i].start(parameters_, walk_);
    }
    forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
      const bool absent =
          (thread & parameters_.absentThreadBits) || (parameters_.absentRegisters >> r & 1);
      value = absent ? Complex<Real>{0, 0}
                     : amplitudes[addressOf(walk_.load.of(thread), parameters_.loadStrides, r)];
    });
    matrices_ = reinterpret_cast<const Superoperator<Real>*>(
        static_cast<const char*>(launch_.program) + parameters_.superoperators);
    for (const RoundShape* round = enter(); runRound();) {
      forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
        shared_.at(slotOf(*round, thread, r)) = {value, thread >> kWarpLaneBits};
      });
      round = enter();
      forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
        const Slot& slot = shared_.at(slotOf(*round, thread, r));
        require(round->crossesWarps || slot.warp == thread >> kWarpLaneBits, "a barrier");
        value = slot.value;
      });
    }
    const ThreadOffsets& store = parameters_.storesAsLoaded ? walk_.load : walk_.store;
    forEachRegister([&](uint32_t thread, int r, Complex<Real>& value) {
      amplitudes[addressOf(store.of(thread), parameters_.storeStrides, r)] = value;
    });
  }

 private:
  using HostThread = Thread<Real, HostRegisters<Real>>;

  struct Slot {
    Complex<Real> value;
    uint32_t warp;
  };

  /// Whether another round follows.
  bool runRound() {
    bool goesOn = false;
    const Superoperator<Real>* const first = matrices_;
    for (HostThread& thread : threads_) {
      matrices_ = first;
      goesOn = launch_.pass->isReal ? runReal(thread) : thread.run([] { return false; });
    }
    return goesOn;
  }

  bool runReal(HostThread& thread) {
    Real a[HostRegisters<Real>::kCount];
    Complex<Real>* values = thread.amplitudes.values;
    for (size_t r = 0; r < std::size(a); r++) a[r] = values[r].re;
    const bool goesOn = thread.runRealRound(a, matrices_);
    for (size_t r = 0; r < std::size(a); r++) values[r] = {a[r], 0};
    return goesOn;
  }

  template <class Visit>
  void forEachRegister(Visit visit) {
    for (uint32_t thread = 0; thread < threads_.size(); thread++) {
      for (int r = 0; r < HostRegisters<Real>::kCount; r++) {
        visit(thread, r, threads_[thread].amplitudes.values[r]);
      }
    }
  }

  static Address addressOf(Address threadBytes, const Address* strides, int r) {
    return (threadBytes + combine(r, strides, kRegisterBits<Real>)) / sizeof(Complex<Real>);
  }

  size_t slotOf(const RoundShape& round, uint32_t thread, int r) const {
    return (firstSlots_[thread] ^ combine(r, round.registerSlots, kRegisterBits<Real>)) /
           sizeof(Complex<Real>);
  }

  const RoundShape* enter() {
    const RoundShape* shape = nullptr;
    for (uint32_t warp = 0; warp < threads_.size() / 32; warp++) {
      const uint64_t place = threads_[32 * warp].place;
      uint32_t tests = 0, slot = 0;
      for (int lane = 0; lane < 32; lane++) {
        const auto setup = threads_[32 * warp + lane].template fetched<LaneSetup>();
        tests |= parity(place & setup.test) << lane;
        slot |= parity(place & setup.slotTest) << lane;
      }
      for (HostThread& thread : std::span(threads_).subspan(32 * warp, 32)) {
        const auto setup = thread.template fetched<LaneSetup>();
        firstSlots_[thread.number] = setup.slot ^ slot;
        thread.tests = setup.tests ^ tests;
        shape = &thread.template take<RoundShape>();
        thread.fetch();
      }
    }
    return shape;
  }

  const PassLaunch& launch_;
  const PassParameters& parameters_;
  const DeviceWalk& walk_ = *static_cast<const DeviceWalk*>(launch_.program);
  std::vector<HostThread> threads_{launch_.pass->threads};
  std::vector<Slot> shared_{threads_.size() * kTileBytesPerThread / sizeof(Complex<Real>)};
  uint32_t firstSlots_[kMaxThreads];
  const Superoperator<Real>* matrices_ = nullptr;
};

template <class Body>
void inPrecision(Precision precision, Body body) {
  if (precision == Precision::kSingle) return body(Complex<float>{0, 0});
  body(Complex<double>{0, 0});
}

}  // namespace

void run(const PassLaunch& launch) {
  inPrecision(launch.pass->precision, [&]<class Real>(Complex<Real>) {
    for (const PassParameters& parameters : launch.pass->launches) {
      Block<Real> block(launch, parameters);
      for (uint64_t tile = 0; tile < Region{launch.pass->outer}.size(); tile++) block.run(tile);
    }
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

#include "cpu/cpu_backend.hpp"

#include <cstring>
#include <map>

#include "cpu/cpu_observer.hpp"
#include "cpu/cpu_port.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/thread_pool.hpp"
#include "failure.hpp"
#include "kernels/cpu/compiled_pass.hpp"
#include "kernels/cpu/region_kernels.hpp"

namespace qsim {
namespace {

/// A thread takes 2^16 amplitudes at a time: enough to be worth waking it for.
constexpr int kPieceBits = 16;

template <class Real>
class CpuBackend final : public Backend {
 public:
  CpuBackend(const StateShape& shape, const cpu::InstructionSet& set, const Controls& controls)
      : shape_(shape),
        set_(set),
        log_(controls.log),
        memory_(shape.shardBytes() * shape.ownCount),
        buffers_(controls.threads),
        pool_(controls.threads, controls.stop) {
    memory_.claimPages(pool_);
  }

  std::vector<int> locateShards() override { return std::vector<int>(shape_.ownCount, -1); }

  void runPass(const TileProgram& program, const Shards& shards) override {
    const SpanLog::Scope timed(log_, SpanLog::kPass);
    const uint64_t tiles = Region{program.outer}.size() * shards.size();
    const cpu::CompiledPass pass(program, set_, shape_.precision,
                                 (tiles * sizeof(Amplitude) << program.tileBits) / pool_.size());
    const cpu::TileKernel kernel =
        program.isReal ? (sizeof(Real) == 4 ? set_.runRealSingle : set_.runRealDouble)
                       : (sizeof(Real) == 4 ? set_.runSingle : set_.runDouble);
    // A thread takes a run of tiles, so that it knows which to prefetch, but short enough a run
    // that the threads finish together.
    const int runBits = 63 - __builtin_clzll(std::clamp<uint64_t>(tiles / pool_.size() / 8, 1, 64));
    forEachPiece(shards, program.outer, runBits,
                 [&](uint32_t shard, Address start, Address inner, int thread) {
                   start |= program.slice;
                   void* buffer = tileBuffer(thread, program.tileBits);
                   Amplitude* first = amplitudes(shard) + start;
                   const Address outer = Address{shard} << shape_.localBits | start;
                   forEachSubset(inner, [&](Address tile) {
                     pool_.stop().throwIfRaised();
                     const Address next = nextSubset(tile, inner);
                     kernel(pass.view(), {first + tile, next != 0 ? first + next : nullptr,
                                          outer | tile, buffer});
                   });
                 });
  }

  void applyWideGate(const WideGate& gate, std::span<const char> matrix,
                     const Shards& shards) override {
    const SpanLog::Scope timed(log_, SpanLog::kPass);
    forEachPiece(shards, gate.sets.free, std::max(0, kPieceBits - 2 * gate.targetCount),
                 [&](uint32_t shard, Address start, Address inner, int) {
                   cpu::applyWideGate(amplitudes(shard) + (gate.sets.fixed | start), inner, gate,
                                      reinterpret_cast<const Amplitude*>(matrix.data()));
                 });
  }

  void transfer(const std::vector<Transfer>& step, Address) override {
    const SpanLog::Scope timed(log_, SpanLog::kTransfer);
    for (const Transfer& transfer : step) {
      forEachPiece({transfer.shard}, transfer.free, kPieceBits,
                   [&](uint32_t shard, Address start, Address inner, int) {
                     cpu::swapRegions(
                         amplitudes(shard) + (transfer.fixed | start),
                         amplitudes(transfer.partner) + (transfer.partnerFixed | start), inner);
                   });
    }
  }

  void clear(const Region& region, const Shards& shards) override {
    forEachPiece(shards, region.free, kPieceBits,
                 [&](uint32_t shard, Address start, Address inner, int) {
                   cpu::clearRegion(amplitudes(shard) + (region.fixed | start), inner);
                 });
  }

  void copyOut(uint32_t slot, Address free, const Shards& shards) override {
    const size_t bytes = Region{free}.size() * shards.size() * sizeof(Amplitude);
    std::unique_ptr<HostMemory>& memory = copies_[slot];
    if (!memory || memory->size() < bytes) {
      memory.reset();
      memory = std::make_unique<HostMemory>(std::max<size_t>(bytes, 1));
    }
    pack(*memory, free, shards, false);
  }

  void copyBack(uint32_t slot, Address free, const Shards& shards) override {
    require(copies_[slot] != nullptr, "a slot that has been saved to");
    pack(*copies_[slot], free, shards, true);
  }

  void dropCopies() override { copies_.clear(); }

  void write(const Range& range, const char* from) override {
    std::memcpy(amplitudes(range.shard) + range.start, from, range.count * sizeof(Amplitude));
  }

  void read(const std::vector<Range>& ranges, char* to) override {
    for (const Range& range : ranges) {
      std::memcpy(to, amplitudes(range.shard) + range.start, range.count * sizeof(Amplitude));
      to += range.count * sizeof(Amplitude);
    }
  }

  Observer& observer() override { return observer_; }
  std::unique_ptr<Port> openPort() override {
    return std::make_unique<CpuPort<Real>>([this](uint32_t shard) { return amplitudes(shard); },
                                           pool_.size());
  }

  void synchronize() override {}

 private:
  using Amplitude = Complex<Real>;

  Amplitude* amplitudes(uint32_t shard) const {
    return reinterpret_cast<Amplitude*>(memory_.data() +
                                        (shard - shape_.firstOwn) * shape_.shardBytes());
  }

  void pack(const HostMemory& slot, Address free, const Shards& shards, bool unpack) {
    const Pieces pieces(free, kPieceBits);
    const uint64_t length = Region{pieces.inner}.size();
    const uint64_t items = pieces.count * shards.size();
    require(items * length * sizeof(Amplitude) <= slot.size(), "no more than was saved");
    pool_.forEach(items, [&](uint64_t item, int) {
      cpu::packRegion(amplitudes(shards[item / pieces.count]) + pieces.start(item % pieces.count),
                      pieces.inner, reinterpret_cast<Amplitude*>(slot.data()) + item * length,
                      unpack);
    });
  }

  void* tileBuffer(int thread, int tileBits) {
    std::vector<cpu::VectorBlock>& buffer = buffers_[thread];
    const size_t blocks = (sizeof(Amplitude) << tileBits) / sizeof(cpu::VectorBlock);
    if (buffer.size() < blocks) buffer.resize(blocks);
    return buffer.data();
  }

  template <class Body>
  void forEachPiece(const Shards& shards, Address mask, int pieceBits, Body body) {
    const Pieces pieces(mask, pieceBits);
    pool_.forEach(pieces.count * shards.size(), [&](uint64_t item, int thread) {
      body(shards[item / pieces.count], pieces.start(item % pieces.count), pieces.inner, thread);
    });
  }

  const StateShape shape_;
  const cpu::InstructionSet& set_;
  const SpanLog log_;
  HostMemory memory_;
  std::map<uint32_t, std::unique_ptr<HostMemory>> copies_;
  std::vector<std::vector<cpu::VectorBlock>> buffers_;
  ThreadPool pool_;
  CpuObserver<Real> observer_{[this](uint32_t shard) { return amplitudes(shard); },
                              shape_.localBits, set_, pool_};
};

}  // namespace

std::unique_ptr<Backend> createCpuBackend(const StateShape& shape, const cpu::InstructionSet& set,
                                          const Controls& controls) {
  if (shape.precision == Precision::kSingle) {
    return std::make_unique<CpuBackend<float>>(shape, set, controls);
  }
  return std::make_unique<CpuBackend<double>>(shape, set, controls);
}

}  // namespace qsim

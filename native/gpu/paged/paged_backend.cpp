#include "gpu/paged/paged_backend.hpp"

#include <cstring>

#include "gpu/gpu_exchange.hpp"
#include "gpu/paged/paged_observer.hpp"
#include "gpu/paged/paged_port.hpp"
#include "gpu/pass_launch.hpp"

namespace qsim {
namespace {

class PagedBackend final : public Backend {
 public:
  PagedBackend(const StateShape& shape, const Paging& paging, const Controls& controls)
      : shape_(shape), shards_(shape, paging, controls) {}

  std::vector<int> locateShards() override {
    std::vector<int> devices;
    for (uint32_t shard = shape_.firstOwn; shape_.owns(shard); shard++)
      devices.push_back(shards_.deviceOf(shard));
    return devices;
  }

  /// A whole pass reads all that is awake, so nothing else need come to the GPU.
  void runPass(const TileProgram& program, const Shards& shards) override {
    cuda::CompiledPass pass = cuda::compilePass(program, shape_.precision);
    const Region region = program.region();
    std::optional<Region> live;
    if (program.sliceBits == 0) live = {region.free & ~program.absent};
    std::vector<char> data = pass.program;
    shards_.putOff({shards, region, live, std::move(data),
                    [this, pass = std::move(pass), slice = program.slice](
                        uint32_t shard, void* memory, const void* staged, const GpuLane& lane) {
                      runtime_.launch(passLaunch(shape_, shard, memory, slice, pass, staged),
                                      lane.select());
                    }});
  }

  void applyWideGate(const WideGate& gate, std::span<const char> matrix,
                     const Shards& shards) override {
    const Region region{gate.sets.free | gate.offset(~0u), gate.sets.fixed};
    shards_.putOff(
        {shards, region, std::nullopt, std::vector(matrix.begin(), matrix.end()),
         [this, gate](uint32_t, void* memory, const void* staged, const GpuLane& lane) {
           runtime_.launch(WideGateLaunch{shape_.precision, memory, staged, gate}, lane.select());
         }});
  }

  void clear(const Region& region, const Shards& shards) override {
    shards_.putOff({shards, region, std::nullopt, std::vector<char>(),
                    [this, region](uint32_t, void* memory, const void*, const GpuLane& lane) {
                      const DeviceRegion target{memory, region};
                      runtime_.launch(MoveLaunch{Move::kClear, shape_.precision, target, target},
                                      lane.select());
                    }});
  }

  void transfer(const std::vector<Transfer>& step, Address asleep) override {
    std::vector<Transfer> within;
    for (const Transfer& transfer : step) {
      if (transfer.shard == transfer.partner) {
        within.push_back(transfer);
        continue;
      }
      shards_.flush();
      if (shards_.pages().movesWholePages(transfer, asleep)) {
        shards_.pages().trade(transfer);
      } else {
        swapInWindows(transfer);
      }
    }
    if (!within.empty()) swapWithinShards(within);
  }

  void copyOut(uint32_t, Address, const Shards&) override {
    throw Failure(Failure::Kind::kOutOfMemory, "the GPUs have no room for a copy of the state");
  }

  void copyBack(uint32_t, Address, const Shards&) override {
    require(false, "a slot that has been saved to");
  }

  void dropCopies() override {}

  void write(const Range& range, const char* from) override {
    shards_.synchronize();
    forEachPart(range, [&](const Page& page, char* place, size_t bytes) {
      if (page.device == kHostDevice) {
        std::memcpy(place, from, bytes);
      } else {
        shards_.laneOn(page.device).upload(place, from, bytes);
      }
      from += bytes;
    });
    shards_.synchronize();
  }

  void read(const std::vector<Range>& ranges, char* to) override {
    shards_.synchronize();
    for (const Range& range : ranges) {
      forEachPart(range, [&](const Page& page, const char* place, size_t bytes) {
        if (page.device == kHostDevice) {
          std::memcpy(to, place, bytes);
        } else {
          shards_.laneOn(page.device).fetch(to, place, bytes);
        }
        to += bytes;
      });
    }
  }

  Observer& observer() override { return observer_; }
  std::unique_ptr<Port> openPort() override { return std::make_unique<PagedPort>(shards_, shape_); }
  void synchronize() override { shards_.synchronize(); }

 private:
  void swapWithinShards(const std::vector<Transfer>& transfers) {
    std::map<uint32_t, std::vector<Transfer>> byShard;
    Region region{transfers[0].free, transfers[0].fixed};
    for (const Transfer& transfer : transfers) {
      byShard[transfer.shard].push_back(transfer);
      for (Address fixed : {transfer.fixed, transfer.partnerFixed})
        region = region.hull({transfer.free, fixed});
    }
    Shards shards;
    for (const auto& [shard, own] : byShard) shards.push_back(shard);
    shards_.putOff(
        {shards, region, std::nullopt, std::vector<char>(),
         [this, byShard](uint32_t shard, void* memory, const void*, const GpuLane& lane) {
           const std::vector<Transfer>& own = byShard.at(shard);
           launchSwaps(own, {shape_.precision, own[0].free, {}}, lane,
                       [&](uint32_t) { return memory; });
         }});
  }

  /// For a swap of the caller's own that takes parts of pages. The planner makes none.
  void swapInWindows(const Transfer& transfer) {
    shards_.stop().throwIfRaised();
    const auto& [shard, partner, free, fixed, partnerFixed] = transfer;
    Windows& windows = shards_.windowsOf(shard);
    Window* both[2] = {&windows.load(shard, {free, fixed}),
                       &windows.load(partner, {free, partnerFixed})};
    launchSwaps({&transfer, 1}, {shape_.precision, free, {}}, windows.lane(),
                [&](uint32_t own) { return both[own != transfer.shard]->memory.get(); });
    windows.store(*both[0], shard, {free, fixed});
    windows.store(*both[1], partner, {free, partnerFixed});
  }

  /// Visits the part of a range that each page holds.
  template <class Visit>
  void forEachPart(const Range& range, Visit visit) {
    const size_t unit = amplitudeBytes(shape_.precision);
    const Address inPage = shards_.pages().inPage();
    for (Address at = range.start, end = at + range.count; at < end;) {
      const Page& page = shards_.pages().at(range.shard, at);
      const Address next = std::min((at | inPage) + 1, end);
      visit(page, page.memory + (at & inPage) * unit, (next - at) * unit);
      at = next;
    }
  }

  GpuRuntime& runtime_ = gpuRuntime();
  const StateShape shape_;
  PagedShards shards_;
  PagedObserver observer_{shards_, shape_};
};

}  // namespace

std::unique_ptr<Backend> createPagedBackend(const StateShape& shape, const Paging& paging,
                                            const Controls& controls) {
  return std::make_unique<PagedBackend>(shape, paging, controls);
}

}  // namespace qsim

#include "runtime/gpu_backend.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "runtime/gpu_exchange.hpp"
#include "runtime/gpu_links.hpp"

namespace qsim {
namespace {

class GpuBackend final : public Backend {
 public:
  GpuBackend(const StateShape& shape, const std::vector<int>& devices)
      : shape_(shape),
        shards_(devices, shape.shardBytes()),
        exchange_(shards_, shape.precision, linkTable().connect(devices)) {}

  std::vector<int> locateShards() override {
    std::vector<int> devices;
    for (const GpuShard& shard : shards_) devices.push_back(runtime_.deviceOf(shard.memory()));
    return devices;
  }

  void runPass(const TileProgram& program, const Shards& shards) override {
    const cuda::CompiledPass pass = cuda::compilePass(program, shape_.precision);
    for (uint32_t index : shards) {
      GpuShard& shard = shards_[index];
      const void* staged = shard.stage(pass.program);
      runtime_.launch(PassLaunch{shard.memory(), Address{index} << shape_.localBits, &pass, staged},
                      shard.select());
    }
  }

  void applyWideGate(const WideGate& gate, std::span<const char> matrix,
                     const Shards& shards) override {
    for (uint32_t index : shards) {
      GpuShard& shard = shards_[index];
      const void* staged = shard.stage(matrix);
      runtime_.launch(WideGateLaunch{shape_.precision, shard.memory(), staged, gate},
                      shard.select());
    }
  }

  void transfer(const std::vector<Transfer>& step) override { exchange_.run(step); }

  void clear(const Region& region, const Shards& shards) override {
    for (uint32_t index : shards) {
      const DeviceRegion target{shards_[index].memory(), region};
      runtime_.launch(MoveLaunch{Move::kClear, shape_.precision, target, target},
                      shards_[index].select());
    }
  }

  void save(uint32_t spare, Address free, const Shards& shards) override {
    const size_t bytes = Region{free}.size() * amplitudeBytes(shape_.precision);
    for (uint32_t index : shards) {
      const GpuShard& shard = shards_[index];
      Spare& buffer = spares_[{spare, index}];
      if (buffer.bytes < bytes) {
        shard.synchronize();
        buffer = {};
        buffer = {shard.allocate(bytes), bytes};
      }
      copy({shard.memory(), {free}}, {buffer.memory.get(), {Region{free}.size() - 1}}, shard);
    }
  }

  void restore(uint32_t spare, Address free, const Shards& shards) override {
    for (uint32_t index : shards) {
      const GpuShard& shard = shards_[index];
      const Spare& buffer = spares_[{spare, index}];
      require(Region{free}.size() * amplitudeBytes(shape_.precision) <= buffer.bytes,
              "no more than was saved");
      copy({buffer.memory.get(), {Region{free}.size() - 1}}, {shard.memory(), {free}}, shard);
    }
  }

  void dropSpares() override {
    synchronize();
    spares_.clear();
  }

  void write(const Range& range, const char* from) override {
    runtime_.upload(memoryOf(range), from, bytesOf(range), shards_[range.shard].select());
  }

  void read(const std::vector<Range>& ranges, char* to) override {
    for (const Range& range : ranges) {
      runtime_.download(to, memoryOf(range), bytesOf(range), shards_[range.shard].select());
      to += bytesOf(range);
    }
    synchronize();
  }

  std::vector<double> weigh(const Region& region, const Shards& shards) override {
    double parts[kWeighParts];
    for (uint32_t index : shards) {
      GpuShard& shard = shards_[index];
      double* results = static_cast<double*>(shard.scratch(sizeof parts));
      runtime_.launch(WeighLaunch{shape_.precision, {shard.memory(), region}, results},
                      shard.select());
    }
    std::vector<double> sums;
    for (uint32_t index : shards) {
      shards_[index].fetch(parts, shards_[index].scratch(sizeof parts), sizeof parts);
      sums.push_back(std::accumulate(parts, parts + kWeighParts, 0.0));
    }
    return sums;
  }

  /// All shards search at once, each with room for twice its even share. One that finds more
  /// searches again with room for them all.
  std::vector<Clock> findClocks(const std::vector<ShardSearch>& searches) override {
    std::vector<ClockLaunch> launches;
    for (const ShardSearch& part : searches) {
      const double share = part.search.horizon * std::min(1.0, 2.0 / searches.size());
      launches.push_back(startSearch(part, static_cast<uint64_t>(share + 8 * std::sqrt(share))));
    }
    std::vector<Clock> clocks;
    for (size_t i = 0; i < searches.size(); i++) {
      const GpuShard& shard = shards_[searches[i].shard];
      uint64_t found = 0;
      shard.fetch(&found, launches[i].found, sizeof found);
      if (found == 0) continue;
      require(found < 16 * searches[i].search.horizon + 1024, "a normalised state");
      if (found > launches[i].capacity) launches[i] = startSearch(searches[i], found);
      clocks.resize(clocks.size() + found);
      shard.fetch(&clocks[clocks.size() - found], launches[i].clocks, found * sizeof(Clock));
    }
    return clocks;
  }

  void synchronize() override {
    for (const GpuShard& shard : shards_) shard.synchronize();
  }

 private:
  struct Spare {
    DeviceMemory memory;
    size_t bytes = 0;
  };

  void copy(const DeviceRegion& from, const DeviceRegion& to, const GpuShard& shard) {
    runtime_.launch(MoveLaunch{Move::kCopy, shape_.precision, from, to}, shard.select());
  }

  char* memoryOf(const Range& range) const {
    return static_cast<char*>(shards_[range.shard].memory()) +
           range.start * amplitudeBytes(shape_.precision);
  }

  size_t bytesOf(const Range& range) const {
    return range.count * amplitudeBytes(shape_.precision);
  }

  ClockLaunch startSearch(const ShardSearch& part, uint64_t capacity) {
    GpuShard& shard = shards_[part.shard];
    // The counter takes the place of one clock, before the list.
    Clock* memory = static_cast<Clock*>(shard.scratch((capacity + 1) * sizeof(Clock)));
    const ClockLaunch launch{shape_.precision, shard.memory(), part.search,
                             &memory->index,   memory + 1,     capacity};
    const uint64_t none = 0;
    runtime_.upload(launch.found, &none, sizeof none, shard.select());
    runtime_.launch(launch, shard.select());
    return launch;
  }

  GpuRuntime& runtime_ = gpuRuntime();
  const StateShape shape_;
  /// By number, then by shard. They are freed after the shards, when no stream is busy.
  std::map<std::pair<uint32_t, uint32_t>, Spare> spares_;
  GpuShards shards_;
  GpuExchange exchange_;
};

}  // namespace

std::unique_ptr<Backend> createGpuBackend(const StateShape& shape,
                                          const std::vector<int>& devices) {
  return std::make_unique<GpuBackend>(shape, devices);
}

}  // namespace qsim

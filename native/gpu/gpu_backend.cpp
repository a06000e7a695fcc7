#include "gpu/gpu_backend.hpp"

#include <algorithm>
#include <map>

#include "gpu/gpu_exchange.hpp"
#include "gpu/gpu_observer.hpp"
#include "gpu/gpu_port.hpp"
#include "gpu/machine/gpu_links.hpp"
#include "gpu/pass_launch.hpp"

namespace qsim {
namespace {

class GpuBackend final : public Backend {
 public:
  GpuBackend(const StateShape& shape, const std::vector<int>& devices, const SpanLog& log)
      : shape_(shape),
        log_(log),
        shards_(devices, shape.shardBytes(), shape.firstOwn),
        exchange_(shards_, shape.precision, linkTable().connect(devices), log) {}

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
      exchange_.finishIn(index, program.region());
      shard.time(log_, SpanLog::kPass, [&] {
        runtime_.launch(passLaunch(shape_, index, shard.memory(), program.slice, pass, staged),
                        shard.select());
      });
    }
  }

  void applyWideGate(const WideGate& gate, std::span<const char> matrix,
                     const Shards& shards) override {
    exchange_.finish();
    for (uint32_t index : shards) {
      GpuShard& shard = shards_[index];
      const void* staged = shard.stage(matrix);
      shard.time(log_, SpanLog::kPass, [&] {
        runtime_.launch(WideGateLaunch{shape_.precision, shard.memory(), staged, gate},
                        shard.select());
      });
    }
  }

  void transfer(const std::vector<Transfer>& step, Address) override { exchange_.run(step); }

  void clear(const Region& region, const Shards& shards) override {
    exchange_.finish();
    for (uint32_t index : shards) {
      const DeviceRegion target{shards_[index].memory(), region};
      runtime_.launch(MoveLaunch{Move::kClear, shape_.precision, target, target},
                      shards_[index].select());
    }
  }

  void copyOut(uint32_t slot, Address free, const Shards& shards) override {
    exchange_.finish();
    const size_t bytes = Region{free}.size() * amplitudeBytes(shape_.precision);
    for (uint32_t index : shards) {
      const GpuShard& shard = shards_[index];
      Copy& buffer = copies_[{slot, index}];
      if (buffer.bytes < bytes) {
        shard.synchronize();
        buffer = {};
        buffer = {shard.allocate(bytes), bytes};
      }
      copy({shard.memory(), {free}}, {buffer.memory.get(), {Region{free}.size() - 1}}, shard);
    }
  }

  void copyBack(uint32_t slot, Address free, const Shards& shards) override {
    exchange_.finish();
    for (uint32_t index : shards) {
      const GpuShard& shard = shards_[index];
      const Copy& buffer = copies_[{slot, index}];
      require(Region{free}.size() * amplitudeBytes(shape_.precision) <= buffer.bytes,
              "no more than was saved");
      copy({buffer.memory.get(), {Region{free}.size() - 1}}, {shard.memory(), {free}}, shard);
    }
  }

  void dropCopies() override {
    synchronize();
    copies_.clear();
  }

  void write(const Range& range, const char* from) override {
    exchange_.finish();
    shards_[range.shard].upload(memoryOf(range), from, bytesOf(range));
  }

  void read(const std::vector<Range>& ranges, char* to) override {
    exchange_.finish();
    constexpr size_t kFewRanges = 8;
    const auto isSingle = [](const Range& range) { return range.count == 1; };
    if (ranges.size() > kFewRanges && std::ranges::all_of(ranges, isSingle))
      return gather(ranges, to);
    for (const Range& range : ranges) {
      runtime_.download(to, memoryOf(range), bytesOf(range), shards_[range.shard].select());
      to += bytesOf(range);
    }
    synchronize();
  }

  Observer& observer() override {
    exchange_.finish();
    return observer_;
  }

  std::unique_ptr<Port> openPort() override { return std::make_unique<GpuPort>(shards_, shape_); }

  void synchronize() override {
    exchange_.finish();
    for (const GpuShard& shard : shards_) shard.synchronize();
  }

 private:
  struct Copy {
    DeviceMemory memory;
    size_t bytes = 0;
  };

  /// Reads single amplitudes with one copy from each shard.
  void gather(const std::vector<Range>& ranges, char* to) {
    const size_t size = amplitudeBytes(shape_.precision);
    std::map<uint32_t, std::vector<size_t>> byShard;
    for (size_t at = 0; at < ranges.size(); at++) byShard[ranges[at].shard].push_back(at);
    for (const auto& [index, places] : byShard) {
      GpuShard& shard = shards_[index];
      std::vector<Address> addresses;
      for (size_t place : places) addresses.push_back(ranges[place].start);
      std::vector<char> values(places.size() * size);
      const size_t addressBytes = addresses.size() * sizeof(Address);
      char* packed = static_cast<char*>(shard.scratch(values.size() + addressBytes));
      Address* staged = reinterpret_cast<Address*>(packed + values.size());
      shard.upload(staged, addresses.data(), addressBytes);
      runtime_.launch(GatherLaunch{shape_.precision, shard.memory(), staged,
                                   static_cast<uint32_t>(places.size()), packed},
                      shard.select());
      shard.fetch(values.data(), packed, values.size());
      for (size_t at = 0; at < places.size(); at++)
        std::copy_n(&values[at * size], size, to + places[at] * size);
    }
    synchronize();
  }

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

  GpuRuntime& runtime_ = gpuRuntime();
  const StateShape shape_;
  const SpanLog log_;
  /// By number, then by shard. They are freed after the shards, when no stream is busy.
  std::map<std::pair<uint32_t, uint32_t>, Copy> copies_;
  GpuShards shards_;
  GpuExchange exchange_;
  GpuObserver observer_{[this](uint32_t shard) {
                          return GpuObserver::Site{shards_[shard], shards_[shard].memory()};
                        },
                        shape_};
};

}  // namespace

std::unique_ptr<Backend> createGpuBackend(const StateShape& shape, const std::vector<int>& devices,
                                          const SpanLog& log) {
  return std::make_unique<GpuBackend>(shape, devices, log);
}

}  // namespace qsim

#include "addon/native_state.hpp"

#include <algorithm>
#include <bit>

#include "addon/arguments.hpp"
#include "cpu/cpu_backend.hpp"
#include "gpu/gpu_backend.hpp"
#include "gpu/paged/paged_backend.hpp"

namespace qsim::addon {
namespace {

constexpr uint32_t kMaxShards = 1 << 16;
constexpr uint32_t kMaxSlots = 1 << 16;
constexpr int kMaxThreads = 1 << 16;
constexpr size_t kMaxPassNumbers = 1 << 27;

/// Complex numbers in the given precision. The view lasts only until JavaScript next runs.
std::span<const char> readAmplitudes(const Napi::Value& value, Precision precision) {
  const auto bytes = precision == Precision::kSingle ? std::as_bytes(readArray<float>(value))
                                                     : std::as_bytes(readArray<double>(value));
  require(bytes.size() % amplitudeBytes(precision) == 0, "whole complex numbers");
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A step's regions have the same free bits, so two that share an amplitude are the same.
bool touchesNothingTwice(const std::vector<Transfer>& step) {
  std::vector<std::pair<uint32_t, Address>> regions;
  for (const Transfer& transfer : step) {
    regions.emplace_back(transfer.shard, transfer.fixed);
    regions.emplace_back(transfer.partner, transfer.partnerFixed);
  }
  std::sort(regions.begin(), regions.end());
  return std::adjacent_find(regions.begin(), regions.end()) == regions.end();
}

[[maybe_unused]] Paging readPaging(const Napi::Object& spec, const StateShape& shape,
                                   std::vector<int> devices) {
  constexpr uint64_t kMaxPages = 1 << 20;
  const int pageBits = readInteger(spec.Get("pageBits"), shape.localBits + 1);
  require(uint64_t{shape.shardCount} << (shape.localBits - pageBits) <= kMaxPages, "fewer pages");
  const std::span<const double> flags = readArray<double>(spec.Get("isInHost"));
  require(flags.size() == shape.shardCount, "a place for each shard");
  const auto own = flags.subspan(shape.firstOwn, shape.ownCount);
  return {std::move(devices), {own.begin(), own.end()}, pageBits};
}

}  // namespace

Napi::Function NativeState::define(Napi::Env env) {
#define QSIM_METHOD(name) InstanceMethod(#name, &NativeState::call<&NativeState::name>)
  std::vector<PropertyDescriptor> methods = {
      QSIM_METHOD(locateShards), QSIM_METHOD(runPass),    QSIM_METHOD(applyWideGate),
      QSIM_METHOD(transfer),     QSIM_METHOD(clear),      QSIM_METHOD(copyOut),
      QSIM_METHOD(copyBack),     QSIM_METHOD(dropCopies), QSIM_METHOD(write),
      QSIM_METHOD(read),         QSIM_METHOD(weigh),      QSIM_METHOD(sample),
      QSIM_METHOD(listLikely),   QSIM_METHOD(runPaulis),  QSIM_METHOD(overlap),
      QSIM_METHOD(traceOut),     QSIM_METHOD(readOwn),    QSIM_METHOD(drain),
      QSIM_METHOD(synchronize),  QSIM_METHOD(abandon),    QSIM_METHOD(dispose)};
  if constexpr (!kIsWasm) {
    methods.insert(methods.end(), {QSIM_METHOD(expect), QSIM_METHOD(gather), QSIM_METHOD(routes),
                                   QSIM_METHOD(whyStaged)});
  }
  return DefineClass(env, "NativeState", methods);
}

NativeState::NativeState(Arguments info) : ObjectWrap(info) {
  guarded(info.Env(), [&] { construct(info); });
}

NativeState::~NativeState() {
  if (!queue_) return;
  // Other ranks count on the commands, and so does whoever still holds a promise.
  if (!isShared_ && owned_->requests == 0) owned_->stop.raise();
  queue_->push([owned = owned_] { owned->keep(nullptr); });
  reportMemory(0);
}

void NativeState::construct(Arguments info) {
  const Napi::Object spec = readObject(info[0]);
  const std::vector<int> devices = readDevices(spec.Get("devices"));
  require(std::has_single_bit(devices.size()) && devices.size() <= kMaxShards,
          "a power of two of shards");
  const int globalBits = std::countr_zero(devices.size());
  const KernelSpec kernel = readKernelSpec(spec);
  shape_ = {kernel.precision,
            static_cast<int>(readInteger(spec.Get("localBits"), kMaxAddressBits - globalBits + 1)),
            static_cast<uint32_t>(devices.size()), 0, static_cast<uint32_t>(devices.size())};
  std::optional<Sharing> sharing;
  if (!spec.Get("sharing").IsUndefined()) {
    if constexpr (!kIsWasm)
      sharing = readSharing(readObject(spec.Get("sharing")), kernel.isOnGpus());
    require(isShared_ = sharing.has_value(), "a build that has ranks");
  }
  require(uint64_t{amplitudeBytes(shape_.precision)} << (shape_.localBits + globalBits) <= SIZE_MAX,
          "a state that can be addressed");

  const int threads = std::max<int>(1, readInteger(spec.Get("threads"), kMaxThreads + 1));
  const Controls controls{threads, owned_->stop, log_ = SpanLog(spec.Get("isTimed").ToBoolean())};
  const auto first = devices.begin() + shape_.firstOwn;
  const std::vector<int> own(first, first + shape_.ownCount);
  std::function<std::unique_ptr<Backend>()> create;
  if (!kernel.isOnGpus()) {
    create = [shape = shape_, &set = *kernel.instructionSet, controls] {
      return createCpuBackend(shape, set, controls);
    };
  } else if constexpr (kIsWasm) {
    require(false, "a build that has GPUs");
  } else if (const Napi::Value paging = spec.Get("paging"); paging.IsUndefined()) {
    create = [shape = shape_, own, controls] { return createGpuBackend(shape, own, controls.log); };
  } else {
    create = [shape = shape_, paging = readPaging(readObject(paging), shape_, own), controls] {
      return createPagedBackend(shape, paging, controls);
    };
  }
  if constexpr (!kIsWasm) {
    if (sharing) {
      create = [shape = shape_, sharing, controls, create] {
        return createSharedBackend(shape, *sharing, controls.log, create);
      };
    }
  }
  tileShape_ = kernel.tileShape();
  require(shape_.localBits >= tileShape_.minTileBits, "a shard that holds a tile");

  info.This().As<Napi::Object>().TypeTag(&kTypeTag);
  queue_.emplace(owned_->stop).push([owned = owned_, create] {
    try {
      owned->stop.throwIfRaised();
      owned->keep(create());
    } catch (...) {
      owned->failure = std::current_exception();
    }
  });
  // Only a hint to the collector, which takes no figure beyond the host's address space.
  reportMemory(std::min<uint64_t>(shape_.shardBytes() * shape_.ownCount, uint64_t{1} << 32));
}

Napi::Value NativeState::locateShards(Arguments) {
  return request([](Backend& backend) { return typedArray<int32_t>(backend.locateShards()); });
}

Napi::Value NativeState::runPass(Arguments info) {
  const std::span<const double> numbers = readArray<double>(info[1]);
  require(numbers.size() <= kMaxPassNumbers, "a shorter pass");
  TileProgram program = decodeTileProgram(
      readArray<uint32_t>(info[0]), {numbers.begin(), numbers.end()}, tileShape_, shape_.localBits);
  program.sliceBits = readLocalBits(readNumber(info[3]));
  program.slice = readLocalBits(readNumber(info[4]));
  require((program.sliceBits & ~program.outer) == 0 && (program.slice & ~program.sliceBits) == 0,
          "a slice of the pass's tiles");
  program.outer ^= program.sliceBits;
  return command([program = std::move(program), shards = readShards(info[2])](Backend& backend) {
    backend.runPass(program, shards);
  });
}

Napi::Value NativeState::applyWideGate(Arguments info) {
  WideGate gate{};
  gate.sets = readRegion(info[2], info[3]);
  readRows<1>(info[0], [&](const double* position) {
    require(gate.targetCount < kMaxWideTargets, "fewer targets");
    gate.targets[gate.targetCount++] = addressBit(integerBelow(*position, shape_.localBits));
  });
  const Address targets = gate.offset(~0u);
  require(gate.targetCount > 0 && countBits(targets) == gate.targetCount, "distinct targets");
  require((targets & (gate.sets.free | gate.sets.fixed)) == 0, "no address bit in two roles");
  const std::span<const char> matrix = readAmplitudes(info[1], shape_.precision);
  require(matrix.size() == amplitudeBytes(shape_.precision) << 2 * gate.targetCount,
          "a matrix of the targets' size");
  return command([gate, matrix = std::vector(matrix.begin(), matrix.end()),
                  shards = readShards(info[4])](Backend& backend) {
    backend.applyWideGate(gate, matrix, shards);
  });
}

Napi::Value NativeState::transfer(Arguments info) {
  std::vector<Transfer> step;
  readRows<5>(info[0], [&](const double* row) {
    const Transfer transfer{readShard(row[0]), readShard(row[1]), readLocalBits(row[2]),
                            readLocalBits(row[3]), readLocalBits(row[4])};
    require(((transfer.fixed | transfer.partnerFixed) & transfer.free) == 0,
            "no address bit both free and fixed");
    require(step.empty() || transfer.free == step[0].free, "the same free bits throughout a step");
    step.push_back(transfer);
  });
  require(touchesNothingTwice(step), "no amplitude in two transfers of a step");
  return command([step = std::move(step), asleep = readLocalBits(readNumber(info[1]))](
                     Backend& backend) { backend.transfer(step, asleep); });
}

Napi::Value NativeState::clear(Arguments info) {
  const Region region = readRegion(info[0], info[1]);
  return command(
      [region, shards = readShards(info[2])](Backend& backend) { backend.clear(region, shards); });
}

Napi::Value NativeState::copyOut(Arguments info) {
  const uint32_t slot = readInteger(info[0], kMaxSlots);
  const Address free = readLocalBits(readNumber(info[1]));
  return request([slot, free, shards = readShards(info[2])](Backend& backend) {
    backend.copyOut(slot, free, shards);
    return nothing;
  });
}

Napi::Value NativeState::copyBack(Arguments info) {
  const uint32_t slot = readInteger(info[0], kMaxSlots);
  const Address free = readLocalBits(readNumber(info[1]));
  return command([slot, free, shards = readShards(info[2])](Backend& backend) {
    backend.copyBack(slot, free, shards);
  });
}

Napi::Value NativeState::dropCopies(Arguments) {
  return command([](Backend& backend) { backend.dropCopies(); });
}

Napi::Value NativeState::write(Arguments info) {
  const std::span<const char> bytes = readAmplitudes(info[2], shape_.precision);
  const Range range = readRange(readNumber(info[0]), readNumber(info[1]),
                                bytes.size() / amplitudeBytes(shape_.precision));
  return command([range, bytes = std::vector(bytes.begin(), bytes.end())](Backend& backend) {
    backend.write(range, bytes.data());
  });
}

Napi::Value NativeState::read(Arguments info) {
  std::vector<Range> ranges;
  uint64_t count = 0;
  readRows<3>(info[0], [&](const double* row) {
    count += ranges.emplace_back(readRange(row[0], row[1], row[2])).count;
    require(count <= kMaxBatch, "a smaller batch");
  });
  return request(
      [ranges = std::move(ranges), count, precision = shape_.precision](Backend& backend) {
        std::vector<char> bytes(count * amplitudeBytes(precision));
        backend.read(ranges, bytes.data());
        return precision == Precision::kSingle ? typedArray<float>(std::move(bytes))
                                               : typedArray<double>(std::move(bytes));
      });
}

Napi::Value NativeState::readOwn(Arguments info) {
  const Range range = readRange(readNumber(info[0]), readNumber(info[1]), readNumber(info[2]));
  require(shape_.owns(range.shard), "a shard of this rank's");
  require(range.count <= kMaxBatch, "a smaller batch");
  return request([range, precision = shape_.precision](Backend& backend) {
    std::vector<char> bytes(range.count * amplitudeBytes(precision));
    if (auto* whole = dynamic_cast<SharedBackend*>(&backend)) {
      whole->readOwn({range}, bytes.data());
    } else {
      backend.read({range}, bytes.data());
    }
    return typedArray<uint8_t>(std::move(bytes));
  });
}

Napi::Value NativeState::drain(Arguments) {
  return request([](Backend&) { return nothing; });
}

Napi::Value NativeState::synchronize(Arguments) {
  return request([log = log_](Backend& backend) {
    backend.synchronize();
    return typedArray<double>(log.take());
  });
}

Napi::Value NativeState::abandon(Arguments info) {
  if (!isShared_) owned_->stop.raise();
  return info.Env().Undefined();
}

Napi::Value NativeState::dispose(Arguments info) {
  WorkQueue& tasks = queue();
  const Reply reply(info.Env());
  tasks.push([owned = owned_, reply] {
    reply.settle([&] {
      owned->keep(nullptr);
      return nothing;
    });
  });
  queue_.reset();
  reportMemory(0);
  return reply.promise();
}

WorkQueue& NativeState::queue() {
  require(queue_.has_value(), "a state that has not been disposed");
  return *queue_;
}

Napi::Value NativeState::command(std::function<void(Backend&)> work) {
  queue().push([owned = owned_, work = std::move(work)] {
    try {
      if (!owned->failure && !owned->stop.isRaised()) work(*owned->backend);
    } catch (...) {
      owned->failure = std::current_exception();
    }
  });
  return Env().Undefined();
}

Napi::Value NativeState::request(std::function<Result(Backend&)> work) {
  WorkQueue& tasks = queue();
  const Reply reply(Env());
  owned_->requests++;
  tasks.push([owned = owned_, work = std::move(work), reply] {
    reply.settle([&] {
      owned->stop.throwIfRaised();
      if (owned->failure) std::rethrow_exception(owned->failure);
      Result result = work(*owned->backend);
      owned->stop.throwIfRaised();
      return result;
    });
    owned->requests--;
  });
  return reply.promise();
}

/// Tells the garbage collector what dropping this object would free.
void NativeState::reportMemory(int64_t bytes) {
  int64_t total;
  napi_adjust_external_memory(Env(), bytes - reportedBytes_, &total);
  reportedBytes_ = bytes;
}

uint32_t NativeState::readShard(double value) const {
  return static_cast<uint32_t>(integerBelow(value, shape_.shardCount));
}

Shards NativeState::readShards(const Napi::Value& value) const {
  Shards shards;
  readRows<1>(value, [&](const double* row) {
    const uint32_t shard = readShard(*row);
    require(shards.empty() || shard > shards.back(), "shards in increasing order");
    shards.push_back(shard);
  });
  return shards;
}

Address NativeState::readLocalBits(double value) const {
  return integerBelow(value, addressBit(shape_.localBits));
}

Region NativeState::readRegion(const Napi::Value& free, const Napi::Value& fixed) const {
  const Region region{readLocalBits(readNumber(free)), readLocalBits(readNumber(fixed))};
  require((region.free & region.fixed) == 0, "no address bit both free and fixed");
  return region;
}

Range NativeState::readRange(double shard, double start, double count) const {
  const Address first = readLocalBits(start);
  const Range range{readShard(shard), first,
                    integerBelow(count, addressBit(shape_.localBits) - first + 1)};
  require(range.count > 0, "a range that is not empty");
  return range;
}

}  // namespace qsim::addon

// The checking device: GPUs in host memory, which fail on what real ones may let pass. That is a
// wrong current device, a peer's memory touched without access, an access out of bounds, two
// accesses that no event orders, or an upload whose source is reused too early. The tests choose
// the machine, and can fail or drop any call.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <utility>

#include "backend/span_log.hpp"
#include "checking.hpp"
#include "checking_memory.hpp"
#include "failure.hpp"
#include "gpu/machine/gpu_links.hpp"
#include "gpu/machine/gpu_survey.hpp"
#include "host_kernels.hpp"

namespace qsim::checking {
namespace {

/// Small, so that modest states have several tiles.
/// The first two GPUs have room for the largest tiles, and the others have not.
constexpr GpuLimits limitsOf(int device) {
  return {2, device < 2 ? 128u << 10 : 64u << 10};
}

/// CUDA starts each thread on GPU 0, but code that relies on that is wrong.
thread_local int currentDevice = -1;

/// Marks a call. CUDA tears itself down in an exit handler that its first call registers, and a
/// call that runs at that time or later may crash. Here it always does.
class CallScope {
 public:
  CallScope() {
    [[maybe_unused]] static const int registered = std::atexit([] {
      if (calls_.exchange(kTornDown) != 0) crash();
    });
    if (calls_++ < 0) crash();
  }

  ~CallScope() { calls_--; }

 private:
  static constexpr int kTornDown = -(1 << 30);

  static void crash() {
    std::fputs("checking device: a call ran while the process exited\n", stderr);
    std::abort();
  }

  static inline std::atomic<int> calls_ = 0;
};

class CheckingRuntime final : public GpuRuntime {
 public:
  void install(const Machine& machine) {
    std::lock_guard lock(mutex_);
    machine_ = machine;
    disturbance_ = {};
    keepsCalls_ = false;
    report_ = {{},
               {},
               0,
               std::vector<size_t>(machine.bytes.size()),
               std::vector<bool>(machine.bytes.size())};
    peers_.assign(machine.bytes.size(), {});
    memory_ = {};
    streams_.clear();
    events_.clear();
    uploads_.clear();
  }

  void disturb(const Disturbance& disturbance) {
    std::lock_guard lock(mutex_);
    disturbance_ = disturbance;
    counted_ = 0;
    keepsCalls_ = true;
    report_.calls.clear();
  }

  Report report() {
    std::lock_guard lock(mutex_);
    report_.resources = memory_.allocations() + pinned_ + streams_.size() + events_.size();
    return report_;
  }

  int deviceCount() override {
    return ask<int>("deviceCount", [&] {
      if (machine_.hasOldDriver) throw driverTooOld(12020, 13000);
      return machine_.bytes.size();
    });
  }

  bool canAccessPeer(int device, int peer) override {
    return ask<bool>("canAccessPeer", [&] { return link(device, peer) != kNoAccess; });
  }

  bool hasNativeAtomics(int device, int peer) override {
    return ask<bool>("hasNativeAtomics", [&] { return link(device, peer) == kNvLink; });
  }

  int deviceOf(const void* memory) override {
    return ask<int>("deviceOf", [&] { return memory_.deviceOf(memory); });
  }

  void setDevice(int device) override {
    call("setDevice", [&] {
      expect(exists(device), "there is no such GPU");
      if (machine_.bytes[device] == 0) throw Failure(Failure::Kind::kDevice, "the GPU is busy");
      currentDevice = device;
      report_.hasContext[device] = true;
    });
  }

  GpuDescription describeDevice(int device) override {
    return ask<GpuDescription>("describeDevice", [&] {
      expect(exists(device), "there is no such GPU");
      // A busy GPU looks like any other until it is selected.
      const size_t bytes = machine_.bytes[device] ? machine_.bytes[device] : size_t{1} << 31;
      return GpuDescription{"Pretend GPU", "GPU-" + std::to_string(device),
                            bytes - memory_.bytesOn(device), bytes,
                            limitsOf(device).sharedBytesPerBlock};
    });
  }

  void loadKernels() override {
    call("loadKernels", [&] {
      if (machine_.withoutKernels.contains(current())) throw noKernelsFor(12, 0);
    });
  }

  size_t freeBytes() override {
    return ask<size_t>("freeBytes",
                       [&] { return machine_.bytes[current()] - memory_.bytesOn(current()); });
  }

  GpuLimits limits() override {
    return ask<GpuLimits>("limits", [&] { return limitsOf(current()); });
  }

  bool enablePeerAccess(int peer) override {
    bool isEnabled = true;
    call("enablePeerAccess", [&] {
      expect(link(current(), peer) != kNoAccess, "peer access was enabled where there is none");
      std::set<int>& peers = peers_[current()];
      if (peers.size() < machine_.maxPeers) peers.insert(peer);
      isEnabled = peers.contains(peer);
    });
    return isEnabled;
  }

  void* allocate(size_t bytes) override {
    return ask<void*>("allocate", [&] {
      const size_t total = memory_.bytesOn(current()) + bytes;
      if (total > machine_.bytes[current()]) {
        throw Failure(Failure::Kind::kOutOfMemory, "the pretend GPU is out of memory");
      }
      report_.peakBytes[current()] = std::max(report_.peakBytes[current()], total);
      return memory_.allocate(current(), bytes);
    });
  }

  void free(void* memory) override {
    finish("free", [&] { memory_.free(memory); });
  }

  void pin(void* memory, size_t bytes) override {
    call("pin", [&] { current(), memory_.pin(memory, bytes); });
  }

  void unpin(void* memory) override {
    finish("unpin", [&] { memory_.free(memory); });
  }

  std::optional<MemoryHandle> exportMemory(void* memory) override {
    return ask<MemoryHandle>("exportMemory", [&] {
      MemoryHandle handle{};
      const Exported exported = memory_.share(memory);
      std::memcpy(handle.data(), &exported, sizeof exported);
      return handle;
    });
  }

  /// As in CUDA, another GPU's memory can be mapped only with peer access.
  void* mapMemory(const MemoryHandle& handle) override {
    return ask<void*>("mapMemory", [&]() -> void* {
      Exported exported;
      std::memcpy(&exported, handle.data(), sizeof exported);
      const char kind =
          exported.device == current() ? char{kNvLink} : link(current(), exported.device);
      if (kind == kNoAccess) return nullptr;
      const bool corrupts = kind == kCorruptsKernels || kind == kCorruptsAll;
      return corrupts ? memory_.allocate(current(), exported.bytes)
                      : memory_.map(current(), exported);
    });
  }

  void unmapMemory(void* memory) override {
    finish("unmapMemory", [&] { memory_.free(memory); });
  }

  Stream createStream(bool) override {
    return ask<Stream>("createStream", [&] { return create(streams_); });
  }

  void destroyStream(Stream stream) override {
    finish("destroyStream", [&] {
      expect(streams_.erase(stream), "there is no such stream");
      finishUploads(stream);
    });
  }

  void synchronize(Stream stream) override {
    finish("synchronize", [&] {
      memory_.finish(find(streams_, stream));
      finishUploads(stream);
    });
  }

  bool isBusy(Stream stream) override {
    return ask<bool>("isBusy", [&] { return find(streams_, stream), false; });
  }

  Event createEvent() override {
    return ask<Event>("createEvent", [&] { return create(events_); });
  }

  void destroyEvent(Event event) override {
    finish("destroyEvent", [&] { expect(events_.erase(event), "there is no such event"); });
  }

  void record(Event event, Stream stream) override {
    call("record", [&] {
      StreamState& mark = find(events_, event);
      expect(mark.device == current(), "an event was recorded on another device's stream");
      mark.clock = onCurrentDevice(stream).clock;
    });
  }

  void wait(Stream stream, Event event) override {
    call("wait", [&] { join(onCurrentDevice(stream).clock, find(events_, event).clock); });
  }

  void synchronize(Event event) override {
    finish("synchronizeEvent", [&] { memory_.finish(find(events_, event)); });
  }

  void stamp(double* to, Stream stream) override {
    queue("stamp", stream, [&] { *to = monotonicMs(); });
  }

  void upload(void* to, const void* from, size_t bytes, Stream stream) override {
    queue("upload", stream, [&] {
      touchOwn(to, bytes, Use::kWrite);
      std::memcpy(to, from, bytes);
      if (memory_.isPinned(from)) return memory_.touch(*working_, from, bytes, Use::kRead);
      uploads_[stream].emplace_back(from, std::string(static_cast<const char*>(from), bytes));
    });
  }

  void download(void* to, const void* from, size_t bytes, Stream stream) override {
    queue("download", stream, [&] {
      touchOwn(from, bytes, Use::kRead);
      if (memory_.isPinned(to)) memory_.touch(*working_, to, bytes, Use::kWrite);
      std::memcpy(to, from, bytes);
    });
  }

  void copyRows(const RowCopy& copy, Stream stream) override {
    queue("copyRows", stream, [&] {
      expect(memory_.isPinned(copy.host.first),
             "rows were copied to or from memory that is not pinned");
      for (size_t row = 0; row < copy.rows * copy.layers; row++) {
        const auto startOn = [&](const RowCopy::Side& side) {
          expect(side.rowPitch >= copy.width && side.layerPitch >= side.rowPitch * copy.rows,
                 "rows overlap");
          return side.first + row % copy.rows * side.rowPitch + row / copy.rows * side.layerPitch;
        };
        char* const device = startOn(copy.device);
        char* const host = startOn(copy.host);
        touchOwn(device, copy.width, copy.uploads ? Use::kWrite : Use::kRead);
        memory_.touch(*working_, host, copy.width, copy.uploads ? Use::kRead : Use::kWrite);
        std::memcpy(copy.uploads ? device : host, copy.uploads ? host : device, copy.width);
      }
    });
  }

  void copyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                Stream stream) override {
    queue("copyPeer", stream, [&] {
      expect(memory_.deviceOf(to) == toDevice && memory_.deviceOf(from) == fromDevice,
             "a peer copy names the wrong device");
      memory_.touch(*working_, from, bytes, Use::kRead);
      memory_.touch(*working_, to, bytes, Use::kWrite);
      std::memcpy(to, from, bytes);
      if (toDevice != fromDevice && link(fromDevice, toDevice) == kCorruptsAll) {
        static_cast<char*>(to)[bytes / 2]++;
      }
    });
  }

  void launch(const Launch& launch, Stream stream) override {
    std::visit([&](const auto& one) { start(one, stream); }, launch);
  }

  void start(const PassLaunch& launch, Stream stream) {
    queue("launchPass", stream, [&] {
      const cuda::CompiledPass& pass = *launch.pass;
      touch({launch.shard, {pass.outer | pass.tile}}, pass.precision, Use::kWrite);
      touchOwn(launch.program, pass.program.size(), Use::kRead);
      run(launch);
    });
  }

  void start(const MoveLaunch& launch, Stream stream) {
    queue(launch.move == Move::kCopy ? "launchCopy" : "launchClear", stream, [&] {
      if (launch.move == Move::kCopy) touch(launch.from, launch.precision, Use::kRead);
      touch(launch.to, launch.precision, Use::kWrite);
      run(launch);
    });
  }

  void start(const SwapLaunch& launch, Stream stream) {
    queue("launchSwap", stream, [&] {
      for (const auto& pair : launch.pairs) {
        for (const auto& [memory, fixed] : pair) {
          touch({memory, {launch.free, fixed}}, launch.precision, Use::kWrite);
        }
      }
      run(launch);
      for (const auto& [own, partner] : launch.pairs) {
        const int peer = memory_.deviceOf(partner.memory);
        const char kind = peer == current() ? char{kNoAccess} : link(current(), peer);
        if (kind != kCorruptsKernels && kind != kCorruptsAll) continue;
        static_cast<char*>(partner.memory)[partner.fixed * amplitudeBytes(launch.precision)]++;
      }
    });
  }

  void start(const LineLaunch& launch, Stream stream) {
    queue("launchLines", stream, [&] {
      for (const auto& [memory, fixed] : launch.regions) {
        touch({memory, {launch.free, fixed}}, launch.precision, Use::kWrite);
      }
      run(launch);
    });
  }

  void start(const WideGateLaunch& launch, Stream stream) {
    queue("launchWideGate", stream, [&] {
      const WideGate& gate = launch.gate;
      touch({launch.shard, {gate.sets.free | gate.offset(~0u), gate.sets.fixed}}, launch.precision,
            Use::kWrite);
      touchOwn(launch.matrix, amplitudeBytes(launch.precision) << 2 * gate.targetCount, Use::kRead);
      run(launch);
    });
  }

  void start(const WeighLaunch& launch, Stream stream) {
    queue("launchWeigh", stream, [&] {
      touch(launch.from, launch.precision, Use::kRead);
      touchOwn(launch.parts, Region{launch.kept}.size() * sizeof(double), Use::kWrite);
      run(launch);
    });
  }

  void start(const OverlapLaunch& launch, Stream stream) {
    queue("launchOverlap", stream, [&] {
      for (void* state : {launch.bra, launch.ket})
        touch({state, {launch.free}}, launch.precision, Use::kRead);
      touchOwn(launch.parts, Region{launch.kept}.size() * sizeof *launch.parts, Use::kWrite);
      run(launch);
    });
  }

  void start(const TraceLaunch& launch, Stream stream) {
    queue("launchTrace", stream, [&] {
      const PartialTrace& trace = launch.trace;
      touch({launch.shard, {trace.kept | trace.pieces | trace.summed}}, launch.precision,
            Use::kRead);
      touchOwn(launch.parts, trace.parts() * sizeof *launch.parts, Use::kWrite);
      run(launch);
    });
  }

  void start(const GatherLaunch& launch, Stream stream) {
    queue("launchGather", stream, [&] {
      touchOwn(launch.addresses, launch.count * sizeof(Address), Use::kRead);
      Address reached = 0;
      for (uint32_t at = 0; at < launch.count; at++) reached |= launch.addresses[at];
      touch({launch.shard, {reached}}, launch.precision, Use::kRead);
      touchOwn(launch.to, launch.count * amplitudeBytes(launch.precision), Use::kWrite);
      run(launch);
    });
  }

  void start(const PauliLaunch& launch, Stream stream) {
    queue("launchPaulis", stream, [&] {
      const PauliPass& pass = launch.pass;
      Address reached = pass.outer | pass.destination;
      for (Address mask : pass.basis) reached |= mask;
      touch({launch.shard, {reached}}, launch.precision,
            pass.destination ? Use::kWrite : Use::kRead);
      touchOwn(launch.terms, launch.termCount * sizeof(PauliTerm), Use::kRead);
      if (!pass.destination)
        touchOwn(launch.parts, launch.blocks * launch.termCount * sizeof(double), Use::kWrite);
      run(launch);
    });
  }

  void start(const ClockLaunch& launch, Stream stream) {
    queue("launchClockSearch", stream, [&] {
      touch({const_cast<void*>(launch.shard), {launch.search.free}}, launch.precision, Use::kRead);
      touchOwn(launch.found, sizeof *launch.found, Use::kWrite);
      touchOwn(launch.clocks, launch.capacity * sizeof(Clock), Use::kWrite);
      run(launch);
    });
  }

  void start(const BatchLaunch& launch, Stream stream) {
    queue("launchBatch", stream, [&] {
      const batch::Queue& own = launch.queue;
      expect(launch.sharedBytes <= limitsOf(current()).sharedBytesPerBlock,
             "a block has too much shared memory");
      touchOwn(own.tasks, own.taskCount * sizeof *own.tasks, Use::kRead);
      for (const batch::Task& task : std::span(own.tasks, own.taskCount)) {
        touchOwn(task.program, sizeof *task.program, Use::kRead);
        const size_t bytes = sizeof(double) * task.points * task.program->inputs;
        if (bytes > 0) touchOwn(task.values, bytes, Use::kRead);
      }
      touchOwn(own.counters, sizeof *own.counters, Use::kWrite);
      touchOwn(own.progress, own.items * sizeof *own.progress, Use::kWrite);
      touchOwn(own.rows, own.rowBytes, Use::kWrite);
      touchOwn(own.scratch, launch.teams * own.scratchBytes, Use::kWrite);
      run(launch);
    });
  }

 private:
  using Effect = Disturbance::Effect;

  /// Violations are also listed, since the caller may swallow the failure.
  template <class Body>
  void call(const char* name, Body body, bool actsIfFailing = false) {
    const CallScope scope;
    std::lock_guard lock(mutex_);
    const Effect effect = count(name);
    try {
      if (effect == Effect::kNone || (effect == Effect::kFail && actsIfFailing)) body();
    } catch (const Violation& violation) {
      report_.violations.push_back(std::string(name) + ": " + violation.what());
      throw Failure(Failure::Kind::kDevice, "checking device: " + report_.violations.back());
    }
    if (effect != Effect::kFail) return;
    throw Failure(
        name == std::string("allocate") ? Failure::Kind::kOutOfMemory : Failure::Kind::kDevice,
        std::string("the pretend GPU failed in ") + name);
  }

  template <class Answer, class Body>
  Answer ask(const char* name, Body body) {
    Answer answer{};
    call(name, [&] { answer = body(); });
    return answer;
  }

  /// A call that waits or releases. If it fails, the work has still ended or the resource is gone.
  template <class Body>
  void finish(const char* name, Body body) {
    call(name, body, true);
  }

  template <class Body>
  void queue(const char* name, Stream stream, Body body) {
    call(name, [&] {
      working_ = &onCurrentDevice(stream);
      working_->clock[working_->number]++;
      body();
    });
  }

  /// A real copy may read its source as late as this. Freed memory does not keep its first bytes.
  void finishUploads(Stream stream) {
    for (const auto& [from, bytes] : std::exchange(uploads_[stream], {})) {
      expect(std::memcmp(from, bytes.data(), bytes.size()) == 0,
             "the source of an upload changed before its stream was synchronised");
    }
    uploads_.erase(stream);
  }

  Effect count(const char* name) {
    if (keepsCalls_) report_.calls.push_back(name);
    if (!disturbance_.call.empty() && disturbance_.call != name) return Effect::kNone;
    const double number = counted_++;
    const bool isHit = number >= disturbance_.first && number <= disturbance_.last;
    return isHit ? disturbance_.effect : Effect::kNone;
  }

  bool exists(int device) const {
    return device >= 0 && device < static_cast<int>(machine_.bytes.size());
  }

  int current() const {
    expect(exists(currentDevice), "this thread has selected no device");
    return currentDevice;
  }

  char link(int device, int peer) const {
    expect(exists(device) && exists(peer) && device != peer, "a link needs two GPUs");
    return machine_.links[device][peer];
  }

  /// An event is kept as a stream is: a device and a clock.
  template <class Handle>
  Handle create(std::map<Handle, StreamState>& table) {
    const Handle handle = reinterpret_cast<Handle>(++lastNumber_);
    table.emplace(handle, StreamState{lastNumber_, current(), {}});
    return handle;
  }

  template <class Handle>
  static StreamState& find(std::map<Handle, StreamState>& table, Handle handle) {
    expect(table.contains(handle), "there is no such stream or event");
    return table.at(handle);
  }

  StreamState& onCurrentDevice(Stream stream) {
    StreamState& state = find(streams_, stream);
    expect(state.device == current(), "the stream's device is not the current one");
    return state;
  }

  void touch(const DeviceRegion& part, Precision precision, Use use) {
    const int owner = memory_.deviceOf(part.memory);
    expect(owner == current() || peers_[current()].contains(owner),
           "a kernel touches a peer's memory without peer access");
    const size_t bytes = amplitudeBytes(precision);
    const Region region{part.region.free * bytes + bytes - 1, part.region.fixed * bytes};
    memory_.touch(*working_, part.memory, region, use);
  }

  void touchOwn(const void* first, size_t bytes, Use use) {
    expect(memory_.deviceOf(first) == current(), "the memory belongs to another device");
    memory_.touch(*working_, first, bytes, use);
  }

  std::mutex mutex_;
  Machine machine_;
  Disturbance disturbance_;
  uint64_t counted_ = 0;
  bool keepsCalls_ = false;
  Report report_;
  /// The peers that each GPU has been given access to.
  std::vector<std::set<int>> peers_;
  Memory memory_;
  size_t pinned_ = 0;
  std::map<Stream, StreamState> streams_;
  std::map<Event, StreamState> events_;
  /// The source of each upload that has not been waited for, and what it held.
  std::map<Stream, std::vector<std::pair<const void*, std::string>>> uploads_;
  uint64_t lastNumber_ = 0;
  /// The stream of the launch or copy that is being checked.
  StreamState* working_ = nullptr;
};

CheckingRuntime& checkingRuntime() {
  static CheckingRuntime* runtime = new CheckingRuntime();
  return *runtime;
}

}  // namespace

void install(const Machine& machine) {
  linkTable().forget();
  checkingRuntime().install(machine);
}

void disturb(const Disturbance& disturbance) {
  checkingRuntime().disturb(disturbance);
}

Report report() {
  return checkingRuntime().report();
}

}  // namespace qsim::checking

qsim::GpuRuntime& qsim::gpuRuntime() {
  return checking::checkingRuntime();
}

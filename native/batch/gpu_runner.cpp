// Runs a batch on one GPU, whose blocks each take whole histories.
#include <algorithm>
#include <cstring>
#include <thread>

#include "batch/runners.hpp"
#include "cpu/thread_pool.hpp"
#include "gpu/gpu_resources.hpp"

namespace qsim::batch {
namespace {

/// What the kernel's registers leave room for on a multiprocessor.
constexpr uint32_t kResidentThreads = 768;
/// Rows are fetched when they fill this much, unless one alone is larger.
constexpr uint64_t kMaxRowBytes = 128 << 20;

constexpr size_t kLargeBytes = 1 << 17;

/// Device memory that grows as needed, and then loses what it held.
class Buffer {
 public:
  char* withRoom(int device, size_t bytes) {
    if (bytes > bytes_) {
      bytes_ = 0;
      memory_ = {};
      memory_ = {device, gpuRuntime().allocate(bytes)};
      bytes_ = bytes;
    }
    return static_cast<char*>(memory_.get());
  }

 private:
  DeviceMemory memory_;
  size_t bytes_ = 0;
};

class GpuRunner final : public Runner {
 public:
  GpuRunner(int device, Precision precision, int threads, size_t memoryBytes, const StopFlag& stop)
      : device_(device), precision_(precision), memoryBytes_(memoryBytes), pool_(threads, stop) {
    runtime_.setDevice(device);
    limits_ = runtime_.limits();
    stream_ = {device, runtime_.createStream()};
  }

  Results run(std::vector<OwnedTask>& tasks) override {
    runtime_.setDevice(device_);
    BatchLaunch launch = shapeLaunch(tasks);
    Job job(tasks, pool_.size());
    launch.teams = std::min(launch.teams, job.items());
    Queue& queue = launch.queue;
    queue.scratch = scratch_.withRoom(device_, launch.teams * queue.scratchBytes);
    queue.rowBytes = rowBytesFor(job);
    queue.rows = rows_.withRoom(device_, queue.rowBytes);
    std::vector<Task> moved = job.tasks();
    const std::vector<uint32_t> progress(job.items());
    const Counters zeros{};
    Counters counters;
    try {
      upload(tasks, moved, progress, queue);
      do {
        pool_.stop().throwIfRaised();
        runtime_.upload(queue.counters, &zeros, sizeof zeros, stream_.get());
        runtime_.launch(launch, stream_.get());
        wait(queue);
        fetch(&counters, queue.counters, sizeof counters);
        fetched_.resize(std::max<size_t>(fetched_.size(), counters.usedBytes / sizeof(double)));
        if (counters.usedBytes > 0) fetch(fetched_.data(), queue.rows, counters.usedBytes);
        collect(job, counters.usedBytes);
      } while (counters.isUnfinished);
    } catch (...) {
      // Copies that are under way use this function's memory.
      ignoreFailure([&] { runtime_.synchronize(stream_.get()); });
      throw;
    }
    return job.finish();
  }

 private:
  BatchLaunch shapeLaunch(const std::vector<OwnedTask>& tasks) const {
    BatchLaunch launch{precision_, {}, 0, 32, 0, limits_.sharedBytesPerBlock};
    for (const OwnedTask& owned : tasks) {
      const Program& program = owned.compiled->program();
      const size_t bytes = amplitudeBytes(precision_);
      launch.threads = std::clamp(1u << program.tileBits >> 3, launch.threads, 32 * kMaxWarps);
      launch.sharedBytes = std::max<size_t>(
          launch.sharedBytes, kWorkbenchBytes + (program.states() * bytes << program.tileBits));
      launch.queue.scratchBytes =
          std::max(launch.queue.scratchBytes, Scratch(program, bytes).bytes);
    }
    require(launch.sharedBytes <= limits_.sharedBytesPerBlock, "a program for this GPU");
    // The driver keeps 1 KiB of each block's shared memory.
    const uint32_t resident =
        std::min(kResidentThreads / launch.threads,
                 (limits_.sharedBytesPerBlock + 1024) / (launch.sharedBytes + 1024));
    launch.teams = std::clamp<uint64_t>(memoryBytes_ / launch.queue.scratchBytes, 1,
                                        resident * limits_.multiprocessors);
    return launch;
  }

  /// Room for all the rows if each shot has its own, and at least for the largest row.
  static uint64_t rowBytesFor(const Job& job) {
    uint64_t largest = 0, all = 0;
    for (const Task& task : job.tasks()) {
      const Program& program = *task.program;
      const uint64_t whole =
          Row::bytes(program, Row::roomFor(program, std::min(task.shots, kSampleLot)));
      const uint64_t parted =
          Row::bytes(program, Row::roomFor(program, 2) / 2) * (task.to - task.from);
      largest = std::max(largest, whole);
      all += std::min(kMaxRowBytes, whole + (program.events.size > 0 ? parted : 0)) * task.points;
    }
    return std::max(largest, std::min(all, kMaxRowBytes));
  }

  void upload(const std::vector<OwnedTask>& owned, std::vector<Task>& tasks,
              const std::vector<uint32_t>& progress, Queue& queue) {
    // The first time round only measures. Small items travel together, since each copy has a cost.
    for (const bool isReal : {false, true}) {
      char* start = isReal ? inputs_.withRoom(device_, inputBytes_) : nullptr;
      size_t small = 0, large = staged_.size();
      const auto place = [&]<class Item>(const Item* from, size_t bytes) {
        size_t& used = bytes < kLargeBytes ? small : large;
        Item* to = isReal && bytes > 0 ? reinterpret_cast<Item*>(start + used) : nullptr;
        if (to && from && bytes < kLargeBytes) std::memcpy(&staged_[used], from, bytes);
        if (to && from && bytes >= kLargeBytes) runtime_.upload(to, from, bytes, stream_.get());
        used += (bytes + 15) / 16 * 16;
        return to;
      };
      const auto placeAll = [&](const auto& items) {
        return place(items.data(), std::span(items).size_bytes());
      };
      for (size_t at = 0; at < tasks.size(); at++) {
        tasks[at].program = place(&owned[at].compiled->program(), owned[at].compiled->bytes());
        tasks[at].values = place(owned[at].values.get(), sizeof(double) * tasks[at].points *
                                                             owned[at].compiled->program().inputs);
        tasks[at].weights = placeAll(owned[at].weights);
        tasks[at].start = placeAll(owned[at].start);
      }
      queue.tasks = placeAll(tasks);
      queue.taskCount = tasks.size();
      queue.progress = placeAll(progress);
      queue.items = progress.size();
      queue.counters = place(static_cast<const Counters*>(nullptr), sizeof(Counters));
      if (isReal) return runtime_.upload(start, staged_.data(), small, stream_.get());
      inputBytes_ = small + large - staged_.size();
      staged_.resize(small);
    }
  }

  /// Passes a stop on to the kernel meanwhile.
  void wait(const Queue& queue) {
    constexpr int kBusyPolls = 1000;
    for (int polls = 0; runtime_.isBusy(stream_.get()); polls++) {
      if (pool_.stop().isRaised()) {
        static const uint32_t kStopped = 1;
        const OwnedStream other{device_, runtime_.createStream()};
        runtime_.upload(&queue.counters->isStopped, &kStopped, sizeof kStopped, other.get());
        runtime_.synchronize(other.get());
        pool_.stop().throwIfRaised();
      }
      if (polls > kBusyPolls) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  void fetch(void* to, const void* from, size_t bytes) {
    runtime_.download(to, from, bytes, stream_.get());
    runtime_.synchronize(stream_.get());
  }

  void collect(Job& job, size_t bytes) {
    constexpr size_t kShotsAtOnce = 4096;
    std::vector<Row*> rows;
    std::vector<size_t> starts{0};
    char* first = reinterpret_cast<char*>(fetched_.data());
    for (size_t at = 0, shots = 0; at < bytes;) {
      Row& row = *reinterpret_cast<Row*>(first + at);
      const Program& program = *job.taskOf(row.item).program;
      at += Row::bytes(program, row.clockRoom);
      job.addOutputs(row);
      if (!program.hasCounts) continue;
      rows.push_back(&row);
      if ((shots += row.shots + 8) < kShotsAtOnce) continue;
      starts.push_back(rows.size());
      shots = 0;
    }
    starts.push_back(rows.size());
    pool_.forEach(starts.size() - 1, [&](uint64_t part, int thread) {
      for (size_t at = starts[part]; at < starts[part + 1]; at++) job.addShots(*rows[at], thread);
    });
  }

  GpuRuntime& runtime_ = gpuRuntime();
  const int device_;
  const Precision precision_;
  const size_t memoryBytes_;
  GpuLimits limits_;
  ThreadPool pool_;
  OwnedStream stream_;
  Buffer inputs_, scratch_, rows_;
  size_t inputBytes_ = 0;
  std::vector<char> staged_;
  std::vector<double> fetched_;
};

}  // namespace

Shape gpuShape(size_t sharedBytes, Precision precision) {
  // Three blocks of 64 KiB share a multiprocessor of Hopper's, and two of 32 KiB one of most
  // others.
  const size_t tileBytes = sharedBytes >= 2 * ((64 << 10) + kWorkbenchBytes) ? 64 << 10 : 32 << 10;
  return {precision, 3, precision == Precision::kSingle ? 4u : 3u, tileBytes, false};
}

std::unique_ptr<Runner> createGpuRunner(int device, Precision precision, int threads,
                                        size_t memoryBytes, const StopFlag& stop) {
  return std::make_unique<GpuRunner>(device, precision, threads, memoryBytes, stop);
}

}  // namespace qsim::batch

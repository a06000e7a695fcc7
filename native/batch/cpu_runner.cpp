// Runs a batch on cores, each of which takes whole histories.
#include <algorithm>
#include <atomic>
#include <bit>

#include "batch/runners.hpp"
#include "batch/tableau.hpp"
#include "cpu/thread_pool.hpp"
#include "kernels/cpu/compiled_pass.hpp"

namespace qsim::batch {
namespace {

/// Half of the smallest second-level cache that is common. A tile for the first level is slower.
constexpr size_t kTileBytes = 256 << 10;

class Worker final : public cpu::BatchHost {
 public:
  explicit Worker(const StopFlag& stop) : stop_(stop) {}

  void poll() override { stop_.throwIfRaised(); }
  Row* reserve(uint64_t bytes) override { return row_ = static_cast<Row*>(roomIn(rows_, bytes)); }

  void run(Job& job, uint32_t item, int thread, uint32_t (*kernel)(const cpu::BatchJob&),
           size_t amplitudeBytes) {
    const Task& task = job.taskOf(item);
    const Program& program = *task.program;
    const uint32_t chunk = (item - task.firstItem) % task.chunks;
    cpu::BatchJob own{&task,
                      item,
                      task.chunkStart(chunk),
                      roomIn(tiles_, program.states() * amplitudeBytes << program.tileBits),
                      static_cast<char*>(roomIn(scratch_, Scratch(program, amplitudeBytes).bytes)),
                      this};
    while (own.shot < task.chunkStart(chunk + 1)) {
      poll();
      row_ = nullptr;
      own.shot = program.isClifford ? simulateClifford(own) : kernel(own);
      if (!row_) continue;
      job.addOutputs(*row_);
      job.addShots(*row_, thread);
    }
  }

 private:
  using Memory = std::vector<cpu::VectorBlock>;

  static void* roomIn(Memory& memory, size_t bytes) {
    const size_t blocks = bytes / sizeof(cpu::VectorBlock) + 1;
    if (memory.size() < blocks) memory = Memory(blocks);
    return memory.data();
  }

  const StopFlag stop_;
  Memory tiles_, scratch_, rows_;
  Row* row_ = nullptr;
};

class CpuRunner final : public Runner {
 public:
  CpuRunner(const cpu::InstructionSet& set, Precision precision, int threads, size_t memoryBytes,
            const StopFlag& stop)
      : kernel_(precision == Precision::kSingle ? set.batch->runSingle : set.batch->runDouble),
        amplitudeBytes_(amplitudeBytes(precision)),
        memoryBytes_(memoryBytes),
        isInline_(threads == 0),
        workers_(std::max(threads, 1), Worker(stop)),
        pool_(workers_.size(), stop) {}

  Results run(std::vector<OwnedTask>& tasks) override {
    uint64_t memberBytes = 1;
    for (const OwnedTask& owned : tasks) {
      memberBytes =
          std::max(memberBytes, Scratch(owned.compiled->program(), amplitudeBytes_).bytes);
    }
    const uint32_t width = std::clamp<uint64_t>(memoryBytes_ / memberBytes, 1, workers_.size());
    Job job(tasks, width);
    // Threads take runs of items, which are short enough for them to finish together.
    const uint32_t length = std::max(job.items() / (64 * width), 1u);
    std::atomic<uint64_t> next = 0;
    const auto serve = [&](uint64_t team, int) {
      for (uint64_t first; (first = next.fetch_add(length)) < job.items();) {
        for (uint64_t item = first; item < std::min<uint64_t>(first + length, job.items());
             item++) {
          workers_[team].run(job, item, team, kernel_, amplitudeBytes_);
        }
      }
    };
    if (isInline_)
      serve(0, 0);
    else
      pool_.forEach(std::min(width, job.items()), serve);
    return job.finish();
  }

 private:
  uint32_t (*const kernel_)(const cpu::BatchJob&);
  const size_t amplitudeBytes_;
  const size_t memoryBytes_;
  const bool isInline_;
  std::vector<Worker> workers_;
  ThreadPool pool_;
};

}  // namespace

Shape cpuShape(const cpu::InstructionSet& set, Precision precision) {
  const uint32_t laneBits = std::countr_zero(2 * set.vectorBytes / amplitudeBytes(precision));
  return {precision, laneBits, 4, kTileBytes, false};
}

std::unique_ptr<Runner> createCpuRunner(const cpu::InstructionSet& set, Precision precision,
                                        int threads, size_t memoryBytes, const StopFlag& stop) {
  return std::make_unique<CpuRunner>(set, precision, threads, memoryBytes, stop);
}

}  // namespace qsim::batch

// The GPU's batch kernel on the host, with one thread for a block.
#include "host_kernels.hpp"
#include "kernels/batch/team_loop.hpp"
#include "kernels/cpu/compiled_pass.hpp"

namespace qsim::checking {
namespace {

struct OneThread {
  const batch::Queue& queue;

  bool isStopped() const { return queue.counters->isStopped; }
  static uint32_t rank() { return 0; }
  static uint32_t size() { return 1; }
  static void sync() {}
  static bool any(bool own) { return own; }
  static uint32_t increment(uint32_t& counter) { return counter++; }
  static void addTo(double* sums, uint32_t at, double value) {
    sums[at * batch::kMaxWarps] += value;
  }
  static uint32_t earliest(double, uint32_t index, double*) { return index; }

  /// Only a few rows have room, so that most jobs take several launches.
  batch::Row* reserve(uint64_t bytes) const {
    const uint64_t start = queue.counters->usedBytes;
    if (start + bytes > queue.rowBytes || start > 4096) return nullptr;
    queue.counters->usedBytes += bytes;
    return reinterpret_cast<batch::Row*>(queue.rows + start);
  }
};

}  // namespace

void run(const BatchLaunch& launch) {
  std::vector<cpu::VectorBlock> shared(launch.sharedBytes / sizeof(cpu::VectorBlock));
  const auto serve = launch.precision == Precision::kSingle ? batch::serve<float, OneThread>
                                                            : batch::serve<double, OneThread>;
  serve(launch.queue, {launch.queue}, launch.teams - 1, shared.front().bytes);
}

}  // namespace qsim::checking

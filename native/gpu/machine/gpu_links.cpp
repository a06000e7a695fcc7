#include "gpu/machine/gpu_links.hpp"

#include <set>

#include "gpu/gpu_exchange.hpp"

namespace qsim {
namespace {

bool enableBothWays(int a, int b) {
  GpuRuntime& runtime = gpuRuntime();
  const auto enable = [&](int device, int peer) {
    runtime.setDevice(device);
    return runtime.enablePeerAccess(peer);
  };
  return runtime.canAccessPeer(a, b) && runtime.canAccessPeer(b, a) && enable(a, b) && enable(b, a);
}

/// Whether two small shards trade their patterns over `link`, each GPU doing half the work.
bool carriesPattern(int a, int b, Link link) {
  constexpr Address kHalf = addressBit(13);
  constexpr size_t kBytes = 2 * kHalf * amplitudeBytes(Precision::kDouble);
  // Memory that an earlier test left behind must not pass for this one's.
  static uint64_t seed = 0;
  const std::vector<uint64_t> patterns[2] = {testPattern(kBytes, seed++),
                                             testPattern(kBytes, seed++)};
  GpuShards shards({a, b}, kBytes);
  for (int i : {0, 1}) {
    shards[i].upload(shards[i].memory(), patterns[i].data(), kBytes);
  }
  GpuExchange exchange(shards, Precision::kDouble, {{{a, b}, link}});
  exchange.run({{0, 1, kHalf - 1, 0, 0}, {1, 0, kHalf - 1, kHalf, kHalf}});
  exchange.finish();
  std::vector<uint64_t> found(patterns[0].size());
  for (int i : {0, 1}) {
    shards[i].fetch(found.data(), shards[i].memory(), kBytes);
    if (found != patterns[1 - i]) return false;
  }
  return true;
}

Link establish(int a, int b) {
  const bool hasPeerAccess = enableBothWays(a, b);
  for (Route route : {Route::kDirect, Route::kPeerCopies, Route::kHost}) {
    if (route == Route::kDirect && !hasPeerAccess) continue;
    if (carriesPattern(a, b, {route, hasPeerAccess})) return {route, hasPeerAccess};
  }
  throw Failure(Failure::Kind::kDevice,
                "a test pattern was corrupted on every route between GPUs " + std::to_string(a) +
                    " and " + std::to_string(b) +
                    ", even through the host; leave the faulty one out with --gpu-ids");
}

}  // namespace

Links LinkTable::connect(const std::vector<int>& devices) {
  const std::set<int> distinct(devices.begin(), devices.end());
  std::lock_guard lock(mutex_);
  Links links;
  for (int a : distinct) {
    for (int b : distinct) {
      if (a >= b) continue;
      if (!known_.contains({a, b})) known_.emplace(std::pair{a, b}, establish(a, b));
      links[{a, b}] = known_.at({a, b});
    }
  }
  return links;
}

void LinkTable::forget() {
  std::lock_guard lock(mutex_);
  known_.clear();
}

LinkTable& linkTable() {
  // Never destroyed, because a state's thread may still be running when the process exits.
  static LinkTable* table = new LinkTable();
  return *table;
}

}  // namespace qsim

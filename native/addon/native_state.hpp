#pragma once

#include <napi.h>

#include <atomic>
#include <mutex>
#include <optional>

#include "addon/arguments.hpp"
#include "addon/reply.hpp"
#include "backend/stop_flag.hpp"
#include "backend/work_queue.hpp"
#include "ranks/rank_backend.hpp"

namespace qsim::addon {

/// The shards of one state. src/platform/native.ts describes the methods.
///
/// Commands are checked and copied at once, and run later, in order. Those that return no promise
/// report a failure through every later promise.
class NativeState : public Napi::ObjectWrap<NativeState> {
 public:
  static Napi::Function define(Napi::Env env);

  explicit NativeState(Arguments info);
  ~NativeState() override;

 private:
  /// What the queue's thread owns. It outlives this object if that is collected during a command.
  struct Owned {
    std::shared_ptr<Backend> backend;
    std::exception_ptr failure;
    StopFlag stop;
    /// The requests that have not been answered.
    std::atomic<size_t> requests = 0;
    std::mutex mutex;

    /// Only the queue's thread changes the back end, but another state's may take a share in it.
    void keep(std::shared_ptr<Backend> other) {
      std::lock_guard lock(mutex);
      backend.swap(other);
    }

    std::shared_ptr<Backend> share() {
      std::lock_guard lock(mutex);
      return backend;
    }
  };

  static constexpr napi_type_tag kTypeTag = {0x7173696d20737461, 0x9d41c2b07e5a36f8};

  template <Napi::Value (NativeState::*kMethod)(Arguments)>
  Napi::Value call(Arguments info) {
    return guarded(info.Env(), [&] { return (this->*kMethod)(info); });
  }

  void construct(Arguments info);
  Napi::Value locateShards(Arguments info);
  Napi::Value runPass(Arguments info);
  Napi::Value applyWideGate(Arguments info);
  Napi::Value transfer(Arguments info);
  Napi::Value clear(Arguments info);
  Napi::Value copyOut(Arguments info);
  Napi::Value copyBack(Arguments info);
  Napi::Value dropCopies(Arguments info);
  Napi::Value write(Arguments info);
  Napi::Value read(Arguments info);
  Napi::Value weigh(Arguments info);
  Napi::Value sample(Arguments info);
  Napi::Value listLikely(Arguments info);
  Napi::Value runPaulis(Arguments info);
  Napi::Value overlap(Arguments info);
  Napi::Value traceOut(Arguments info);
  Napi::Value expect(Arguments info);
  Napi::Value gather(Arguments info);
  Napi::Value readOwn(Arguments info);
  Napi::Value drain(Arguments info);
  Napi::Value routes(Arguments info);
  Napi::Value whyStaged(Arguments info);
  Napi::Value synchronize(Arguments info);
  Napi::Value abandon(Arguments info);
  Napi::Value dispose(Arguments info);

  WorkQueue& queue();
  Napi::Value command(std::function<void(Backend&)> work);
  Napi::Value request(std::function<Result(Backend&)> work);
  void reportMemory(int64_t bytes);

  Sharing readSharing(const Napi::Object& spec, bool isOnGpus);
  uint32_t readShard(double value) const;
  Shards readShards(const Napi::Value& value) const;
  Address readLocalBits(double value) const;
  Region readRegion(const Napi::Value& free, const Napi::Value& fixed) const;
  PauliPass readPauliPass(const Napi::Object& spec) const;
  std::vector<ShardSearch> readSearches(const Napi::Object& spec, ClockSearch& search) const;
  Range readRange(double shard, double start, double count) const;

  StateShape shape_{};
  TileShape tileShape_{};
  SpanLog log_;
  bool isShared_ = false;
  int64_t reportedBytes_ = 0;
  std::shared_ptr<Owned> owned_ = std::make_shared<Owned>();
  std::optional<WorkQueue> queue_;
};

}  // namespace qsim::addon

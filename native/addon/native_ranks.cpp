// What the addon offers to the ranks of an MPI job. src/platform/native.ts describes it.
#include <future>

#include "addon/addon.hpp"
#include "addon/arguments.hpp"
#include "addon/native_state.hpp"
#include "gpu/gpu_runtime.hpp"
#include "ranks/job.hpp"

namespace qsim::addon {
namespace {

constexpr const char* kRouteNames[] = {"ipc", "device", "staged"};

/// MPI is started and finished on one thread. The caller waits for it.
void onMpiThread(std::function<void()> work) {
  static WorkQueue* queue = new WorkQueue({}, WorkQueue::Owner::kProcess);
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(work));
  std::future<void> finished = task->get_future();
  queue->push([task] { (*task)(); });
  finished.get();
}

Result strings(std::vector<std::string> values) {
  return [values = std::move(values)](Napi::Env env) { return toArray(env, values); };
}

SharedBackend& shared(Backend& backend) {
  auto* found = dynamic_cast<SharedBackend*>(&backend);
  require(found != nullptr, "a state that ranks share");
  return *found;
}

Napi::Value join(Arguments info) {
  onMpiThread([path = readString(info[0])] { Job::join(path); });
  const World& world = Job::current().world();
  return typedArray<int32_t>(std::vector<int32_t>{world.rank, world.size})(info.Env());
}

Napi::Value gather(Arguments info) {
  return inBackground(
      info.Env(), [channel = readInteger(info[0], kWholeNumberLimit), own = readString(info[1])] {
        return strings(gatherFromAll(channel, own));
      });
}

Napi::Value announce(Arguments info) {
  Farewell farewell{static_cast<int>(readInteger(info[0], 256)), info[1].ToBoolean(), {}};
  readString(info[2]).copy(farewell.message, sizeof farewell.message - 1);
  Job::current().announce(farewell);
  return info.Env().Undefined();
}

Napi::Value farewells(Arguments info) {
  Napi::Array list = Napi::Array::New(info.Env());
  for (const auto& [rank, farewell] : Job::current().farewells()) {
    Napi::Object entry = Napi::Object::New(info.Env());
    entry["rank"] = rank;
    entry["status"] = farewell.status;
    entry["isConsequence"] = farewell.isConsequence;
    entry["message"] = farewell.message;
    list[list.Length()] = entry;
  }
  return list;
}

Napi::Value finish(Arguments info) {
  onMpiThread([] { Job::current().finish(); });
  return info.Env().Undefined();
}

Napi::Value countGpus(Arguments info) {
  return inBackground(info.Env(), []() -> Result {
    return [count = gpuRuntime().deviceCount()](Napi::Env env) {
      return Napi::Number::New(env, count);
    };
  });
}

}  // namespace

Napi::Object defineRanks(Napi::Env env) {
  Napi::Object ranks = Napi::Object::New(env);
  defineFunction(ranks, "join", join);
  defineFunction(ranks, "gather", gather);
  defineFunction(ranks, "announce", announce);
  defineFunction(ranks, "farewells", farewells);
  defineFunction(ranks, "finish", finish);
  defineFunction(ranks, "countGpus", countGpus);
  return ranks;
}

/// Also narrows the shape to this rank's shards.
Sharing NativeState::readSharing(const Napi::Object& spec, bool isOnGpus) {
  const World& world = Job::current().world();
  const auto route = std::ranges::find(kRouteNames, readString(spec.Get("route")));
  require(route != std::end(kRouteNames), "a route between ranks");
  const Sharing sharing{readInteger(spec.Get("channel"), kWholeNumberLimit),
                        readDevices(spec.Get("owners")), readDevices(spec.Get("hosts")), isOnGpus,
                        static_cast<RankRoute>(route - kRouteNames)};
  require(sharing.owners.size() == shape_.shardCount && std::ranges::is_sorted(sharing.owners) &&
              sharing.owners.back() < world.size,
          "a rank for each shard, in order");
  require(std::ssize(sharing.hosts) == world.size, "a host for each rank");
  const auto own = std::ranges::equal_range(sharing.owners, world.rank);
  shape_.firstOwn = own.begin() - sharing.owners.begin();
  shape_.ownCount = own.size();
  return sharing;
}

Napi::Value NativeState::expect(Arguments info) {
  return command([digest = readInteger(info[0], kWholeNumberLimit)](Backend& backend) {
    shared(backend).expect(digest);
  });
}

Napi::Value NativeState::gather(Arguments info) {
  return request([own = readString(info[0])](Backend& backend) {
    return strings(shared(backend).gather(own));
  });
}

Napi::Value NativeState::whyStaged(Arguments) {
  return request([](Backend& backend) -> Result {
    return [text = shared(backend).whyStaged()](Napi::Env env) {
      return Napi::String::New(env, text);
    };
  });
}

Napi::Value NativeState::routes(Arguments) {
  return request([](Backend& backend) {
    std::vector<std::string> names;
    for (int rank = 0; rank < Job::current().world().size; rank++) {
      names.push_back(kRouteNames[static_cast<int>(shared(backend).routeTo(rank))]);
    }
    return strings(std::move(names));
  });
}

}  // namespace qsim::addon

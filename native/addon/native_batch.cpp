// What the addon offers to batches. src/platform/native-batch.ts describes it.
#include <map>
#include <optional>

#include "addon/addon.hpp"
#include "addon/large_arrays.hpp"
#include "addon/reply.hpp"
#include "backend/work_queue.hpp"
#include "batch/runners.hpp"

namespace qsim::addon {
namespace {

using batch::Compiled, batch::OwnedTask, batch::Program, batch::Results, batch::Runner, batch::Task;

constexpr napi_type_tag kProgramTag = {0x7173696d20626174, 0x5be1c7a40d92f368};

struct HeldProgram {
  std::shared_ptr<const Compiled> compiled;
  KernelSpec kernel;
};

uint64_t readWhole(const Napi::Value& value) {
  return readInteger(value, kWholeNumberLimit);
}

void reportMemory(Napi::Env env, int64_t bytes) {
  int64_t total;
  napi_adjust_external_memory(env, bytes, &total);
}

void dropProgram(napi_env env, void* data, void*) {
  const std::unique_ptr<HeldProgram> own(static_cast<HeldProgram*>(data));
  reportMemory(env, -static_cast<int64_t>(own->compiled->bytes()));
}

batch::Shape shapeFor(const KernelSpec& kernel, const Napi::Object& spec) {
  if (!kernel.isOnGpus()) return batch::cpuShape(*kernel.instructionSet, kernel.precision);
  if constexpr (!kIsWasm)
    return batch::gpuShape(readInteger(spec.Get("sharedBytes"), kWholeNumberLimit),
                           kernel.precision);
  throw Failure(Failure::Kind::kBadCommand, "this build has no GPUs");
}

Napi::Value compileProgram(Arguments info) {
  const Napi::Object spec = readObject(info[2]);
  const KernelSpec kernel = readKernelSpec(spec);
  batch::Shape shape = shapeFor(kernel, spec);
  shape.searches = info[3].ToBoolean();
  const auto compiled = std::make_shared<const Compiled>(
      batch::compile(readArray<uint32_t>(info[0]), readArray<double>(info[1]), shape));
  require(!kernel.isOnGpus() || !compiled->program().isClifford, "a Clifford program on the CPU");
  reportMemory(info.Env(), compiled->bytes());
  // Node would leak a little for each external value that is alive at the end.
  const Napi::Object held = Napi::Object::New(info.Env());
  auto own = std::make_unique<HeldProgram>(HeldProgram{compiled, kernel});
  require(napi_wrap(info.Env(), held, own.get(), dropProgram, nullptr, nullptr) == napi_ok,
          "room for a program");
  own.release();
  held.TypeTag(&kProgramTag);
  Napi::Object result = Napi::Object::New(info.Env());
  result["handle"] = held;
  result["passes"] = compiled->program().passes.size;
  return result;
}

std::vector<OwnedTask> readTasks(const Napi::Value& value, const KernelSpec& kernel) {
  require(value.IsArray(), "an array of tasks");
  const Napi::Array list = value.As<Napi::Array>();
  require(list.Length() > 0 && list.Length() <= kMaxBatch, "a number of tasks within its range");
  std::vector<OwnedTask> tasks;
  double numbers = 0;
  for (uint32_t at = 0, count = list.Length(); at < count; at++) {
    const Napi::Object spec = readObject(list.Get(at));
    const Napi::Value handle = spec.Get("program");
    void* wrapped = nullptr;
    require(handle.IsObject() && handle.As<Napi::Object>().CheckTypeTag(&kProgramTag) &&
                napi_unwrap(handle.Env(), handle, &wrapped) == napi_ok,
            "a program");
    const HeldProgram held = *static_cast<HeldProgram*>(wrapped);
    require(held.kernel.precision == kernel.precision &&
                held.kernel.instructionSet == kernel.instructionSet,
            "a program for this kernel");
    const Program& program = held.compiled->program();
    Task task{};
    int rows = 0;
    readRows<8>(spec.Get("range"), [&](const double* row) {
      task.seed = integerBelow(row[0], kWholeNumberLimit);
      task.firstPoint = integerBelow(row[1], kWholeNumberLimit);
      task.points = integerBelow(row[2], kMaxBatch + 1);
      task.shots = integerBelow(row[3], batch::kConstant);
      task.from = integerBelow(row[4], task.shots);
      task.to = integerBelow(row[5], task.shots + 1);
      task.chunks = integerBelow(row[6], kMaxBatch + 1);
      task.stream = integerBelow(row[7], kWholeNumberLimit);
      rows++;
    });
    require(rows == 1 && task.points > 0 && task.chunks > 0 &&
                uint64_t{task.from} + task.chunks <= task.to,
            "some points and some shots");
    numbers += 1.0 * task.points *
               (program.exactOutputs() + 2.0 * task.chunks * (1 + program.observables.size));
    require(numbers <= 16 * kMaxBatch, "a smaller job");
    OwnedTask& owned = tasks.emplace_back(held.compiled);
    owned.task = task;
    owned.values = shareNumbers(spec.Get("values"), uint64_t{task.points} * program.inputs);
    if (program.isWeighted) {
      owned.weights =
          copyOf<double>(spec.Get("weights"), uint64_t{task.points} * program.observables.size);
    }
    if (const Napi::Value start = spec.Get("start"); !start.IsUndefined()) {
      owned.start = copyOf<Complex<double>>(start, uint64_t{1} << program.qubits);
    }
  }
  return tasks;
}

Result describe(Results results) {
  return [moments = adopt(std::move(results.moments)), exact = adopt(std::move(results.exact)),
          records = adopt(std::move(results.records))](Napi::Env env) {
    Napi::Object object = Napi::Object::New(env);
    object["moments"] = moments(env);
    object["exact"] = exact(env);
    object["records"] = records(env);
    return object;
  };
}

/// Its memory is kept for the next call, which is why that is for small work alone.
Napi::Value runAtOnce(Arguments info) {
  const KernelSpec kernel = readKernelSpec(readObject(info[1]));
  require(!kernel.isOnGpus(), "the CPU");
  std::vector<OwnedTask> tasks = readTasks(info[0], kernel);
  thread_local std::map<std::pair<const void*, Precision>, std::unique_ptr<Runner>> runners;
  std::unique_ptr<Runner>& runner = runners[{kernel.instructionSet, kernel.precision}];
  if (!runner) runner = batch::createCpuRunner(*kernel.instructionSet, kernel.precision, 0, 0, {});
  return describe(runner->run(tasks))(info.Env());
}

class NativeRunner : public Napi::ObjectWrap<NativeRunner> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(env, "Runner",
                       {InstanceMethod("run", &NativeRunner::run),
                        InstanceMethod("abandon", &NativeRunner::abandon),
                        InstanceMethod("dispose", &NativeRunner::dispose)});
  }

  explicit NativeRunner(Arguments info) : ObjectWrap(info) {
    guarded(info.Env(), [&] {
      const Napi::Object spec = readObject(info[0]);
      kernel_ = readKernelSpec(spec);
      require(!kIsWasm || !kernel_.isOnGpus(), "a build that has GPUs");
      [[maybe_unused]] const int device = readInteger(spec.Get("device"), kMaxDevices);
      const int threads = std::max<int>(1, readInteger(spec.Get("threads"), (1 << 16) + 1));
      const size_t bytes = std::min<uint64_t>(readWhole(spec.Get("memoryBytes")), SIZE_MAX);
      create_ = [=, kernel = kernel_, stop = stop_] {
        if constexpr (!kIsWasm) {
          if (kernel.isOnGpus())
            return batch::createGpuRunner(device, kernel.precision, threads, bytes, stop);
        }
        return batch::createCpuRunner(*kernel.instructionSet, kernel.precision, threads, bytes,
                                      stop);
      };
      queue_.emplace(stop_);
    });
  }

  ~NativeRunner() override {
    if (queue_) queue_->push([runner = runner_] { runner->reset(); });
  }

 private:
  Napi::Value request(std::function<Result()> work) {
    require(queue_.has_value(), "a runner that has not been disposed");
    const Reply reply(Env());
    queue_->push([reply, work = std::move(work)] { reply.settle(work); });
    return reply.promise();
  }

  Napi::Value run(Arguments info) {
    return guarded(info.Env(), [&] {
      const auto tasks = std::make_shared<std::vector<OwnedTask>>(readTasks(info[0], kernel_));
      return request([tasks, runner = runner_, create = create_, stop = stop_] {
        stop.throwIfRaised();
        if (!*runner) *runner = create();
        return describe((*runner)->run(*tasks));
      });
    });
  }

  void abandon(Arguments) { stop_.raise(); }

  Napi::Value dispose(Arguments info) {
    return guarded(info.Env(), [&] {
      const Napi::Value promise = request([runner = runner_] { return runner->reset(), nothing; });
      queue_.reset();
      return promise;
    });
  }

  KernelSpec kernel_{};
  StopFlag stop_;
  std::function<std::unique_ptr<Runner>()> create_;
  /// Only the queue's thread touches what this points to.
  std::shared_ptr<std::unique_ptr<Runner>> runner_ = std::make_shared<std::unique_ptr<Runner>>();
  std::optional<WorkQueue> queue_;
};

Napi::Value toNumber(Arguments info, uint64_t value) {
  return Napi::Number::New(info.Env(), static_cast<double>(value));
}

Napi::Value drawBinomial(Arguments info) {
  const RandomStream random(readWhole(info[2]), readWhole(info[3]), readWhole(info[4]));
  return toNumber(info,
                  binomial(readInteger(info[0], batch::kConstant), readNumber(info[1]), random));
}

Napi::Value readoutCandidates(Arguments info) {
  const double bound = readNumber(info[3]);
  require(bound <= 1, "a probability");
  std::vector<double> rows;
  forEachReadoutCandidate(readWhole(info[0]), readWhole(info[1]),
                          readInteger(info[2], 4 * kMaxBatch), bound,
                          [&](uint64_t at, double chance) {
                            rows.insert(rows.end(), {static_cast<double>(at), chance});
                          });
  return typedArray<double>(std::move(rows))(info.Env());
}

}  // namespace

Napi::Object defineBatch(Napi::Env env) {
  Napi::Object object = Napi::Object::New(env);
  defineFunction(object, "compile", compileProgram);
  if constexpr (!kIsWasm) {
    defineFunction(object, "copyFinite", [](Arguments info) {
      return copyFinite(info[0], readInteger(info[1], (1 << 16) + 1));
    });
  }
  defineFunction(object, "runAtOnce", runAtOnce);
  object["Runner"] = NativeRunner::define(env);
  return object;
}

Napi::Object defineRandom(Napi::Env env) {
  Napi::Object random = Napi::Object::New(env);
  defineFunction(random, "binomial", drawBinomial);
  defineFunction(random, "readoutCandidates", readoutCandidates);
  defineFunction(random, "keyAfter", [](Arguments info) {
    return toNumber(info, keyAfter(readWhole(info[0]), readWhole(info[1]), readWhole(info[2])));
  });
  defineFunction(random, "keyOfPoint", [](Arguments info) {
    return toNumber(info, keyOfPoint(readWhole(info[0]), readWhole(info[1]), readWhole(info[2])));
  });
  return random;
}

}  // namespace qsim::addon

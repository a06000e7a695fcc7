// The addon's exports. src/devices/native.ts describes them.
#include "addon/native_state.hpp"
#include "kernels/cpu/compiled_pass.hpp"
#include "runtime/gpu_runtime.hpp"

namespace qsim::addon {
namespace {

Napi::Value cpuInstructionSets(const Napi::CallbackInfo& info) {
  Napi::Array names = Napi::Array::New(info.Env());
  for (const cpu::InstructionSet* set : cpu::availableInstructionSets()) {
    names[names.Length()] = set->name;
  }
  return names;
}

struct SurveyedGpu {
  GpuDescription description;
  std::vector<bool> reaches;
};

Result survey() {
  GpuRuntime& runtime = gpuRuntime();
  const int count = runtime.deviceCount();
  std::vector<SurveyedGpu> gpus;
  for (int device = 0; device < count; device++) {
    runtime.setDevice(device);
    gpus.push_back({runtime.describeDevice(), {}});
    for (int peer = 0; peer < count; peer++) {
      gpus.back().reaches.push_back(peer == device || runtime.canAccessPeer(device, peer));
    }
  }
  return [gpus](Napi::Env env) {
    Napi::Array descriptions = Napi::Array::New(env);
    Napi::Array peerAccess = Napi::Array::New(env);
    for (uint32_t id = 0; id < gpus.size(); id++) {
      Napi::Object gpu = Napi::Object::New(env);
      gpu["id"] = id;
      gpu["name"] = gpus[id].description.name;
      gpu["uuid"] = gpus[id].description.uuid;
      gpu["freeBytes"] = static_cast<double>(gpus[id].description.freeBytes);
      gpu["totalBytes"] = static_cast<double>(gpus[id].description.totalBytes);
      descriptions[id] = gpu;
      Napi::Array row = Napi::Array::New(env);
      for (bool reaches : gpus[id].reaches) row[row.Length()] = reaches;
      peerAccess[id] = row;
    }
    Napi::Object result = Napi::Object::New(env);
    result["gpus"] = descriptions;
    result["peerAccess"] = peerAccess;
    return result;
  };
}

Napi::Value surveyGpus(const Napi::CallbackInfo& info) {
  return guarded(info.Env(), [&] {
    WorkQueue queue;
    const Reply reply(info.Env());
    queue.push([reply] { reply.settle(survey); });
    return reply.promise();
  });
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  exports["cpuInstructionSets"] = Napi::Function::New(env, cpuInstructionSets);
  exports["surveyGpus"] = Napi::Function::New(env, surveyGpus);
  exports["NativeState"] = NativeState::define(env);
  return exports;
}

}  // namespace

NODE_API_MODULE(qsim, initialize)

}  // namespace qsim::addon

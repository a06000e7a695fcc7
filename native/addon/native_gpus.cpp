// What the addon says of the GPUs and their links. src/platform/native.ts describes it.
#include "addon/addon.hpp"
#include "addon/reply.hpp"
#include "gpu/machine/gpu_links.hpp"
#include "gpu/machine/gpu_survey.hpp"
#include "gpu/machine/nvml.hpp"

namespace qsim::addon {
namespace {

Napi::Object toObject(Napi::Env env, uint32_t id, const GpuDescription& description) {
  Napi::Object gpu = Napi::Object::New(env);
  gpu["id"] = id;
  gpu["name"] = description.name;
  gpu["uuid"] = description.uuid;
  gpu["freeBytes"] = static_cast<double>(description.freeBytes);
  gpu["totalBytes"] = static_cast<double>(description.totalBytes);
  gpu["sharedBytes"] = description.sharedBytes;
  return gpu;
}

void addNvLinkEnd(Napi::Object gpu, NvLinkEnd end) {
  if (end != NvLinkEnd::kUnknown) gpu["nvLinkEnd"] = end == NvLinkEnd::kSwitch ? "switch" : "gpus";
}

Napi::Value describeSurvey(Napi::Env env, const std::vector<SurveyedGpu>& gpus,
                           const std::vector<NvLinkEnd>& ends) {
  Napi::Array descriptions = Napi::Array::New(env);
  Napi::Array peerAccess = Napi::Array::New(env);
  Napi::Array nvLinks = Napi::Array::New(env);
  for (uint32_t id = 0; id < gpus.size(); id++) {
    Napi::Object gpu = toObject(env, id, gpus[id].description);
    if (!gpus[id].problem.empty()) gpu["problem"] = gpus[id].problem;
    addNvLinkEnd(gpu, ends[id]);
    descriptions[id] = gpu;
    peerAccess[id] = toArray(env, gpus[id].reaches);
    nvLinks[id] = toArray(env, gpus[id].hasNvLinkTo);
  }
  Napi::Object result = Napi::Object::New(env);
  result["gpus"] = descriptions;
  result["peerAccess"] = peerAccess;
  result["nvLinks"] = nvLinks;
  return result;
}

Napi::Value survey(Arguments info) {
  return inBackground(info.Env(), [isThorough = info[0].ToBoolean().Value()]() -> Result {
    const std::vector<SurveyedGpu> gpus = surveyGpus();
    std::vector<NvLinkEnd> ends;
    for (const SurveyedGpu& gpu : gpus) {
      const bool asks = isThorough || std::ranges::count(gpu.hasNvLinkTo, true) > 0;
      ends.push_back(asks ? findNvLinkEnd(gpu.description.uuid) : NvLinkEnd::kUnknown);
    }
    return [gpus, ends](Napi::Env env) { return describeSurvey(env, gpus, ends); };
  });
}

Napi::Value open(Arguments info) {
  return inBackground(info.Env(), [id = readInteger(info[0], kMaxDevices)]() -> Result {
    const GpuDescription found = openGpu(id);
    return [id, found, end = findNvLinkEnd(found.uuid)](Napi::Env env) {
      const Napi::Object gpu = toObject(env, id, found);
      addNvLinkEnd(gpu, end);
      return gpu;
    };
  });
}

Napi::Value connectGpus(Arguments info) {
  return inBackground(info.Env(), [devices = readDevices(info[0])]() -> Result {
    return [links = linkTable().connect(devices)](Napi::Env env) {
      constexpr const char* kRouteNames[] = {"direct", "peer-copies", "host"};
      Napi::Array result = Napi::Array::New(env);
      for (const auto& [pair, link] : links) {
        Napi::Object entry = Napi::Object::New(env);
        entry["a"] = pair.first;
        entry["b"] = pair.second;
        entry["route"] = kRouteNames[static_cast<int>(link.route)];
        entry["hasPeerAccess"] = link.hasPeerAccess;
        result[result.Length()] = entry;
      }
      return result;
    };
  });
}

Napi::Value timeCopy(Arguments info) {
  constexpr size_t kMaxBytes = 1 << 28;
  const auto readEnd = [](const Napi::Value& value) {
    return readNumber(value) == kHostDevice ? kHostDevice
                                            : static_cast<int>(readInteger(value, kMaxDevices));
  };
  const int from = readEnd(info[0]);
  const int to = readEnd(info[1]);
  const size_t bytes = readInteger(info[2], kMaxBytes + 1);
  require(bytes > 0 && bytes % sizeof(uint64_t) == 0, "whole words to copy");
  return inBackground(info.Env(), [=]() -> Result {
    return [speed = measureCopy(from, to, bytes)](Napi::Env env) {
      Napi::Object result = Napi::Object::New(env);
      result["bytesPerSecond"] = speed.bytesPerSecond;
      result["verified"] = speed.verified;
      return result;
    };
  });
}

}  // namespace

void defineGpus(Napi::Object exports) {
  defineFunction(exports, "surveyGpus", survey);
  defineFunction(exports, "openGpu", open);
  defineFunction(exports, "connectGpus", connectGpus);
  defineFunction(exports, "measureCopy", timeCopy);
}

}  // namespace qsim::addon

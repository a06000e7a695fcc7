// The entry point of the tests' addon: qsim's exports, and the controls of the checking device.
#include <malloc.h>

#include <cstdlib>
#include <mutex>

#include "addon/addon.hpp"
#include "addon/arguments.hpp"
#include "addon/reply.hpp"
#include "checking.hpp"
#include "deliberate_faults.hpp"

namespace qsim::checking {
namespace {

using namespace addon;

/// Two linked pairs of 2 GiB, unless QSIM_CHECKING_MACHINE describes another machine.
constexpr const char* kUsualMachine =
    R"({"links": [".n..", "n...", "...n", "..n."], "maxPeers": 8,
        "bytes": [2147483648, 2147483648, 2147483648, 2147483648]})";

Machine readMachine(const Napi::Value& value) {
  const Napi::Object spec = readObject(value);
  const Napi::Object links = readObject(spec.Get("links"));
  const uint32_t count = readInteger(links.Get("length"), kMaxDevices);
  Machine machine{{},
                  {},
                  readInteger(spec.Get("maxPeers"), kMaxDevices),
                  {},
                  spec.Get("hasOldDriver").ToBoolean()};
  for (uint32_t device = 0; device < count; device++) {
    machine.links.push_back(readString(links.Get(device)));
    const Napi::Value unfit = spec.Get("withoutKernels");
    if (unfit.IsObject() && readObject(unfit).Get(device).ToBoolean())
      machine.withoutKernels.insert(device);
    require(machine.links.back().size() == count, "a square table of links");
    machine.bytes.push_back(
        readInteger(readObject(spec.Get("bytes")).Get(device), addressBit(kMaxAddressBits)));
  }
  return machine;
}

Disturbance readDisturbance(const Napi::Value& value) {
  if (value.IsUndefined()) return {};
  const Napi::Object spec = readObject(value);
  const bool drops = readString(spec.Get("effect")) == "drop";
  return {drops ? Disturbance::Effect::kDrop : Disturbance::Effect::kFail,
          spec.Has("call") ? readString(spec.Get("call")) : "", readNumber(spec.Get("first")),
          readNumber(spec.Get("last"))};
}

Napi::Value describeReport(Arguments info) {
  const Report found = report();
  Napi::Object result = Napi::Object::New(info.Env());
  result["calls"] = toArray(info.Env(), found.calls);
  result["violations"] = toArray(info.Env(), found.violations);
  result["resources"] = found.resources;
  result["peakBytes"] = toArray(info.Env(), found.peakBytes);
  result["hasContext"] = toArray(info.Env(), found.hasContext);
  return result;
}

/// What the whole process holds of malloc's.
Napi::Value mallocBytes(Arguments info) {
  const struct mallinfo2 heap = mallinfo2();
  return Napi::Number::New(info.Env(), static_cast<double>(heap.uordblks + heap.hblkhd));
}

Napi::Object initializeChecking(Napi::Env env, Napi::Object exports) {
  static std::once_flag installed;
  std::call_once(installed, [&] {
    const char* described = std::getenv("QSIM_CHECKING_MACHINE");
    const Napi::Value parse = env.Global().Get("JSON").ToObject().Get("parse");
    const Napi::String text = Napi::String::New(env, described ? described : kUsualMachine);
    guarded(env, [&] { install(readMachine(parse.As<Napi::Function>().Call({text}))); });
  });
  defineFunction(exports, "install", [](Arguments info) {
    install(readMachine(info[0]));
    return nothing(info.Env());
  });
  defineFunction(exports, "disturb", [](Arguments info) {
    disturb(readDisturbance(info[0]));
    return nothing(info.Env());
  });
  defineFunction(exports, "commitFault", [](Arguments info) {
    commitFault(readString(info[0]));
    return nothing(info.Env());
  });
  defineFunction(exports, "report", describeReport);
  defineFunction(exports, "mallocBytes", mallocBytes);
  return initialize(env, exports);
}

}  // namespace

NODE_API_MODULE(qsim_checking, initializeChecking)

}  // namespace qsim::checking

// The entry point of the WebAssembly build. src/platform/wasm.ts starts it.
#include <emscripten/eventloop.h>

#include "addon/addon.hpp"
#include "wasm/host_memory.hpp"
#include "wasm/work_queue.hpp"

namespace qsim::addon {
namespace {

Napi::Object initializeWasm(Napi::Env env, Napi::Object exports) {
  // Or else Emscripten would end the program after any callback that finds no reply pending.
  emscripten_runtime_keepalive_push();
  defineFunction(exports, "survey", [](Arguments info) -> Napi::Value {
    const StateRoom room = stateRoom();
    Napi::Object survey = Napi::Object::New(info.Env());
    survey["roomBytes"] = static_cast<double>(room.bytes);
    survey["hasStates"] = room.hasOthers;
    survey["hasThreads"] = hasThreads();
    return survey;
  });
  defineFunction(exports, "doWithoutThreads", [](Arguments info) {
    doWithoutThreads();
    return info.Env().Undefined();
  });
  return initialize(env, exports);
}

}  // namespace

NODE_API_MODULE(qsim, initializeWasm)

}  // namespace qsim::addon

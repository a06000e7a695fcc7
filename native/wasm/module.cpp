// The entry point of the WebAssembly build. src/platform/wasm.ts starts it.
#include "addon/addon.hpp"
#include "wasm/host_memory.hpp"

namespace qsim::addon {
namespace {

Napi::Object initializeWasm(Napi::Env env, Napi::Object exports) {
  defineFunction(exports, "heldBytes", [](Arguments info) -> Napi::Value {
    return Napi::Number::New(info.Env(), heldBytes());
  });
  return initialize(env, exports);
}

}  // namespace

NODE_API_MODULE(qsim, initializeWasm)

}  // namespace qsim::addon

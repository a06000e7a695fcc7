#include "addon/addon.hpp"

#include "addon/arguments.hpp"
#include "addon/native_state.hpp"

namespace qsim::addon {
namespace {

Napi::Value cpuInstructionSets(Arguments info) {
  Napi::Array names = Napi::Array::New(info.Env());
  for (const cpu::InstructionSet* set : cpu::availableInstructionSets()) {
    names[names.Length()] = set->name;
  }
  return names;
}

Napi::Value tileShape(Arguments info) {
  const KernelSpec spec = readKernelSpec(readObject(info[0]));
  const TileShape found = spec.tileShape();
  Napi::Object shape = Napi::Object::New(info.Env());
  shape["minTileBits"] = found.minTileBits;
  shape["maxTileBits"] = found.maxTileBits;
  shape["registerBits"] = found.registerBits;
  shape["laneBits"] = found.laneBits;
  shape["bankBits"] = found.bankBits;
  shape["pauliTileBits"] = std::countr_zero(kPauliTileBytes / amplitudeBytes(spec.precision));
  return shape;
}

}  // namespace

void defineFunction(Napi::Object object, const char* name, Napi::Value (*function)(Arguments)) {
  object[name] = Napi::Function::New(object.Env(), [function](Arguments info) {
    return guarded(info.Env(), [&] { return function(info); });
  });
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  defineFunction(exports, "cpuInstructionSets", cpuInstructionSets);
  defineFunction(exports, "tileShape", tileShape);
  if constexpr (!kIsWasm) {
    defineGpus(exports);
    exports["ranks"] = defineRanks(env);
  }
  exports["batch"] = defineBatch(env);
  exports["random"] = defineRandom(env);
  exports["eigenvalues"] = defineEigenvalues(env);
  exports["NativeState"] = NativeState::define(env);
  return exports;
}

}  // namespace qsim::addon

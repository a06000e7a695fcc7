#pragma once

#include <napi.h>

namespace qsim::addon {

/// Adds the addon's exports. src/devices/native.ts describes them.
Napi::Object initialize(Napi::Env env, Napi::Object exports);

}  // namespace qsim::addon

#pragma once

#include <napi.h>

#include "addon/arguments.hpp"

namespace qsim::addon {

/// Adds the addon's exports. src/platform/native.ts describes them.
Napi::Object initialize(Napi::Env env, Napi::Object exports);

void defineGpus(Napi::Object exports);

/// The functions that only the ranks of an MPI job use.
Napi::Object defineRanks(Napi::Env env);

Napi::Object defineBatch(Napi::Env env);
Napi::Object defineRandom(Napi::Env env);
Napi::Object defineEigenvalues(Napi::Env env);

void defineFunction(Napi::Object object, const char* name, Napi::Value (*function)(Arguments));

}  // namespace qsim::addon

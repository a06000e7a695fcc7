// Node-API's own copies of arrays would stay in the module's memory until the garbage collector
// ran, which knows nothing of how full that is. These are freed when their call returns.
#include "addon/typed_arrays.hpp"

#include <emnapi.h>

#include <memory>
#include <vector>

namespace qsim::addon {
namespace {

/// For each call that is under way. A getter may make a call inside another.
std::vector<std::vector<std::unique_ptr<char[]>>> borrowed;

/// A typed array over the module's memory.
Napi::Object viewOf(Napi::Env env, napi_typedarray_type type, const void* elements, size_t bytes) {
  napi_value view;
  const napi_status status =
      emnapi_create_memory_view(env, static_cast<emnapi_memory_view_type>(type),
                                const_cast<void*>(elements), bytes, nullptr, nullptr, &view);
  if (status != napi_ok) throw Napi::Error::New(env);
  return {env, view};
}

void assign(const Napi::Object& to, const Napi::Object& from) {
  to.Get("set").As<Napi::Function>().Call(to, {from});
}

}  // namespace

void* borrowElements(const Napi::TypedArray& array) {
  if (array.ElementLength() > PTRDIFF_MAX / array.ElementSize()) throw std::bad_alloc();
  const size_t bytes = array.ByteLength();
  // An array that has been detached has no elements, and cannot be read.
  if (bytes == 0) return nullptr;
  char* const copy =
      borrowed.back().emplace_back(std::make_unique_for_overwrite<char[]>(bytes)).get();
  assign(viewOf(array.Env(), array.TypedArrayType(), copy, bytes), array);
  return copy;
}

void writeBack(const Napi::TypedArray& array, void* elements) {
  assign(array, viewOf(array.Env(), array.TypedArrayType(), elements, array.ByteLength()));
}

Napi::Value copyToArray(Napi::Env env, napi_typedarray_type type, const void* elements, size_t,
                        size_t bytes) {
  const Napi::Object view = viewOf(env, type, elements, bytes);
  return view.Get("slice").As<Napi::Function>().Call(view, {});
}

CallScope::CallScope() {
  borrowed.emplace_back();
}

CallScope::~CallScope() {
  borrowed.pop_back();
}

}  // namespace qsim::addon

#include "addon/typed_arrays.hpp"

#include <cstring>

namespace qsim::addon {

void* borrowElements(const Napi::TypedArray& array) {
  void* data = nullptr;
  const napi_status status =
      napi_get_typedarray_info(array.Env(), array, nullptr, nullptr, &data, nullptr, nullptr);
  if (status != napi_ok) throw Napi::Error::New(array.Env());
  return data;
}

void writeBack(const Napi::TypedArray&, void*) {}

Napi::Value copyToArray(Napi::Env env, napi_typedarray_type type, const void* elements,
                        size_t count, size_t bytes) {
  Napi::ArrayBuffer buffer = Napi::ArrayBuffer::New(env, bytes);
  if (bytes > 0) std::memcpy(buffer.Data(), elements, bytes);
  napi_value array;
  if (napi_create_typedarray(env, type, count, buffer, 0, &array) != napi_ok)
    throw Napi::Error::New(env);
  return {env, array};
}

CallScope::CallScope() = default;
CallScope::~CallScope() = default;

}  // namespace qsim::addon

// The elements of JavaScript's typed arrays. A native addon reaches them where they are, and the
// WebAssembly build copies them (native/wasm/typed_arrays.cpp).
#pragma once

#include <napi.h>

#include <type_traits>

namespace qsim::addon {

template <class Element>
constexpr napi_typedarray_type kArrayType = std::is_same_v<Element, double>     ? napi_float64_array
                                            : std::is_same_v<Element, float>    ? napi_float32_array
                                            : std::is_same_v<Element, uint32_t> ? napi_uint32_array
                                            : std::is_same_v<Element, int32_t>  ? napi_int32_array
                                                                                : napi_uint8_array;

/// They last until JavaScript next runs, and no longer than the innermost `CallScope`.
void* borrowElements(const Napi::TypedArray& array);

/// Makes changes to borrowed elements show in their array.
void writeBack(const Napi::TypedArray& array, void* elements);

/// A new array with a copy of `count` elements.
Napi::Value copyToArray(Napi::Env env, napi_typedarray_type type, const void* elements,
                        size_t count, size_t bytes);

/// One call from JavaScript.
class CallScope {
 public:
  CallScope();
  CallScope(const CallScope&) = delete;
  ~CallScope();
};

}  // namespace qsim::addon

// Carries results and errors from native threads to JavaScript.
#pragma once

#include <napi.h>

#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "addon/typed_arrays.hpp"

namespace qsim::addon {

/// Makes a result's JavaScript value, on the JavaScript thread.
using Result = std::function<Napi::Value(Napi::Env)>;

inline Napi::Value nothing(Napi::Env env) {
  return env.Undefined();
}

template <class Element>
Napi::Array toArray(Napi::Env env, const std::vector<Element>& values) {
  Napi::Array array = Napi::Array::New(env);
  for (const Element& value : values) array[array.Length()] = value;
  return array;
}

/// A result that is a copy of `values`, read as elements of another type.
template <class Element, class Source>
Result typedArray(std::vector<Source> values) {
  return [values = std::move(values)](Napi::Env env) {
    const size_t bytes = values.size() * sizeof(Source);
    return copyToArray(env, kArrayType<Element>, values.data(), bytes / sizeof(Element), bytes);
  };
}

/// An Error whose `code` names the kind of failure, such as `out-of-memory`.
Napi::Error toError(Napi::Env env, std::exception_ptr failure);

/// Runs `body`, and throws what it throws as a JavaScript error.
template <class Body>
auto guarded(Napi::Env env, Body body) {
  try {
    const CallScope call;
    return body();
  } catch (const Napi::Error&) {
    throw;
  } catch (...) {
    throw toError(env, std::current_exception());
  }
}

/// A promise that any thread may settle, once. It keeps the event loop alive until then.
class Reply {
 public:
  explicit Reply(Napi::Env env);

  Napi::Promise promise() const;

  /// Runs `work`, and settles the promise with what it returns or throws.
  void settle(const std::function<Result()>& work) const;

 private:
  struct Channel;
  std::shared_ptr<Channel> channel_;
};

/// Runs `work` on a thread of its own.
Napi::Value inBackground(Napi::Env env, std::function<Result()> work);

}  // namespace qsim::addon

// Arrays that JavaScript and the devices' threads share. A GPU takes less time for a point of a
// batch than one core does to copy that point's numbers to fresh memory.
#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "addon/arguments.hpp"
#include "addon/reply.hpp"

namespace qsim::addon {

/// A smaller array is quicker to copy, and WebAssembly can share none.
constexpr size_t kLargeArrayBytes = kIsWasm ? SIZE_MAX : 1 << 16;

/// A buffer over memory that `owner` keeps for as long as JavaScript does.
Napi::ArrayBuffer shareBuffer(Napi::Env env, std::shared_ptr<void> owner, void* data, size_t bytes);

/// A copy of a Float64Array, or undefined if one of its numbers is not finite.
Napi::Value copyFinite(const Napi::Value& numbers, int threads);

/// The `count` numbers of a Float64Array, which are copied unless they are in a shared buffer.
std::shared_ptr<const double> shareNumbers(const Napi::Value& value, uint64_t count);

/// A result that takes over `values`.
template <class Element>
Result adopt(std::vector<Element> values) {
  if (values.size() * sizeof(Element) < kLargeArrayBytes)
    return typedArray<Element>(std::move(values));
  return [owner = std::make_shared<std::vector<Element>>(std::move(values))](Napi::Env env) {
    const Napi::ArrayBuffer buffer =
        shareBuffer(env, owner, owner->data(), owner->size() * sizeof(Element));
    return Napi::TypedArrayOf<Element>::New(env, owner->size(), buffer, 0);
  };
}

/// A Float64Array that holds `count` items.
template <class Item>
std::vector<Item> copyOf(const Napi::Value& value, uint64_t count) {
  const std::span<const double> numbers = readArray<double>(value);
  require(numbers.size_bytes() == count * sizeof(Item), "as many numbers as the program takes");
  std::vector<Item> items(count);
  if (count > 0)
    std::memcpy(static_cast<void*>(items.data()), numbers.data(), numbers.size_bytes());
  return items;
}

}  // namespace qsim::addon

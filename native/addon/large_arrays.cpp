#include "addon/large_arrays.hpp"

#include <algorithm>
#include <bit>

#include "cpu/host_memory.hpp"
#include "cpu/thread_pool.hpp"

namespace qsim::addon {
namespace {

constexpr napi_type_tag kSharedBufferTag = {0x7173696d20627566, 0x3fa9d0c47b15e862};

}  // namespace

Napi::ArrayBuffer shareBuffer(Napi::Env env, std::shared_ptr<void> owner, void* data,
                              size_t bytes) {
  using Owner = std::shared_ptr<void>;
  Napi::ArrayBuffer buffer = Napi::ArrayBuffer::New(
      env, data, bytes, [](Napi::Env, void*, Owner* own) { delete own; }, new Owner(owner));
  // The memory may outlive its object, if that is transferred, so the object has only a weak link.
  const auto forget = [](napi_env, void* link, void*) {
    delete static_cast<std::weak_ptr<void>*>(link);
  };
  napi_wrap(env, buffer, new std::weak_ptr<void>(owner), forget, nullptr, nullptr);
  buffer.TypeTag(&kSharedBufferTag);
  return buffer;
}

Napi::Value copyFinite(const Napi::Value& numbers, int threads) {
  constexpr size_t kPart = 1 << 18, kMaxThreads = 8;
  const Napi::Env env = numbers.Env();
  const std::span<const double> from = readArray<double>(numbers);
  Napi::ArrayBuffer buffer;
  if (from.size_bytes() < kLargeArrayBytes) {
    buffer = Napi::ArrayBuffer::New(env, from.size_bytes());
  } else {
    const auto memory = std::make_shared<HostMemory>(from.size_bytes());
    buffer = shareBuffer(env, memory, memory->data(), memory->size());
  }
  double* to = static_cast<double*>(buffer.Data());
  std::atomic<bool> areFinite = true;
  const size_t parts = (from.size() + kPart - 1) / kPart;
  ThreadPool(std::clamp<size_t>(threads, 1, kMaxThreads), {})
      .forEach(parts, [&](uint64_t part, int) {
        // Adding 1 to the exponent carries into the sign only for an infinity or a NaN.
        constexpr uint64_t kOne = uint64_t{1} << 52;
        uint64_t carries = 0;
        for (size_t at = part * kPart, end = std::min(at + kPart, from.size()); at < end; at++) {
          carries |= (std::bit_cast<uint64_t>(to[at] = from[at]) & 0x7ff * kOne) + kOne;
        }
        if (carries >> 63) areFinite = false;
      });
  return areFinite ? Napi::Float64Array::New(env, from.size(), buffer, 0) : env.Undefined();
}

std::shared_ptr<const double> shareNumbers(const Napi::Value& value, uint64_t count) {
  const std::span<const double> numbers = readArray<double>(value);
  if (numbers.size() == count && numbers.size_bytes() >= kLargeArrayBytes) {
    const Napi::Object buffer = value.As<Napi::TypedArray>().ArrayBuffer();
    void* link = nullptr;
    if (buffer.CheckTypeTag(&kSharedBufferTag) &&
        napi_unwrap(value.Env(), buffer, &link) == napi_ok) {
      return {static_cast<std::weak_ptr<void>*>(link)->lock(), numbers.data()};
    }
  }
  const auto copy = std::make_shared<std::vector<double>>(copyOf<double>(value, count));
  return {copy, copy->data()};
}

}  // namespace qsim::addon

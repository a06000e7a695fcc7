// Reads JavaScript values, and throws a Failure for any of the wrong type or out of range.
#pragma once

#include <napi.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "addon/typed_arrays.hpp"
#include "failure.hpp"
#include "kernels/common.hpp"
#include "kernels/cpu/compiled_pass.hpp"
#include "kernels/cuda/device_pass.hpp"

namespace qsim::addon {

using Arguments = const Napi::CallbackInfo&;

constexpr int kMaxDevices = 1 << 16;
/// JavaScript's numbers hold every whole number below this.
constexpr uint64_t kWholeNumberLimit = uint64_t{1} << 53;
/// Tables, reads and samples come in batches, which bounds the memory that they take on the way.
constexpr uint64_t kMaxBatch = 1 << 24;

inline uint64_t integerBelow(double value, uint64_t limit) {
  require(value >= 0 && value < static_cast<double>(limit) && value == std::floor(value),
          "a whole number within its range");
  return static_cast<uint64_t>(value);
}

inline double readNumber(const Napi::Value& value) {
  require(value.IsNumber(), "a number");
  return value.As<Napi::Number>().DoubleValue();
}

inline uint64_t readInteger(const Napi::Value& value, uint64_t limit) {
  return integerBelow(readNumber(value), limit);
}

inline std::string readString(const Napi::Value& value) {
  require(value.IsString(), "a string");
  return value.As<Napi::String>();
}

inline Napi::Object readObject(const Napi::Value& value) {
  require(value.IsObject(), "an object");
  return value.As<Napi::Object>();
}

inline Precision readPrecision(const Napi::Value& value) {
  const std::string name = readString(value);
  require(name == "f32" || name == "f64", "a precision of f32 or f64");
  return name == "f32" ? Precision::kSingle : Precision::kDouble;
}

/// The view lasts only until JavaScript next runs.
template <class Element>
std::span<const Element> readArray(const Napi::Value& value) {
  require(value.IsTypedArray(), "a typed array");
  const auto array = value.As<Napi::TypedArray>();
  require(array.TypedArrayType() == kArrayType<Element>, "a typed array of the right type");
  return {static_cast<const Element*>(borrowElements(array)), array.ElementLength()};
}

/// Calls `read` with each row of a table of numbers.
template <size_t kColumns, class Read>
void readRows(const Napi::Value& value, Read read) {
  const std::span<const double> numbers = readArray<double>(value);
  require(numbers.size() % kColumns == 0, "whole rows");
  require(numbers.size() / kColumns <= kMaxBatch, "fewer rows");
  for (size_t at = 0; at < numbers.size(); at += kColumns) read(&numbers[at]);
}

inline std::vector<int> readDevices(const Napi::Value& value) {
  std::vector<int> devices;
  readRows<1>(value,
              [&](const double* device) { devices.push_back(integerBelow(*device, kMaxDevices)); });
  return devices;
}

inline const cpu::InstructionSet& readInstructionSet(const Napi::Value& value) {
  const std::string name = readString(value);
  const auto sets = cpu::availableInstructionSets();
  const auto found =
      std::find_if(sets.begin(), sets.end(), [&](auto set) { return set->name == name; });
  require(found != sets.end(), "an instruction set that this processor has");
  return **found;
}

/// What selects a kernel. Each property is read once, since a getter need not answer alike twice.
struct KernelSpec {
  Precision precision;
  /// Null on GPUs.
  const cpu::InstructionSet* instructionSet;

  bool isOnGpus() const { return instructionSet == nullptr; }

  TileShape tileShape() const {
    return isOnGpus() ? cuda::tileShape(precision) : cpu::tileShape(*instructionSet, precision);
  }
};

inline KernelSpec readKernelSpec(const Napi::Object& spec) {
  const std::string name = readString(spec.Get("backend"));
  require(name == (kIsWasm ? "wasm" : "cpu") || name == "cuda", "a back end of this build's");
  return {readPrecision(spec.Get("precision")),
          name == "cuda" ? nullptr : &readInstructionSet(spec.Get("instructionSet"))};
}

}  // namespace qsim::addon

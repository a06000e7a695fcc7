// The eigensolver, on an array of the caller's. A call does a few rows, so that it can be stopped.
#include "addon/addon.hpp"
#include "addon/arguments.hpp"
#include "addon/reply.hpp"
#include "kernels/eigenvalues.hpp"
#include "kernels/partial_trace.hpp"

namespace qsim::addon {
namespace {

struct SquareMatrix {
  double* entries;
  size_t size;
};

SquareMatrix readSquareMatrix(const Napi::Value& value) {
  const std::span<const double> numbers = readArray<double>(value);
  const size_t size = static_cast<size_t>(std::sqrt(numbers.size() / 2));
  require(size > 0 && size <= 1 << kMaxKeptBits && numbers.size() == 2 * size * size,
          "a square matrix");
  return {const_cast<double*>(numbers.data()), size};
}

Napi::Value reduceRows(Arguments info) {
  const auto [entries, size] = readSquareMatrix(info[0]);
  const int high = readInteger(info[1], size), low = readInteger(info[2], size);
  for (int row = high; row >= low; row--) reduceRow(entries, size, row);
  writeBack(info[0].As<Napi::TypedArray>(), entries);
  return info.Env().Undefined();
}

Napi::Value solveTridiagonal(Arguments info) {
  const auto [entries, size] = readSquareMatrix(info[0]);
  return typedArray<double>(tridiagonalEigenvalues(entries, size))(info.Env());
}

}  // namespace

Napi::Object defineEigenvalues(Napi::Env env) {
  Napi::Object object = Napi::Object::New(env);
  defineFunction(object, "reduceRows", reduceRows);
  defineFunction(object, "ofTridiagonal", solveTridiagonal);
  return object;
}

}  // namespace qsim::addon

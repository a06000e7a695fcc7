// The eigensolver, on an array of the caller's. A call does one row, so that the caller can stop.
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

Napi::Value reduceMatrixRow(Arguments info) {
  const auto [entries, size] = readSquareMatrix(info[0]);
  reduceRow(entries, size, readInteger(info[1], size));
  return info.Env().Undefined();
}

Napi::Value solveTridiagonal(Arguments info) {
  const auto [entries, size] = readSquareMatrix(info[0]);
  return typedArray<double>(tridiagonalEigenvalues(entries, size))(info.Env());
}

}  // namespace

Napi::Object defineEigenvalues(Napi::Env env) {
  Napi::Object object = Napi::Object::New(env);
  defineFunction(object, "reduceRow", reduceMatrixRow);
  defineFunction(object, "ofTridiagonal", solveTridiagonal);
  return object;
}

}  // namespace qsim::addon

// The classical operators of a batch program. Every value is a double. Where src/circuit would
// throw, or would need an integer past 2^53, the result is NaN, and whatever uses that is a fault.
#pragma once

#include <cmath>

#include "kernels/batch/program.hpp"

namespace qsim::batch {
namespace {

constexpr double kIntegerLimit = 0x1p53;
constexpr double kTurnRadians = 6.283185307179586;

QSIM_INLINE double exactInteger(double value) {
  return fabs(value) < kIntegerLimit ? value + 0.0 : NAN;
}

QSIM_INLINE double integerPower(double base, double exponent) {
  if (exponent < 0) return NAN;
  if (fabs(base) <= 1) return exponent == 0 ? 1 : fmod(exponent, 2.0) == 0 ? base * base : base;
  double power = 1;
  for (; exponent > 0 && fabs(power) < kIntegerLimit; exponent--) power *= base;
  return exactInteger(power);
}

QSIM_INLINE double computeOnBits(Code code, int64_t a, int64_t b, int64_t c) {
  const auto low = [](int64_t value, int64_t width) { return value & ((int64_t{1} << width) - 1); };
  switch (code) {
    case Code::kBitAnd:
      return a & b;
    case Code::kBitOr:
      return a | b;
    case Code::kBitXor:
      return a ^ b;
    case Code::kBitNot:
      return ~a;
    case Code::kShiftLeft:
      return b < 0 || b > 1000 ? NAN : ldexp(static_cast<double>(a), static_cast<int>(b));
    case Code::kShiftRight:
      return b < 0 ? NAN : static_cast<double>(a >> (b < 63 ? b : 63));
    case Code::kPopcount:
      return countBits(a < 0 ? -a : a);
    case Code::kRotateLeft: {
      if (c < 1 || c > 53) return NAN;
      const int64_t places = (b % c + c) % c;
      return low(a, c - places) << places | low(a, c) >> (c - places);
    }
    case Code::kUnsigned:
      return b < 0 || (b > 53 && a < 0) ? NAN : static_cast<double>(b > 53 ? a : low(a, b));
    case Code::kSigned:
      if (b < 1) return NAN;
      return b > 53 ? a : low(a + (int64_t{1} << (b - 1)), b) - (int64_t{1} << (b - 1));
    case Code::kPosition:
      return a < -b || a >= b ? NAN : static_cast<double>(a < 0 ? a + b : a);
    default:
      return a & 1;
  }
}

QSIM_APART double compute(Code code, double a, double b, double c) {
  // These three may not need an operand that has no value.
  if (code == Code::kAnd && a == 0) return 0;
  if (code == Code::kOr && a != 0 && a == a) return 1;
  if (code == Code::kChoose) return a != a ? a : a != 0 ? b : c;
  if (a != a || b != b || c != c) return NAN;
  if (code == Code::kLowBit && a >= kUnfinished) return a;
  // clang-format off
  switch (code) {
    case Code::kCopy: return a;
    case Code::kAdd: return a + b;
    case Code::kSubtract: return a - b;
    case Code::kMultiply: return a * b;
    case Code::kDivide: return a / b;
    case Code::kRemainder: return fmod(a, b);
    case Code::kPower: return fabs(b) == INFINITY ? NAN : pow(a, b);
    case Code::kNegate: return -a;
    case Code::kFloat32: return static_cast<float>(a);
    case Code::kWithinTurn:
      a = fmod(a, kTurnRadians);
      return a < 0 ? fmod(a + kTurnRadians, kTurnRadians) : a;
    case Code::kSin: return sin(a);
    case Code::kCos: return cos(a);
    case Code::kTan: return tan(a);
    case Code::kArcsin: return asin(a);
    case Code::kArccos: return acos(a);
    case Code::kArctan: return atan(a);
    case Code::kArctan2: return atan2(a, b);
    case Code::kExp: return exp(a);
    case Code::kLog: return log(a);
    case Code::kSqrt: return sqrt(a);
    case Code::kFloor: return floor(a);
    case Code::kCeiling: return ceil(a);
    case Code::kNearest: return rint(a);
    case Code::kTruncate: return exactInteger(trunc(a));
    case Code::kIntegerPower: return integerPower(a, b);
    case Code::kEqual: return a == b;
    case Code::kUnequal: return a != b;
    case Code::kLess: return a < b;
    case Code::kAtMost: return a <= b;
    case Code::kGreater: return a > b;
    case Code::kAtLeast: return a >= b;
    case Code::kNot: return a == 0;
    case Code::kAnd: case Code::kOr: return b != 0;
    default:
      if (!(fmax(fabs(a), fmax(fabs(b), fabs(c))) < kIntegerLimit)) return NAN;
      return exactInteger(computeOnBits(code, static_cast<int64_t>(a), static_cast<int64_t>(b),
                                        static_cast<int64_t>(c)));
  }
  // clang-format on
}

struct Partials {
  double a = 0, b = 0, c = 0;
};

/// The derivatives of a `result` by its operands. Other operators are constant between steps.
QSIM_APART Partials partialsOf(Code code, double a, double b, double result) {
  // clang-format off
  switch (code) {
    case Code::kCopy: case Code::kFloat32: case Code::kWithinTurn: return {1};
    case Code::kAdd: return {1, 1};
    case Code::kSubtract: return {1, -1};
    case Code::kMultiply: return {b, a};
    case Code::kDivide: return {1 / b, -result / b};
    case Code::kRemainder: return {1, -trunc(a / b)};
    case Code::kPower:
      return {b == 0 ? 0 : b * pow(a, b - 1), a == 0 && b > 0 ? 0 : result * log(a)};
    case Code::kNegate: return {-1};
    case Code::kSin: return {cos(a)};
    case Code::kCos: return {-sin(a)};
    case Code::kTan: return {1 + result * result};
    case Code::kArcsin: return {1 / sqrt(1 - a * a)};
    case Code::kArccos: return {-1 / sqrt(1 - a * a)};
    case Code::kArctan: return {1 / (1 + a * a)};
    case Code::kArctan2: return {b / (a * a + b * b), -a / (a * a + b * b)};
    case Code::kExp: return {result};
    case Code::kLog: return {1 / a};
    case Code::kSqrt: return {0.5 / result};
    case Code::kChoose: return {0, a != 0 ? 1.0 : 0.0, a != 0 ? 0.0 : 1.0};
    default: return {};
  }
  // clang-format on
}

}  // namespace
}  // namespace qsim::batch

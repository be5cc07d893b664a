// An expression kernel as data, for the scalar reference to interpret.

#ifndef POLYISA_TESTING_FORMULA_H_
#define POLYISA_TESTING_FORMULA_H_

#include <polyisa/testing/type.h>

#include <cstdint>

namespace polyisa::testing {

// clang-format off
enum class Op : unsigned char {
  kInput, kScalar, kLiteral,
  kAdd, kSub, kMul, kDiv, kRem, kNeg, kBitAnd, kBitOr, kBitXor, kBitNot, kShl, kShr,
  kMin, kMax, kAbs, kSqrt, kFma, kFloor, kCeil, kRound, kConj, kAddSat, kSubSat, kPopcount,
  kExp, kLog, kTanh, kConvert, kSelect,
  kLt, kLe, kGt, kGe, kEq, kNe, kBoth, kEither, kNegate,
};
// clang-format on

constexpr bool is_condition(Op op) { return op >= Op::kLt; }

// A value of any type. A signed integer is sign-extended, and a condition is 0 or 1.
struct Number {
  uint64_t integer = 0;
  double real = 0;
  double imaginary = 0;
};

constexpr int kNone = -1;

struct Step {
  Op op;
  Type type;  // For a condition, the type that it compares.
  // Earlier steps. For an input or a scalar, `a` is the parameter.
  int a = kNone;
  int b = kNone;
  int c = kNone;
  Number literal{};
};

enum class Reduce : unsigned char { kNo, kSum, kMin, kMax };

struct Output {
  int parameter;
  int step;
  Reduce reduce;
  Type stored;
};

}  // namespace polyisa::testing

#endif  // POLYISA_TESTING_FORMULA_H_

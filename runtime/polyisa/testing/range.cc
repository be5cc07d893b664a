#include <polyisa/testing/number.h>
#include <polyisa/testing/operations.h>
#include <polyisa/testing/range.h>

#include <algorithm>
#include <cmath>

namespace polyisa::testing {
namespace {

constexpr double kFunctionUlps = 2;

bool is_function(Op op) { return op == Op::kExp || op == Op::kLog || op == Op::kTanh; }

// The floats of a type that are within kFunctionUlps of the C library's result in a wider type.
template <class Wide>
Range near_function(Op op, Type type, Wide x) {
  const Wide exact = op == Op::kExp ? std::exp(x) : op == Op::kLog ? std::log(x) : std::tanh(x);
  const auto rounded = [type](Wide value) { return round_to(type, static_cast<double>(value)); };
  const bool is_special = !std::isfinite(x) || !std::isfinite(exact) || x == 0;
  if (is_special || (op == Op::kLog && x == 1)) return Range::exactly(real_number(rounded(exact)));

  const Wide ulp = ulp_at(type, static_cast<double>(exact));
  const Wide least = exact - kFunctionUlps * ulp, most = exact + kFunctionUlps * ulp;
  const double low = rounded(rounded(least) < least ? least + ulp / 2 : least);
  const double high = rounded(rounded(most) > most ? most - ulp / 2 : most);
  return join(type, Range::exactly(real_number(low)), Range::exactly(real_number(high)));
}

Range at_point(Op op, Type type, Type from, const Number& a, const Number& b, const Number& c) {
  if (op == Op::kConvert) return Range::exactly(convert(from, type, a));
  if (!is_function(op)) return Range::exactly(compute(op, type, a, b, c));
  return type == Type::kF64 ? near_function<long double>(op, type, a.real)
                            : near_function<double>(op, type, a.real);
}

bool holds_zero(const Range& range) { return range.low.real <= 0 && range.high.real >= 0; }

bool reaches_infinity(const Range& range) {
  return std::isinf(range.low.real) || std::isinf(range.high.real);
}

// Whether the results at the corners bound those in between.
bool is_monotonic(Op op, Type type, Type from, const Range& a, const Range& b) {
  if (op == Op::kEq || op == Op::kNe)
    return precedes(type, a.high, b.low) || precedes(type, b.high, a.low);
  if (is_condition(op) || op == Op::kMin || op == Op::kMax) return true;
  if (op == Op::kConvert) return !is_integer(from) || !is_integer(type);
  if (is_integer(type)) return op == Op::kAddSat || op == Op::kSubSat;
  if (op == Op::kDiv) return !holds_zero(b);
  if (op != Op::kMul && op != Op::kFma) return true;
  return !(holds_zero(a) && reaches_infinity(b)) && !(holds_zero(b) && reaches_infinity(a));
}

}  // namespace

Range join(Type type, const Range& a, const Range& b) {
  if (a.kind == Range::kUnknown || b.kind == Range::kUnknown) return Range::unknown();
  if (a.kind == Range::kExact && b.kind == Range::kExact && is_same(type, a.low, b.low)) return a;
  if (is_complex(type) || std::isnan(a.low.real) || std::isnan(b.low.real)) return Range::unknown();
  return {Range::kBounded, precedes(type, a.low, b.low) ? a.low : b.low,
          precedes(type, a.high, b.high) ? b.high : a.high};
}

Range compute(Op op, Type type, Type from, const Range& a, const Range& b, const Range& c) {
  if (op == Op::kSelect) return a.kind != Range::kExact ? join(type, b, c) : a.low.integer ? b : c;
  const Range::Kind worst = std::max({a.kind, b.kind, c.kind});
  if (worst == Range::kExact) return at_point(op, type, from, a.low, b.low, c.low);
  if (worst == Range::kUnknown || !is_monotonic(op, type, from, a, b)) return Range::unknown();

  const Type result_type = is_condition(op) ? Type::kU8 : type;
  const unsigned varying = unsigned{a.kind} | unsigned{b.kind} << 1 | unsigned{c.kind} << 2;
  Range result = at_point(op, type, from, a.low, b.low, c.low);
  for (unsigned corner = varying; corner != 0; corner = (corner - 1) & varying) {
    result = join(result_type, result,
                  at_point(op, type, from, corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low,
                           corner & 4 ? c.high : c.low));
  }
  return op == Op::kAbs && holds_zero(a) ? join(type, result, Range::exactly({})) : result;
}

Range unrounded(Type type, const Range& range) {
  if (range.kind == Range::kUnknown || std::isnan(range.low.real)) return range;
  const auto beside = [type](double value, double direction) {
    const double finite = std::clamp(value, -largest_float(type), largest_float(type));
    return Range::exactly(real_number(round_to(type, finite + direction * ulp_at(type, finite))));
  };
  return join(type, beside(range.low.real, -1), beside(range.high.real, 1));
}

}  // namespace polyisa::testing

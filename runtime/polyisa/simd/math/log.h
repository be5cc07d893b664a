// log(x) = e * log(2) + 2 * atanh((m - 1) / (m + 1)), where x = m * 2^e and 0.75 <= m < 1.5.

#ifndef POLYISA_SIMD_MATH_LOG_H_
#define POLYISA_SIMD_MATH_LOG_H_

#include <polyisa/simd/divide.h>
#include <polyisa/simd/math/coefficients.h>
#include <polyisa/simd/math/format.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// For zero and infinity the exponent is infinite. Below zero, either part is NaN.
template <class T, size_t N>
struct Parts {
  Vec<T, N> mantissa;
  Vec<T, N> exponent;
};

#if POLYISA_SIMD_AVX512
template <class T, size_t N>
POLYISA_INLINE Parts<T, N> take_apart(Vec<T, N> x) {
  if constexpr (kIsSplit<T, N>) {
    const auto lo = take_apart(x.lo);
    const auto hi = take_apart(x.hi);
    return {{lo.mantissa, hi.mantissa}, {lo.exponent, hi.exponent}};
  } else {
    constexpr bool kSingle = sizeof(T) == 4;
    Vec<T, N> mantissa;
    Vec<T, N> shift;
    POLYISA_EITHER(kSingle, POLYISA_X86_1, "getmantps $15,", "getmantpd $15,", mantissa.raw, x.raw);
    POLYISA_EITHER(kSingle, POLYISA_X86_1, "getexpps", "getexppd", shift.raw, mantissa.raw);
    POLYISA_EITHER(kSingle, POLYISA_X86_1, "getexpps", "getexppd", x.raw, x.raw);
    return {mantissa, x - shift};
  }
}
#else
template <class T, size_t N>
POLYISA_INLINE Parts<T, N> take_apart_normal(Vec<T, N> x) {
  using F = Format<T>;
  constexpr auto kLowestMantissa = bit_cast<Unsigned<T>>(T{0.75});
  const auto carried = bits_of(x) + (bit_cast<Unsigned<T>>(T{1}) - kLowestMantissa);
  const auto marked = reinterpret<T>(carried >> F::kFractionBits) | F::kRounder;
  return {reinterpret<T>((carried & F::kFractionMask) + kLowestMantissa),
          opaque(marked - (F::kRounder + F::kBias))};
}

template <class T, size_t N>
POLYISA_INLINE Parts<T, N> take_apart(Vec<T, N> x) {
  using F = Format<T>;
  const auto not_tiny = x >= F::kLeastNormal;
  const auto finite = x < F::kInfinity;
  if (__builtin_expect(all(not_tiny & finite), true)) return take_apart_normal(x);

  auto parts = take_apart_normal(select(not_tiny, x, x * T{0x1p64}));
  const auto special = select(x == 0, broadcast<N>(-F::kInfinity), x | (x < 0).bits);
  parts.exponent = select((x > 0) & finite, parts.exponent - (~not_tiny.bits & T{64}), special);
  return parts;
}
#endif

}  // namespace detail

// Within 2 ULP, with the same bits on every target.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> log(Vec<T, N> x) {
  if constexpr (kIsHalf<T>) {
    return convert<T>(log(convert<float>(x)));
  } else {
    using C = detail::Coefficients<T>;
    const auto parts = detail::take_apart(x);
    const auto f = opaque(parts.mantissa - 1);
    const auto s = f / (parts.mantissa + 1);
    const auto square = s * s;
    // 2 * s is f - s * f. As f is exact, only a small correction carries the error of s.
    const auto correction = s * (f - square * detail::polynomial(square, C::kLog));
    return parts.exponent * C::kLog2 + opaque(f - correction);
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_MATH_LOG_H_

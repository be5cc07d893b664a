// exp(x) = 2^floor(n) * 2^(n - floor(n)) * exp(x - n * log(2)), where n counts in eighths.

#ifndef POLYISA_SIMD_MATH_EXP_H_
#define POLYISA_SIMD_MATH_EXP_H_

#include <polyisa/simd/math/coefficients.h>
#include <polyisa/simd/math/format.h>
#include <polyisa/simd/math/lookup.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// Rounds to eighths. The low bits of the sum hold 8 * (n + 2 * bias), which is never negative.
template <class T>
constexpr T kEighthsRounder = Format<T>::kRounder / 8 + 2 * Format<T>::kBias;

// y * 2^floor(n), rounded once. `marked` is n + kEighthsRounder.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> scale(Vec<T, N> y, Vec<T, N> n, Vec<T, N> marked) {
  if constexpr (kIsSplit<T, N>) {
    return {scale(y.lo, n.lo, marked.lo), scale(y.hi, n.hi, marked.hi)};
  } else {
#if POLYISA_SIMD_AVX512
    POLYISA_EITHER(sizeof(T) == 4, POLYISA_X86_2, "scalefps", "scalefpd", y.raw, y.raw, n.raw);
    return y;
#else
    // In two halves, because the whole power of two may be out of range.
    using F = Format<T>;
    const auto half = bits_of(marked) << (F::kFractionBits - 4);
    const auto down = reinterpret<T>(half & F::kExponentMask);
    const auto up = reinterpret<T>((half + (F::kFractionMask / 2 + 1)) & F::kExponentMask);
    return opaque(y * down) * up;
#endif
  }
}

}  // namespace detail

// Within 2 ULP, with the same bits on every target.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> exp(Vec<T, N> x) {
  if constexpr (kIsHalf<T>) {
    return convert<T>(exp(convert<float>(x)));
  } else {
    using C = detail::Coefficients<T>;
    constexpr T kSaturated = sizeof(T) == 4 ? 105 : 746;  // Past it, the result is 0 or infinite.
    x = clamp(x, -kSaturated, kSaturated);
    const auto marked = opaque(x * C::kInverseLog2 + detail::kEighthsRounder<T>);
    const auto n = opaque(marked - detail::kEighthsRounder<T>);
    const auto r = opaque(mul_add(n, broadcast<N>(-C::kLog2High), x)) - n * C::kLog2Low;
    const auto exp_r_minus_1 = r + (r * r) * detail::polynomial(r, C::kExp);
    const auto power = detail::look_up(C::kEighthPowersOfTwo, detail::bits_of(marked));
    return detail::scale(power + opaque(power * exp_r_minus_1), n, marked);
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_MATH_EXP_H_

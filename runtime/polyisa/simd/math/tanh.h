// One polynomial, q = r / tanh(r), and one division serve the whole range. A small x is r itself.
// Otherwise tanh(x) = 1 - 2 / (exp(2 * x) + 1), where exp(2 * x) = 2^n * (q + r) / (q - r).

#ifndef POLYISA_SIMD_MATH_TANH_H_
#define POLYISA_SIMD_MATH_TANH_H_

#include <polyisa/simd/divide.h>
#include <polyisa/simd/math/coefficients.h>
#include <polyisa/simd/math/format.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

// Within 2 ULP, with the same bits on every target.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> tanh(Vec<T, N> x) {
  if constexpr (kIsHalf<T>) {
    return convert<T>(tanh(convert<float>(x)));
  } else {
    using C = detail::Coefficients<T>;
    using F = detail::Format<T>;
    constexpr T kSaturated = 20;  // Past it, the result is 1.
    constexpr T kBiasedRounder = F::kRounder + F::kBias;
    const auto size = min(abs(x), kSaturated);
    const auto large = size > C::kTanhLimit;
    const auto marked = opaque(size * (2 * C::kInverseLog2) + kBiasedRounder);
    const auto n = opaque(marked - kBiasedRounder);
    // One constant is enough for log(2), because tanh flattens faster than the error grows.
    const auto r = opaque(size - (large.bits & (n * (C::kLog2 / 2))));
    const auto square = r * r;
    const auto q = opaque(square * detail::polynomial(square, C::kTanh) + 1);
    const auto below = opaque(q - r);
    const auto power = reinterpret<T>(detail::bits_of(marked) << F::kFractionBits);
    const auto ratio =
        select(large, below + below, r) / select(large, mul_add(power, q + r, below), q);
    return select(large, 1 - ratio, ratio) |
           reinterpret<T>(reinterpret<Signed<T>>(x) & kLowest<Signed<T>>);
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_MATH_TANH_H_

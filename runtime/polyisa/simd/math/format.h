// What the elementary functions share: the layout of floats, and polynomials.
//
// They give the same bits with and without FMA because they call mul_add only where the product is
// exact, so that fusing changes nothing. opaque() keeps a kernel's `tolerance` from reordering the
// steps whose rounding matters.

#ifndef POLYISA_SIMD_MATH_FORMAT_H_
#define POLYISA_SIMD_MATH_FORMAT_H_

#include <polyisa/simd/convert.h>
#include <polyisa/simd/mul_add.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

template <class T>
struct Format {
  using Bits = Unsigned<T>;
  static constexpr Bits kFractionBits = sizeof(T) == 4 ? 23 : 52;
  static constexpr Bits kBias = sizeof(T) == 4 ? 127 : 1023;
  static constexpr Bits kFractionMask = (Bits{1} << kFractionBits) - 1;
  static constexpr Bits kExponentMask = (2 * kBias + 1) << kFractionBits;
  static constexpr T kInfinity = bit_cast<T>(kExponentMask);
  static constexpr T kLeastNormal = bit_cast<T>(kFractionMask + 1);
  // Added to a small number, it rounds that to an integer and leaves it in the low bits.
  static constexpr T kRounder = static_cast<T>(Bits{3} << (kFractionBits - 1));
};

template <class T, size_t N>
POLYISA_INLINE Vec<Unsigned<T>, N> bits_of(Vec<T, N> v) {
  return reinterpret<Unsigned<T>>(v);
}

// By Horner's rule. The lowest power comes first.
template <size_t First = 0, class T, size_t N, size_t Count>
POLYISA_INLINE Vec<T, N> polynomial(Vec<T, N> x, const T (&coefficients)[Count]) {
  if constexpr (First + 1 == Count) {
    return broadcast<N>(coefficients[First]);
  } else {
    return polynomial<First + 1>(x, coefficients) * x + coefficients[First];
  }
}

}  // namespace detail

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_MATH_FORMAT_H_

// The element types that C++ lacks: 16-bit floats and complex numbers with C's layout.

#ifndef POLYISA_ELEMENT_H_
#define POLYISA_ELEMENT_H_

#include <stddef.h>
#include <stdint.h>

// Always inlined, so that no copy is left for the linker to share between targets.
#define POLYISA_INLINE __attribute__((always_inline)) inline

namespace polyisa {

template <class To, class From>
POLYISA_INLINE constexpr To bit_cast(const From& from) {
  return __builtin_bit_cast(To, from);
}

// IEEE binary16. A float is rounded to the nearest, ties to even.
struct f16 {
  uint16_t bits;

  f16() = default;
  POLYISA_INLINE constexpr f16(float value) : bits(nearest(bit_cast<uint32_t>(value))) {}

  POLYISA_INLINE constexpr operator float() const {
    const uint32_t sign = (bits & 0x8000u) << 16;
    const uint32_t size = bits & 0x7fffu;
    if (size >= 0x7c00) return bit_cast<float>(sign | 0x7f800000 | size << 13);
    if (size >= 0x400) return bit_cast<float>(sign | ((size << 13) + (112u << 23)));
    return bit_cast<float>(sign | bit_cast<uint32_t>(static_cast<float>(size) * 0x1p-24f));
  }

 private:
  POLYISA_INLINE static constexpr uint16_t nearest(uint32_t single) {
    const uint32_t sign = single >> 16 & 0x8000;
    const uint32_t size = single & 0x7fffffff;
    if (size > 0x7f800000) return static_cast<uint16_t>(sign | 0x7e00);
    if (size >= 0x47800000) return static_cast<uint16_t>(sign | 0x7c00);
    if (size <= 0x33000000) return static_cast<uint16_t>(sign);
    const bool subnormal = size < 0x38800000;
    const uint32_t kept = subnormal ? (size & 0x7fffff) | 0x800000 : size - (112u << 23);
    const uint32_t dropped = subnormal ? 126 - (size >> 23) : 13;
    const uint32_t bias = (1u << (dropped - 1)) - 1 + (kept >> dropped & 1);
    return static_cast<uint16_t>(sign | (kept + bias) >> dropped);
  }
};

// The upper half of a float, rounded in the same way.
struct bf16 {
  uint16_t bits;

  bf16() = default;
  POLYISA_INLINE constexpr bf16(float value) : bits(nearest(bit_cast<uint32_t>(value))) {}

  POLYISA_INLINE constexpr operator float() const { return bit_cast<float>(uint32_t{bits} << 16); }

 private:
  POLYISA_INLINE static constexpr uint16_t nearest(uint32_t single) {
    if ((single & 0x7fffffff) > 0x7f800000) return static_cast<uint16_t>(single >> 16 | 0x40);
    return static_cast<uint16_t>((single + 0x7fff + (single >> 16 & 1)) >> 16);
  }
};

template <class Real>
struct Complex {
  Real re;
  Real im;
};

using c64 = Complex<float>;
using c128 = Complex<double>;

template <class Real>
POLYISA_INLINE constexpr Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Real>
POLYISA_INLINE constexpr Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
  return {a.re - b.re, a.im - b.im};
}

// The textbook product, with no recovery of infinities.
template <class Real>
POLYISA_INLINE constexpr Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

}  // namespace polyisa

#endif  // POLYISA_ELEMENT_H_

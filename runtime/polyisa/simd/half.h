// Conversions between f32 and the 16-bit floats.

#ifndef POLYISA_SIMD_HALF_H_
#define POLYISA_SIMD_HALF_H_

#include <polyisa/simd/resize.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

template <size_t N>
POLYISA_INLINE Vec<float, N> from_half(Vec<bf16, N> v) {
  return reinterpret<float>(widen<uint32_t>(reinterpret<uint16_t>(v)) << 16);
}

template <size_t N>
POLYISA_INLINE Vec<float, N> from_half(Vec<f16, N> v) {
#if POLYISA_HAS_F16C || POLYISA_SIMD_NEON
  if constexpr (kIsSplit<float, N>) {
#if POLYISA_SIMD_NEON
    if constexpr (N == 8) {
      Vec<float, 4> high;
      __asm__("fcvtl2 %0.4s, %1.8h" : "=w"(high.raw) : "w"(v.raw));
      return {from_half(lower(v)), high};
    }
#endif
    return {from_half(lower(v)), from_half(upper(v))};
  } else {
    typename Vec<float, N>::Register r;
#if POLYISA_SIMD_NEON
    __asm__("fcvtl %0.4s, %1.4h" : "=w"(r) : "w"(v.raw));
#else
    POLYISA_X86_WIDEN("cvtph2ps", r, v.raw);
#endif
    return {r};
  }
#else
  // No step computes on a subnormal float, which many CPUs do slowly.
  const auto bits = widen<int32_t>(reinterpret<int16_t>(v));
  const auto size = bits & 0x7fff;
  // The highest exponent lands on the float's, and so stays infinite or NaN when scaled back.
  const auto normal = reinterpret<float>((size << 13) + (224 << 23)) * 0x1p-112f;
  const auto subnormal = opaque(reinterpret<float>(size | 0x3f000000) - 0.5f);
  return select(size < 0x400, subnormal, normal) | reinterpret<float>(bits & kLowest<int32_t>);
#endif
}

// A float whose upper half is the nearest bf16.
template <size_t N>
POLYISA_INLINE Vec<int32_t, N> rounded_for_bf16(Vec<float, N> v) {
  const auto bits = reinterpret<int32_t>(v);
  return select(v == v, bits + 0x7fff + ((bits >> 16) & 1), ~Vec<int32_t, N>{});
}

// What rounds a magnitude to f16's precision when it is added: 2^13 times its power of two.
template <size_t N>
POLYISA_INLINE Vec<float, N> f16_rounder(Vec<float, N> size) {
  const auto exponent = reinterpret<int32_t>(max(size, 0x1p-14f)) & 0x7f800000;
  return reinterpret<float>(exponent + (13 << 23));
}

template <class Half, size_t N>
POLYISA_INLINE Vec<Half, N> to_half(Vec<float, N> v) {
  if constexpr (std::is_same_v<Half, bf16>) {
    return reinterpret<bf16>(saturate<int16_t>(rounded_for_bf16(v) >> 16));
#if POLYISA_HAS_F16C || POLYISA_SIMD_NEON
  } else if constexpr (kIsSplit<float, N>) {
    return join(to_half<f16>(v.lo), to_half<f16>(v.hi));
  } else {
    typename Vec<f16, N>::Register r;
#if POLYISA_SIMD_NEON
    __asm__("fcvtn %0.4h, %1.4s" : "=w"(r) : "w"(v.raw));
#else
    if constexpr (N >= 8) {
      __asm__("vcvtps2ph $0, %1, %0" : "=" POLYISA_SOURCE(r) : POLYISA_REGISTER(v.raw));
    } else {
      POLYISA_X86_1("cvtps2ph $0,", r, v.raw);
    }
#endif
    return {r};
#else
  } else {
    // A NaN becomes infinity here, and gets its quiet bit at the end.
    const auto size = first_if_beyond<false>(abs(v), broadcast<N>(0x1p16f));
    const auto rounder = f16_rounder(size);
    const auto steps = reinterpret<int32_t>(size + rounder) - reinterpret<int32_t>(rounder);
    const auto exponent = (reinterpret<int32_t>(rounder) >> 13) - (126 << 10);
    const auto sign = (reinterpret<int32_t>(v) >> 16) & ~0x7fff;
    const auto quiet = reinterpret<int32_t>((v != v).bits) & 0x200;
    return reinterpret<f16>(saturate<int16_t>((steps + exponent) | sign | quiet));
#endif
  }
}

}  // namespace detail

// The nearest value of a 16-bit float type, kept as a float: cheaper than converting both ways.
template <class Half, size_t N>
POLYISA_INLINE Vec<float, N> round_to(Vec<float, N> v) {
  if constexpr (kIsSplit<float, N>) {
    return {round_to<Half>(v.lo), round_to<Half>(v.hi)};
  } else if constexpr (std::is_same_v<Half, bf16>) {
    return reinterpret<float>(detail::rounded_for_bf16(v) & ~0xffff);
  } else {
#if POLYISA_HAS_F16C || POLYISA_SIMD_NEON
    return detail::from_half(detail::to_half<f16>(v));
#else
    const auto size = abs(v);
    const auto rounder =
        detail::f16_rounder(detail::first_if_beyond<false>(size, broadcast<N>(0x1p16f)));
    const auto rounded = opaque(opaque(size + rounder) - rounder);
    const auto overflowed = opaque(rounded * 0x1p112f);
    return (overflowed * 0x1p-112f) | (v ^ size);
#endif
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_HALF_H_

// Conversions from f32 and f64 to integers.

#ifndef POLYISA_SIMD_TO_INTEGER_H_
#define POLYISA_SIMD_TO_INTEGER_H_

#include <polyisa/simd/resize.h>
#include <polyisa/simd/rounding.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// Added to a whole double of less than 2^51, it leaves that integer in the low bits.
constexpr double kIntegerInLowBits = 0x1.8p52;

// To a signed integer of the same size, truncating or to the nearest. What does not fit saturates
// on NEON, gives the lowest value if x86 has the instruction, and is otherwise not allowed.
template <bool Nearest = false, class Float, size_t N>
POLYISA_INLINE Vec<Signed<Float>, N> truncate_fitting(Vec<Float, N> v) {
  using To = Signed<Float>;
#if POLYISA_SIMD_X86 && !POLYISA_SIMD_AVX512
  constexpr bool kInHalves = sizeof(Float) == 8;
#else
  constexpr bool kInHalves = false;
#endif
  if constexpr (kInHalves) {
    const auto whole = Nearest ? round(v) : trunc(v);
    const auto high = opaque(whole * 0x1p-32 + kIntegerInLowBits);
    const auto low = opaque(whole - opaque(high - kIntegerInLowBits) * 0x1p32) + kIntegerInLowBits;
    return (reinterpret<To>(high) << 32) + reinterpret<To>(low) - bit_cast<To>(kIntegerInLowBits);
  } else if constexpr (kIsSplit<Float, N>) {
    return {truncate_fitting<Nearest>(v.lo), truncate_fitting<Nearest>(v.hi)};
  } else {
#if POLYISA_SIMD_X86
    if constexpr (sizeof(To) == 4)
      POLYISA_EITHER(Nearest, POLYISA_X86_1, "cvtps2dq", "cvttps2dq", v.raw, v.raw);
    if constexpr (sizeof(To) == 8)
      POLYISA_EITHER(Nearest, POLYISA_X86_1, "cvtpd2qq", "cvttpd2qq", v.raw, v.raw);
#elif POLYISA_SIMD_NEON
    POLYISA_EITHER(Nearest, POLYISA_NEON_1, "fcvtns", "fcvtzs", v.raw, v.raw);
#else
    v.raw = as<Float>(__builtin_convertvector((Nearest ? round(v) : v).raw, Raw<To, 16>));
#endif
    return reinterpret<To>(v);
  }
}

#if POLYISA_SIMD_X86
// Gives the lowest value for what does not fit.
template <bool Nearest, class Float, size_t N>
POLYISA_INLINE Vec<int32_t, N> to_int32(Vec<Float, N> v) {
  if constexpr (sizeof(Float) == 4) {
    return truncate_fitting<Nearest>(v);
  } else if constexpr (kIsSplit<Float, N>) {
    return join(to_int32<Nearest>(v.lo), to_int32<Nearest>(v.hi));
  } else {
    typename Vec<int32_t, N>::Register r;
    POLYISA_EITHER(Nearest, POLYISA_X86_1, "cvtpd2dq", "cvttpd2dq", r, v.raw);
    return {r};
  }
}
#endif

// Clamps first, and so needs nothing special of the CPU.
template <class To, bool Nearest, class Float, size_t N>
POLYISA_INLINE Vec<To, N> clamp_to_integer(Vec<Float, N> v) {
  constexpr auto kHigh = static_cast<Float>(kHighest<To>);  // Rounds up if the sizes are equal.
  if constexpr (kIsSigned<To>) v = v & (v == v).bits;
  v = first_if_beyond<true>(v, broadcast<N>(static_cast<Float>(kLowest<To>)));
  if constexpr (sizeof(To) < sizeof(Float)) {
    v = first_if_beyond<false>(v, broadcast<N>(kHigh));
    if constexpr (sizeof(Float) == 4) return resize<To>(truncate_fitting<Nearest>(v));
    if constexpr (sizeof(Float) == 8) {
      return resize<To>(reinterpret<int64_t>(opaque(Nearest ? v : trunc(v)) + kIntegerInLowBits));
    }
  } else {
    const Mask<Float, N> too_high = v >= kHigh;
    v = v & ~too_high.bits;
    if constexpr (!kIsSigned<To>) v = v - ((v >= kHigh / 2).bits & kHigh);
    return reinterpret<To>(truncate_fitting<Nearest>(v)) |
           (reinterpret<To>(too_high.bits) & kHighest<To>);
  }
}

// To an integer that is no wider, saturating, with 0 for NaN.
template <class To, bool Nearest, class Float, size_t N>
POLYISA_INLINE Vec<To, N> to_integer(Vec<Float, N> v) {
#if POLYISA_SIMD_NEON
  if constexpr (kIsSigned<To> || sizeof(To) < sizeof(Float)) {
    return saturate<To>(truncate_fitting<Nearest>(v));
  } else if constexpr (kIsSplit<To, N>) {
    return {to_integer<To, Nearest>(v.lo), to_integer<To, Nearest>(v.hi)};
  } else {
    POLYISA_EITHER(Nearest, POLYISA_NEON_1, "fcvtnu", "fcvtzu", v.raw, v.raw);
    return reinterpret<To>(v);
  }
#elif POLYISA_SIMD_X86
  // The lowest value is already right for what is too low, and saturates a NaN to unsigned 0.
  constexpr auto kHigh = static_cast<Float>(kHighest<To>);
  if constexpr (sizeof(To) < sizeof(Float) && !std::is_same_v<To, uint32_t>) {
    if constexpr (kIsSigned<To>) v = v & (v == v).bits;
    return saturate<To>(to_int32<Nearest>(first_if_beyond<false>(broadcast<N>(kHigh), v)));
  } else if constexpr (kIsSigned<To> && (sizeof(To) == 4 || kRegisterBytes<To> == 64)) {
    return truncate_fitting<Nearest>(v & (v == v).bits) ^ reinterpret<To>((v >= kHigh).bits);
  } else {
    return clamp_to_integer<To, Nearest>(v);
  }
#else
  return clamp_to_integer<To, Nearest>(v);
#endif
}

}  // namespace detail

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_TO_INTEGER_H_

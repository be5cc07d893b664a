// convert<To>: rounds to the nearest float, once; truncates and saturates to an integer, with 0 for
// NaN; and wraps between integers.

#ifndef POLYISA_SIMD_CONVERT_H_
#define POLYISA_SIMD_CONVERT_H_

#include <polyisa/simd/half.h>
#include <polyisa/simd/to_integer.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

template <class T>
using FloatOfSize = std::conditional_t<sizeof(T) == 4, float, double>;

template <class To, class From, size_t N>
POLYISA_INLINE Vec<To, N> change_precision(Vec<From, N> v) {
  if constexpr (kIsSplit<double, N>) {
    return join(change_precision<To>(lower(v)), change_precision<To>(upper(v)));
  } else {
    typename Vec<To, N>::Register r{};
#if POLYISA_SIMD_X86
    POLYISA_EITHER(sizeof(To) == 8, POLYISA_X86_1, "cvtps2pd", "cvtpd2ps", r, v.raw);
#elif POLYISA_SIMD_NEON
    if constexpr (sizeof(To) == 8) __asm__("fcvtl %0.2d, %1.2s" : "=w"(r) : "w"(v.raw));
    if constexpr (sizeof(To) == 4) __asm__("fcvtn %0.2s, %1.2d" : "=w"(r) : "w"(v.raw));
#else
    for (size_t i = 0; i < N; ++i) r[i] = static_cast<To>(v.raw[i]);
#endif
    return {r};
  }
}

// Rounding to odd keeps a trace of the dropped bits, so that a second rounding is still right.
template <size_t N>
POLYISA_INLINE Vec<float, N> to_odd_float(Vec<double, N> v) {
  const auto nearest = change_precision<float>(v);
  const auto back = change_precision<double>(nearest);
  const auto toward_zero =
      reinterpret<int32_t>(nearest) + convert<int32_t>(abs(back) > abs(v)).bits;
  return reinterpret<float>(toward_zero | (convert<int32_t>(back != v).bits & 1));
}

template <class T, size_t N>
POLYISA_INLINE Vec<double, N> to_odd_double(Vec<T, N> v) {
  if constexpr (sizeof(T) == 8) {
    const auto fits = (reinterpret<uint64_t>(abs(v)) >> 53) == 0;
    v = select(fits, v, (v | ((v & 0x7ff) + 0x7ff)) & ~T{0x7ff});
  }
  return convert<double>(v);
}

// From an integer of the same size.
template <class T, size_t N>
POLYISA_INLINE Vec<FloatOfSize<T>, N> to_float(Vec<T, N> v) {
  using Float = FloatOfSize<T>;
#if POLYISA_SIMD_X86 && !POLYISA_SIMD_AVX512
  // Each half converts exactly, so only their sum rounds.
  if constexpr (sizeof(T) == 8) {
    constexpr uint64_t kSign = kIsSigned<T> ? 0x80000000 : 0;
    const auto bits = reinterpret<uint64_t>(v);
    const auto high = reinterpret<double>((bits >> 32) ^ (bit_cast<uint64_t>(0x1p84) | kSign));
    const auto low = reinterpret<double>((bits & 0xffffffff) | bit_cast<uint64_t>(0x1p52));
    return opaque(opaque(high - (0x1p84 + 0x1p32 * kSign + 0x1p52)) + low);
  } else if constexpr (!kIsSigned<T>) {
    const auto high = to_float(reinterpret<int32_t>(v >> 16));
    return opaque(high * 0x1p16f + to_float(reinterpret<int32_t>(v & 0xffff)));
  } else
#endif
      if constexpr (kIsSplit<T, N>) {
    return join(to_float(v.lo), to_float(v.hi));
  } else {
    return {__builtin_convertvector(v.raw, Raw<Float, sizeof(v.raw)>)};
  }
}

#if POLYISA_SIMD_X86
template <size_t N>
POLYISA_INLINE Vec<double, N> to_double(Vec<int32_t, N> v) {
  if constexpr (kIsSplit<double, N>) {
    return {to_double(lower(v)), to_double(upper(v))};
  } else {
    typename Vec<double, N>::Register r;
    POLYISA_X86_WIDEN("cvtdq2pd", r, v.raw);
    return {r};
  }
}
#endif

}  // namespace detail

template <class To, class From, size_t N>
POLYISA_INLINE Vec<To, N> convert(Vec<From, N> v) {
  static_assert(!kIsComplex<To> && !kIsComplex<From>);
  if constexpr (std::is_same_v<To, From>) {
    return v;
  } else if constexpr (kIsHalf<From>) {
    return convert<To>(detail::from_half(v));
  } else if constexpr (kIsInteger<From> && kIsInteger<To>) {
    return detail::resize<To>(v);
  } else if constexpr (kIsInteger<To>) {
    if constexpr (sizeof(To) > sizeof(From)) return convert<To>(convert<double>(v));
    if constexpr (sizeof(To) <= sizeof(From)) return detail::to_integer<To, false>(v);
  } else if constexpr (kIsHalf<To>) {
    if constexpr (std::is_same_v<From, double>) {
      return detail::to_half<To>(detail::to_odd_float(v));
    } else if constexpr (kIsInteger<From> && sizeof(From) >= 4 && std::is_same_v<To, bf16>) {
      return convert<To>(detail::to_odd_double(v));
    } else {  // An integer that a float must round is beyond f16's range.
      return detail::to_half<To>(convert<float>(v));
    }
  } else if constexpr (kIsFloat<From>) {
    return detail::change_precision<To>(v);
  } else if constexpr (sizeof(From) == sizeof(To)) {
    return detail::to_float(v);
  } else if constexpr (sizeof(From) == 8) {
    return convert<float>(detail::to_odd_double(v));
  } else if constexpr (sizeof(To) == 4) {
    return detail::to_float(detail::widen<int32_t>(v));
#if POLYISA_SIMD_X86
  } else if constexpr (!std::is_same_v<From, uint32_t>) {
    return detail::to_double(detail::widen<int32_t>(v));
#endif
  } else {
    const auto biased = detail::widen<int64_t>(v) + bit_cast<int64_t>(detail::kIntegerInLowBits);
    return opaque(reinterpret<double>(biased) - detail::kIntegerInLowBits);
  }
}

// convert<To>(round(v)), in one step where the CPU has it.
template <class To, class From, size_t N>
POLYISA_INLINE Vec<To, N> convert_nearest(Vec<From, N> v) {
  static_assert(kIsInteger<To>);
  if constexpr (kIsHalf<From>) {
    return convert_nearest<To>(convert<float>(v));
  } else if constexpr (kIsFloat<From> && sizeof(To) <= sizeof(From)) {
    return detail::to_integer<To, true>(v);
  } else {
    return convert<To>(round(v));
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_CONVERT_H_

// IEEE 754-2019 minimum and maximum: NaN propagates, and -0 is below +0.

#ifndef POLYISA_SIMD_MIN_MAX_H_
#define POLYISA_SIMD_MIN_MAX_H_

#include <polyisa/simd/arithmetic.h>
#include <polyisa/simd/compare.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// b wherever a does not beat it: on a tie, and if either is NaN. One instruction on x86.
template <bool Max, class T, size_t N>
POLYISA_INLINE Vec<T, N> first_if_beyond(Vec<T, N> a, Vec<T, N> b) {
  if constexpr (kIsSplit<T, N>) {
    return {first_if_beyond<Max>(a.lo, b.lo), first_if_beyond<Max>(a.hi, b.hi)};
#if POLYISA_SIMD_X86
  } else if constexpr (std::is_same_v<T, float>) {
    POLYISA_EITHER(Max, POLYISA_X86_2, "maxps", "minps", a.raw, a.raw, b.raw);
    return a;
  } else if constexpr (std::is_same_v<T, double>) {
    POLYISA_EITHER(Max, POLYISA_X86_2, "maxpd", "minpd", a.raw, a.raw, b.raw);
    return a;
#if !POLYISA_SIMD_AVX512
  } else if constexpr (sizeof(T) == 8) {
    a = opaque(a);  // Or GCC loads each operand twice.
    b = opaque(b);
    return select(Max ? a > b : a < b, a, b);
#endif
#endif
  } else {
    const auto x = a.raw;
    const auto y = b.raw;
    if constexpr (Max) return {x > y ? x : y};
    if constexpr (!Max) return {x < y ? x : y};
  }
}

// Orders 16-bit floats by their bits, which spares converting them. A positive NaN is the highest
// signed integer of a pair, and a negative one the highest unsigned.
template <bool Max, class T, size_t N>
POLYISA_INLINE Vec<T, N> extreme_of_halves(Vec<T, N> a, Vec<T, N> b) {
  constexpr int16_t kInfinity = std::is_same_v<T, f16> ? 0x7c00 : 0x7f80;
  const auto x = reinterpret<uint16_t>(a);
  const auto y = reinterpret<uint16_t>(b);
  const auto least = reinterpret<int16_t>(first_if_beyond<false>(x, y));
  const auto most = reinterpret<int16_t>(first_if_beyond<true>(x, y));
  const auto most_signed = first_if_beyond<true>(reinterpret<int16_t>(a), reinterpret<int16_t>(b));
  if constexpr (Max) {
    const auto negative_nan = (most ^ kLowest<int16_t>) > kInfinity;
    return reinterpret<T>(select(negative_nan, most, select(most_signed < 0, least, most_signed)));
  } else {
    return reinterpret<T>(
        select(most_signed > kInfinity, most_signed, select(most < 0, most, least)));
  }
}

template <bool Max, class T, size_t N>
POLYISA_INLINE Vec<T, N> extreme(Vec<T, N> a, Vec<T, N> b) {
  if constexpr (kIsInteger<T>) {
    return first_if_beyond<Max>(a, b);
  } else if constexpr (kIsSplit<T, N>) {
    return {extreme<Max>(a.lo, b.lo), extreme<Max>(a.hi, b.hi)};
  } else if constexpr (kIsHalf<T> && !kComputesInHalf<T>) {
    return extreme_of_halves<Max>(a, b);
  } else {
#if POLYISA_SIMD_NEON
    POLYISA_EITHER(Max, POLYISA_NEON_2, "fmax", "fmin", a.raw, a.raw, b.raw);
    return a;
#elif POLYISA_SIMD_AVX512
    // VRANGE orders the zeros but drops a NaN, so unordered lanes keep a NaN that is put there.
    auto r = broadcast<N>(static_cast<T>(__builtin_nan(""))).raw;
    uint16_t ordered;
#define POLYISA_RANGE(type, r)                                                \
  __asm__("vcmpord" type " %3, %2, %1\n\tvrange" type " %4, %3, %2, %0%{%1%}" \
          : "+v"(r), "=Yk"(ordered)                                           \
          : "v"(a.raw), "v"(b.raw), "i"(Max ? 5 : 4))
    POLYISA_EITHER(sizeof(T) == 4, POLYISA_RANGE, "ps", "pd", r);
#undef POLYISA_RANGE
    return {r};
#else
    // The instruction gives b on a tie or a NaN. What remains is a's NaN and the sign of a's zero.
    a = opaque(a);
    const Vec<T, N> r = first_if_beyond<Max>(a, b);
    if constexpr (Max) return (r & (a | bit_cast<T>(kHighest<Signed<T>>))) | opaque((a != a).bits);
    if constexpr (!Max) return r | first_if_beyond<Max>(b, a);
#endif
  }
}

// With a constant that is not NaN, x86's instruction errs only by giving -0 for max(-0, +0).
template <bool Max, class T, size_t N>
POLYISA_INLINE Vec<T, N> extreme(Vec<T, N> v, T bound) {
#if POLYISA_SIMD_X86
  if constexpr (kIsFloat<T>) {
    const bool is_plus_zero = bit_cast<Unsigned<T>>(bound) == 0;
    if (__builtin_constant_p(bound) && (bound < 0 || bound > 0 || is_plus_zero)) {
      const Vec<T, N> r = first_if_beyond<Max>(broadcast<N>(bound), v);
      return Max && is_plus_zero ? r + opaque(Vec<T, N>{}) : r;
    }
  }
#endif
  return extreme<Max>(v, broadcast<N>(bound));
}

}  // namespace detail

#define POLYISA_EXTREME(name, is_max)                       \
  template <class T, size_t N>                              \
  POLYISA_INLINE Vec<T, N> name(Vec<T, N> a, Vec<T, N> b) { \
    return detail::extreme<is_max>(a, b);                   \
  }                                                         \
  template <class T, size_t N>                              \
  POLYISA_INLINE Vec<T, N> name(Vec<T, N> a, Scalar<T> b) { \
    return detail::extreme<is_max>(a, b);                   \
  }                                                         \
  POLYISA_WITH_SCALAR_FIRST(name)

POLYISA_EXTREME(min, false)
POLYISA_EXTREME(max, true)
#undef POLYISA_EXTREME

// Each bound is a vector or a scalar.
template <class T, size_t N, class Low, class High>
POLYISA_INLINE Vec<T, N> clamp(Vec<T, N> v, Low low, High high) {
  return min(max(v, low), high);
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_MIN_MAX_H_

// Integer arithmetic that needs more bits than it keeps: saturation, averages and high products.

#ifndef POLYISA_SIMD_FIXED_POINT_H_
#define POLYISA_SIMD_FIXED_POINT_H_

#include <polyisa/simd/resize.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

#if POLYISA_SIMD_X86
// The exact products of the 32-bit integers, of type T, in the low half of each 64-bit lane.
template <class T, class R>
POLYISA_INLINE R multiply_low_halves(R a, R b) {
  R r;
#if POLYISA_HAS_SSE4_1
  POLYISA_EITHER(kIsSigned<T>, POLYISA_X86_2, "pmuldq", "pmuludq", r, a, b);
#else
  POLYISA_X86_2("pmuludq", r, a, b);
  if constexpr (kIsSigned<T>) {
    const auto x = as<int32_t>(a);
    const auto y = as<int32_t>(b);
    const auto excess = as<uint32_t>((x >> 31) & y) + as<uint32_t>((y >> 31) & x);
    r = (R)(as<uint64_t>(r) - (as<uint64_t>(excess) << 32));
  }
#endif
  return r;
}

// The odd lanes of two registers of Count lanes, in turn.
template <size_t Count>
struct OddOfEach {
  static constexpr int at(size_t i) { return static_cast<int>((i | 1) + i % 2 * Count); }
};
#elif POLYISA_SIMD_NEON
template <size_t Which, class T>
POLYISA_INLINE Raw<Wider<T>, 16> multiply_half(Raw<T, 16> a, Raw<T, 16> b) {
  Raw<Wider<T>, 16> r;
#define POLYISA_MULL(name, wide, narrow) \
  __asm__(name " %0." wide ", %1." narrow ", %2." narrow : "=w"(r) : "w"(a), "w"(b))
  POLYISA_NEON_WIDENING(POLYISA_MULL, "mull", T, Which);
#undef POLYISA_MULL
  return r;
}
#endif

template <bool Add, class T, size_t N>
POLYISA_INLINE Vec<T, N> saturating(Vec<T, N> a, Vec<T, N> b) {
  static_assert(kIsInteger<T>);
  if constexpr (kIsSplit<T, N>) {
    return {saturating<Add>(a.lo, b.lo), saturating<Add>(a.hi, b.hi)};
#if POLYISA_SIMD_NEON
  } else if constexpr (kIsInteger<T>) {
#define POLYISA_SATURATING(sign, r) \
  POLYISA_EITHER(Add, POLYISA_NEON_2, sign "qadd", sign "qsub", r, a.raw, b.raw)
    POLYISA_EITHER_OUTER(kIsSigned<T>, POLYISA_SATURATING, "s", "u", a.raw);
    return a;
#elif POLYISA_SIMD_X86
  } else if constexpr (sizeof(T) <= 2) {
#define POLYISA_SATURATING(kind, r) \
  POLYISA_EITHER(Add, POLYISA_X86_2, "padd" kind, "psub" kind, r, a.raw, b.raw)
    if constexpr (sizeof(T) == 1)
      POLYISA_EITHER_OUTER(kIsSigned<T>, POLYISA_SATURATING, "sb", "usb", a.raw);
    if constexpr (sizeof(T) == 2)
      POLYISA_EITHER_OUTER(kIsSigned<T>, POLYISA_SATURATING, "sw", "usw", a.raw);
    return a;
#endif
#undef POLYISA_SATURATING
  } else if constexpr (!kIsSigned<T>) {
    return Add ? min(a, ~b) + b : max(a, b) - b;
  } else {
    const Vec<T, N> wrapped = Add ? a + b : a - b;
    const Vec<T, N> overflow = (Add ? ~(a ^ b) : a ^ b) & (a ^ wrapped);
    return select(overflow < 0, (a >> T{kBits<T> - 1}) ^ kHighest<T>, wrapped);
  }
}

}  // namespace detail

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> add_sat(Vec<T, N> a, Vec<T, N> b) {
  return detail::saturating<true>(a, b);
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> sub_sat(Vec<T, N> a, Vec<T, N> b) {
  return detail::saturating<false>(a, b);
}

// (a + b + 1) >> 1, with no overflow.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> average(Vec<T, N> a, Vec<T, N> b) {
  if constexpr (kIsSplit<T, N>) {
    return {average(a.lo, b.lo), average(a.hi, b.hi)};
#if POLYISA_SIMD_NEON
  } else if constexpr (sizeof(T) < 8) {
    POLYISA_EITHER(kIsSigned<T>, POLYISA_NEON_2, "srhadd", "urhadd", a.raw, a.raw, b.raw);
    return a;
#elif POLYISA_SIMD_X86
  } else if constexpr (sizeof(T) <= 2 && !kIsSigned<T>) {
    POLYISA_EITHER(sizeof(T) == 1, POLYISA_X86_2, "pavgb", "pavgw", a.raw, a.raw, b.raw);
    return a;
#endif
  } else {
    return (a | b) - ((a ^ b) >> 1);
  }
}

// The exact product, in lanes of twice the size.
template <class T, size_t N>
POLYISA_INLINE Vec<Wider<T>, N> mul_wide(Vec<T, N> a, Vec<T, N> b) {
  static_assert(kIsInteger<T> && sizeof(T) < 8);
  using Wide = Wider<T>;
#if POLYISA_SIMD_NEON
  if constexpr (kIsSplit<T, N>) {
    return {mul_wide(a.lo, b.lo), mul_wide(a.hi, b.hi)};
  } else if constexpr (kIsSplit<Wide, N>) {
    return {{detail::multiply_half<0, T>(a.raw, b.raw)},
            {detail::multiply_half<1, T>(a.raw, b.raw)}};
  } else {
    return {detail::multiply_half<0, T>(a.raw, b.raw)};
  }
#else
  if constexpr (kIsSplit<Wide, N>) {
    return {mul_wide(lower(a), lower(b)), mul_wide(upper(a), upper(b))};
  } else {
    auto x = detail::widen<Wide>(a);
    const auto y = detail::widen<Wide>(b);
#if POLYISA_SIMD_X86
    // These read only the low half of each lane, and are far quicker than a full product.
    if constexpr (sizeof(T) == 4) {
      return {detail::multiply_low_halves<T>(x.raw, y.raw)};
    } else if constexpr (std::is_same_v<T, int16_t>) {
      POLYISA_X86_2("pmaddwd", x.raw, detail::widen<Wide>(reinterpret<uint16_t>(a)).raw, y.raw);
      return x;
    }
#endif
    return x * y;
  }
#endif
}

// The upper half of the exact product.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> mul_high(Vec<T, N> a, Vec<T, N> b) {
  if constexpr (kIsSplit<T, N>) {
    return {mul_high(a.lo, b.lo), mul_high(a.hi, b.hi)};
#if POLYISA_SIMD_X86
  } else if constexpr (sizeof(T) == 2) {
    POLYISA_EITHER(kIsSigned<T>, POLYISA_X86_2, "pmulhw", "pmulhuw", a.raw, a.raw, b.raw);
    return a;
  } else if constexpr (sizeof(T) == 4) {
    using detail::as;
    const auto even = detail::multiply_low_halves<T>(a.raw, b.raw);
    const auto odd =
        detail::multiply_low_halves<T>(as<uint64_t>(a.raw) >> 32, as<uint64_t>(b.raw) >> 32);
    return {detail::shuffle<detail::OddOfEach<sizeof(even) / 4>>(even, as<T>(odd))};
#endif
  } else {
    return detail::resize<T>(mul_wide(a, b) >> Wider<T>{kBits<T>});
  }
}

POLYISA_WITH_SCALARS(add_sat)
POLYISA_WITH_SCALARS(sub_sat)

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_FIXED_POINT_H_

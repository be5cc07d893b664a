// Comparisons, their masks, and select.

#ifndef POLYISA_SIMD_COMPARE_H_
#define POLYISA_SIMD_COMPARE_H_

#include <polyisa/simd/bitwise.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

// All of a lane's bits are set where the condition holds. With AVX-512 the compilers keep it in a
// mask register all the same.
template <class T, size_t N = kLanes<T>>
struct Mask {
  Vec<T, N> bits;
};

template <class T, size_t N>
POLYISA_INLINE Mask<T, N> operator~(Mask<T, N> mask) {
  return {~mask.bits};
}

// The same condition, for lanes of another type.
template <class To, class T, size_t N>
POLYISA_INLINE Mask<To, N> convert(Mask<T, N> mask) {
  if constexpr (std::is_same_v<To, T>) {
    return mask;
  } else if constexpr (sizeof(To) == sizeof(T)) {
    return {reinterpret<To>(mask.bits)};
  } else {
    return {reinterpret<To>(convert<Signed<To>>(reinterpret<Signed<T>>(mask.bits)))};
  }
}

template <class T, class U, size_t N>
POLYISA_INLINE Mask<T, N> operator&(Mask<T, N> a, Mask<U, N> b) {
  return {a.bits & convert<T>(b).bits};
}

template <class T, class U, size_t N>
POLYISA_INLINE Mask<T, N> operator|(Mask<T, N> a, Mask<U, N> b) {
  return {a.bits | convert<T>(b).bits};
}

namespace detail {

enum class Relation { kLess, kLessOrEqual, kEqual, kUnequal };

template <Relation Wanted, class T, size_t N>
POLYISA_INLINE Vec<T, N> compare(Vec<T, N> a, Vec<T, N> b) {
  if constexpr (kIsSplit<T, N>) {
    return {compare<Wanted>(a.lo, b.lo), compare<Wanted>(a.hi, b.hi)};
  } else if constexpr (kIsHalf<T>) {
    return convert<T>(Mask<float, N>{compare<Wanted>(convert<float>(a), convert<float>(b))}).bits;
#if POLYISA_SIMD_X86 && !POLYISA_HAS_SSE4_2
  } else if constexpr (kIsInteger<T> && sizeof(T) == 8) {
    if constexpr (Wanted == Relation::kEqual) {
      const auto same = as<int32_t>(a.raw) == as<int32_t>(b.raw);
      return {as<T>(same & __builtin_shufflevector(same, same, 1, 0, 3, 2))};
    } else if constexpr (Wanted == Relation::kUnequal) {
      return ~compare<Relation::kEqual>(a, b);
    } else if constexpr (Wanted == Relation::kLessOrEqual) {
      return ~compare<Relation::kLess>(b, a);
    } else {
      // Where the top bits differ they decide, and otherwise the difference's sign does.
      const auto x = as<uint64_t>(a.raw);
      const auto y = as<uint64_t>(b.raw);
      const auto top = as<int32_t>((kIsSigned<T> ? x & ~y : ~x & y) | (~(x ^ y) & (x - y))) >> 31;
      return {as<T>(__builtin_shufflevector(top, top, 1, 1, 3, 3))};
    }
#endif
  } else if constexpr (Wanted == Relation::kLess) {
    return {(decltype(a.raw))(a.raw < b.raw)};
  } else if constexpr (Wanted == Relation::kLessOrEqual) {
    return {(decltype(a.raw))(a.raw <= b.raw)};
  } else if constexpr (Wanted == Relation::kEqual) {
    return {(decltype(a.raw))(a.raw == b.raw)};
  } else {
    return {(decltype(a.raw))(a.raw != b.raw)};
  }
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> blend(Vec<T, N> mask, Vec<T, N> a, Vec<T, N> b) {
  if constexpr (kIsSplit<T, N>) {
    return {blend(mask.lo, a.lo, b.lo), blend(mask.hi, a.hi, b.hi)};
  } else {
#if POLYISA_SIMD_AVX512
    return {as<Signed<Lane<T>>>(mask.raw) ? a.raw : b.raw};
#elif POLYISA_HAS_AVX
    decltype(a.raw) r;
#define POLYISA_BLEND(name, r) \
  __asm__(name " %3, %2, %1, %0" : "=x"(r) : "x"(b.raw), "x"(a.raw), "x"(mask.raw))
    POLYISA_EITHER(kIsFloat<Lane<T>>, POLYISA_BLEND, "vblendvps", "vpblendvb", r);
#undef POLYISA_BLEND
    return {r};
#else
    return (mask & a) | (~mask & b);
#endif
  }
}

}  // namespace detail

#define POLYISA_COMPARISON(op, bits)                                \
  template <class T, size_t N>                                      \
  POLYISA_INLINE Mask<T, N> operator op(Vec<T, N> a, Vec<T, N> b) { \
    return {bits};                                                  \
  }                                                                 \
  POLYISA_WITH_SCALARS(operator op)

POLYISA_COMPARISON(<, detail::compare<detail::Relation::kLess>(a, b))
POLYISA_COMPARISON(>, detail::compare<detail::Relation::kLess>(b, a))
POLYISA_COMPARISON(<=, detail::compare<detail::Relation::kLessOrEqual>(a, b))
POLYISA_COMPARISON(>=, detail::compare<detail::Relation::kLessOrEqual>(b, a))
POLYISA_COMPARISON(==, detail::compare<detail::Relation::kEqual>(a, b))
POLYISA_COMPARISON(!=, detail::compare<detail::Relation::kUnequal>(a, b))
#undef POLYISA_COMPARISON

// a where the condition holds and b elsewhere. The condition may be on another type.
template <class C, class T, size_t N>
POLYISA_INLINE Vec<T, N> select(Mask<C, N> condition, Vec<T, N> a, Vec<T, N> b) {
  return detail::blend(convert<T>(condition).bits, a, b);
}

template <class T, size_t N>
POLYISA_INLINE bool any(Mask<T, N> mask) {
#if POLYISA_SIMD_X86
  if constexpr (N * sizeof(T) == 16) {
    return __builtin_ia32_pmovmskb128(detail::as<char>(mask.bits.raw)) != 0;
#if POLYISA_HAS_AVX
  } else if constexpr (N * sizeof(T) == 32 && !kIsSplit<T, N> && sizeof(T) >= 4) {
    return __builtin_ia32_movmskps256(detail::as<float>(mask.bits.raw)) != 0;
#endif
#if POLYISA_HAS_AVX2
  } else if constexpr (N * sizeof(T) == 32) {
    return __builtin_ia32_pmovmskb256(detail::as<char>(mask.bits.raw)) != 0;
#endif
#if POLYISA_SIMD_AVX512
  } else if constexpr (N * sizeof(T) == 64) {
    return __builtin_ia32_cvtb2mask512(detail::as<char>(mask.bits.raw)) != 0;
#endif
  } else
#endif
      if constexpr (N * sizeof(T) > 8) {
    return any(Mask<T, N / 2>{lower(mask.bits) | upper(mask.bits)});
  } else {
    return lane<0>(reinterpret<UnsignedOfSize<N * sizeof(T)>>(mask.bits)) != 0;
  }
}

template <class T, size_t N>
POLYISA_INLINE bool all(Mask<T, N> mask) {
  return !any(~mask);
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_COMPARE_H_

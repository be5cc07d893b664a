// The number of set bits in each lane.

#ifndef POLYISA_SIMD_POPCOUNT_H_
#define POLYISA_SIMD_POPCOUNT_H_

#include <polyisa/simd/shift.h>

#include <utility>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

#if POLYISA_HAS_SSSE3
template <size_t... I>
POLYISA_INLINE Raw<uint8_t, sizeof...(I)> nibble_counts(std::index_sequence<I...>) {
  return Raw<uint8_t, sizeof...(I)>{static_cast<uint8_t>(__builtin_popcount(I % 16))...};
}
#endif

template <size_t N>
POLYISA_INLINE Vec<uint8_t, N> count_in_bytes(Vec<uint8_t, N> v) {
#if POLYISA_SIMD_NEON
  POLYISA_NEON_1("cnt", v.raw, v.raw);
  return v;
#elif POLYISA_SIMD_AVX512 && POLYISA_HAS_AVX512BITALG
  POLYISA_X86_1("popcntb", v.raw, v.raw);
  return v;
#elif POLYISA_HAS_SSSE3
  const auto table = nibble_counts(std::make_index_sequence<sizeof(v.raw)>{});
  Vec<uint8_t, N> low;
  Vec<uint8_t, N> high;
  POLYISA_X86_2("pshufb", low.raw, table, (v & 15).raw);
  POLYISA_X86_2("pshufb", high.raw, table, (v >> 4).raw);
  return low + high;
#else
  v = v - ((v >> 1) & 0x55);
  v = (v & 0x33) + ((v >> 2) & 0x33);
  return (v + (v >> 4)) & 15;
#endif
}

}  // namespace detail

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> popcount(Vec<T, N> v) {
  static_assert(kIsInteger<T>);
  if constexpr (kIsSplit<T, N>) {
    return {popcount(v.lo), popcount(v.hi)};
#if POLYISA_SIMD_AVX512 && POLYISA_HAS_AVX512VPOPCNTDQ
  } else if constexpr (sizeof(T) >= 4) {
    POLYISA_EITHER(sizeof(T) == 4, POLYISA_X86_1, "popcntd", "popcntq", v.raw, v.raw);
    return v;
#endif
  } else {
    v = reinterpret<T>(detail::count_in_bytes(reinterpret<uint8_t>(v)));
#if POLYISA_SIMD_X86
    if constexpr (sizeof(T) == 8) {
      POLYISA_X86_2("psadbw", v.raw, v.raw, decltype(v.raw){});
      return v;
    }
#endif
    if constexpr (sizeof(T) >= 8) v = v + (v >> 32);
    if constexpr (sizeof(T) >= 4) v = v + (v >> 16);
    if constexpr (sizeof(T) >= 2) v = (v + (v >> 8)) & 0xff;
    return v;
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_POPCOUNT_H_

// floor, ceil, round and trunc, which keep the sign of zero, and sqrt.

#ifndef POLYISA_SIMD_ROUNDING_H_
#define POLYISA_SIMD_ROUNDING_H_

#include <polyisa/simd/arithmetic.h>
#include <polyisa/simd/compare.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// In the order of x86's encoding.
enum class Toward { kEven, kBelow, kAbove, kZero };

template <Toward Where, class T, size_t N>
POLYISA_INLINE Vec<T, N> to_whole(Vec<T, N> v) {
  if constexpr (kIsInteger<T>) {
    return v;
  } else if constexpr (kIsSplit<T, N>) {
    return {to_whole<Where>(v.lo), to_whole<Where>(v.hi)};
  } else if constexpr (kIsHalf<T> && !kComputesInHalf<T>) {
    return convert<T>(to_whole<Where>(convert<float>(v)));
  } else {
#if POLYISA_HAS_SSE4_1
    constexpr int kQuietly = 8;
#define POLYISA_ROUND(name, r)           \
  __asm__(POLYISA_VEX name " %2, %1, %0" \
          : "=" POLYISA_REGISTER(r)      \
          : POLYISA_REGISTER(r), "i"(static_cast<int>(Where) | kQuietly))
#if POLYISA_SIMD_AVX512
    POLYISA_EITHER(sizeof(T) == 4, POLYISA_ROUND, "rndscaleps", "rndscalepd", v.raw);
#else
    POLYISA_EITHER(sizeof(T) == 4, POLYISA_ROUND, "roundps", "roundpd", v.raw);
#endif
#undef POLYISA_ROUND
    return v;
#elif POLYISA_SIMD_NEON
    if constexpr (Where == Toward::kEven) POLYISA_NEON_1("frintn", v.raw, v.raw);
    if constexpr (Where == Toward::kBelow) POLYISA_NEON_1("frintm", v.raw, v.raw);
    if constexpr (Where == Toward::kAbove) POLYISA_NEON_1("frintp", v.raw, v.raw);
    if constexpr (Where == Toward::kZero) POLYISA_NEON_1("frintz", v.raw, v.raw);
    return v;
#else
    // From kWhole up there are no fractions, so adding it rounds to the nearest.
    constexpr T kWhole = sizeof(T) == 4 ? 0x1p23f : 0x1p52f;
    const Vec<T, N> size = abs(v);
    const Vec<T, N> sign = v ^ size;
    const Vec<T, N> magic = (size < kWhole).bits & kWhole;
    Vec<T, N> r = opaque(opaque(size + magic) - magic);
    if constexpr (Where == Toward::kZero) r = r - ((r > size).bits & T{1});
    r = r | sign;
    if constexpr (Where == Toward::kBelow) r = r - ((r > v).bits & T{1});
    if constexpr (Where == Toward::kAbove) r = (r + ((r < v).bits & T{1})) | sign;
    return r;
#endif
  }
}

}  // namespace detail

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> floor(Vec<T, N> v) {
  return detail::to_whole<detail::Toward::kBelow>(v);
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> ceil(Vec<T, N> v) {
  return detail::to_whole<detail::Toward::kAbove>(v);
}

// Ties go to even.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> round(Vec<T, N> v) {
  return detail::to_whole<detail::Toward::kEven>(v);
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> trunc(Vec<T, N> v) {
  return detail::to_whole<detail::Toward::kZero>(v);
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> sqrt(Vec<T, N> v) {
  if constexpr (kIsSplit<T, N>) {
    return {sqrt(v.lo), sqrt(v.hi)};
  } else if constexpr (kIsHalf<T> && !detail::kComputesInHalf<T>) {
    return convert<T>(sqrt(convert<float>(v)));
  } else {
    static_assert(kIsFloat<T> || kIsHalf<T>);
#if POLYISA_SIMD_X86
    POLYISA_EITHER(sizeof(T) == 4, POLYISA_X86_1, "sqrtps", "sqrtpd", v.raw, v.raw);
#elif POLYISA_SIMD_NEON
    POLYISA_NEON_1("fsqrt", v.raw, v.raw);
#else
    for (size_t i = 0; i < N; ++i) v.raw[i] = static_cast<T>(__builtin_sqrt(v.raw[i]));
#endif
    return v;
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_ROUNDING_H_

// << and >>. Counts are read as unsigned, and a count of the width or more shifts every bit out.

#ifndef POLYISA_SIMD_SHIFT_H_
#define POLYISA_SIMD_SHIFT_H_

#include <polyisa/simd/arithmetic.h>
#include <polyisa/simd/compare.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> operator<<(Vec<T, N> v, Scalar<T> by) {
  const auto count = static_cast<Unsigned<T>>(by);
  if constexpr (kIsSplit<T, N>) {
    return {v.lo << by, v.hi << by};
  } else {
    if (count >= kBits<T>) return Vec<T, N>{};
#if POLYISA_SIMD_X86
    if constexpr (sizeof(T) == 1) {  // x86 has no byte shifts.
      const Vec<T, N> spilled{detail::as<T>(detail::as<uint16_t>(v.raw) << uint16_t{count})};
      return spilled & static_cast<T>(0xff << count);
    }
#endif
    return {detail::as<T>(detail::wrapping(v) << count)};
  }
}

// Fills with the sign if T has one.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> operator>>(Vec<T, N> v, Scalar<T> by) {
  if constexpr (kIsSplit<T, N>) {
    return {v.lo >> by, v.hi >> by};
  } else {
    const bool too_far = static_cast<Unsigned<T>>(by) >= kBits<T>;
    if (too_far && !kIsSigned<T>) return Vec<T, N>{};
    const T count = too_far ? T{kBits<T> - 1} : by;
#if POLYISA_SIMD_X86
    if constexpr (sizeof(T) == 1) {
      const auto pairs = detail::as<uint16_t>(v.raw) >> static_cast<uint16_t>(count);
      const auto logical = Vec<T, N>{detail::as<T>(pairs)} & static_cast<T>(0xff >> count);
      const auto sign = static_cast<T>(0x80 >> count);
      return kIsSigned<T> ? (logical ^ sign) - sign : logical;
    }
#endif
    return {v.raw >> count};
  }
}

namespace detail {

// Shifts by each bit of the count in turn, for CPUs with no shift by a vector.
template <bool Left, unsigned Step, class T, size_t N>
POLYISA_INLINE Vec<T, N> shift_in_steps(Vec<T, N> v, Vec<T, N> by) {
  const Vec<T, N> shifted = Left ? v << T{Step} : v >> T{Step};
  if constexpr (Step == kBits<T>) {
    return select((by & static_cast<T>(0 - uint64_t{Step})) == 0, v, shifted);
  } else {
    return shift_in_steps<Left, 2 * Step>(select((by & T{Step}) == 0, v, shifted), by);
  }
}

template <bool Left, class T, size_t N>
POLYISA_INLINE Vec<T, N> shift(Vec<T, N> v, Vec<T, N> by) {
  if constexpr (kIsSplit<T, N>) {
    return {shift<Left>(v.lo, by.lo), shift<Left>(v.hi, by.hi)};
#if POLYISA_HAS_AVX2
#define POLYISA_SHIFT(size, r)                                                       \
  do {                                                                               \
    if constexpr (Left) POLYISA_X86_2("psllv" size, r, r, by.raw);                   \
    if constexpr (!Left && kIsSigned<T>) POLYISA_X86_2("psrav" size, r, r, by.raw);  \
    if constexpr (!Left && !kIsSigned<T>) POLYISA_X86_2("psrlv" size, r, r, by.raw); \
  } while (false)
  } else if constexpr (sizeof(T) == 8 && kIsSigned<T> && !Left && kRegisterBytes<T> < 64) {
    const Vec<T, N> sign = (v < 0).bits;
    return reinterpret<T>(shift<Left>(reinterpret<uint64_t>(v ^ sign), reinterpret<uint64_t>(by))) ^
           sign;
  } else if constexpr (sizeof(T) >= 4) {
    POLYISA_EITHER(sizeof(T) == 4, POLYISA_SHIFT, "d", "q", v.raw);
    return v;
  } else if constexpr (sizeof(T) == 2 && kRegisterBytes<T> == 64) {
    POLYISA_SHIFT("w", v.raw);
    return v;
#undef POLYISA_SHIFT
#endif
#if POLYISA_SIMD_X86
  } else if constexpr (sizeof(T) < 8) {
    return shift_in_steps<Left, 1>(v, by);
#endif
  } else {
    const Mask<T, N> in_range = (by & static_cast<T>(0 - uint64_t{kBits<T>})) == 0;
    const auto count = wrapping(by & T{kBits<T> - 1});
    if constexpr (Left) {
      return Vec<T, N>{as<T>(wrapping(v) << count)} & in_range.bits;
    } else {
      return select(in_range, Vec<T, N>{v.raw >> as<T>(count)}, v >> T{kBits<T>});
    }
  }
}

}  // namespace detail

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> operator<<(Vec<T, N> v, Vec<T, N> by) {
  return detail::shift<true>(v, by);
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> operator>>(Vec<T, N> v, Vec<T, N> by) {
  return detail::shift<false>(v, by);
}

POLYISA_WITH_SCALAR_FIRST(operator<<)
POLYISA_WITH_SCALAR_FIRST(operator>>)

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_SHIFT_H_

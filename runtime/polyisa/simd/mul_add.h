// The multiply-add that is fused where the CPU can.

#ifndef POLYISA_SIMD_MUL_ADD_H_
#define POLYISA_SIMD_MUL_ADD_H_

#include <polyisa/simd/arithmetic.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

// Whether mul_add rounds f32 and f64 once.
#if POLYISA_HAS_FMA || POLYISA_SIMD_NEON
constexpr bool kHasFma = true;
#else
constexpr bool kHasFma = false;
#endif

namespace detail {

// Built-ins rather than assembly, so that the compiler picks the operand order and folds loads.
template <class R>
POLYISA_INLINE R fused(R a, R b, R c) {
  [[maybe_unused]] constexpr bool kSingle = sizeof(a[0]) == 4;
#if POLYISA_HAS_FMA
  if constexpr (sizeof(R) == 16 && kSingle) return __builtin_ia32_vfmaddps(a, b, c);
  if constexpr (sizeof(R) == 16 && !kSingle) return __builtin_ia32_vfmaddpd(a, b, c);
  if constexpr (sizeof(R) == 32 && kSingle) return __builtin_ia32_vfmaddps256(a, b, c);
  if constexpr (sizeof(R) == 32 && !kSingle) return __builtin_ia32_vfmaddpd256(a, b, c);
#if POLYISA_SIMD_AVX512
  constexpr int kCurrentRounding = 4;
#if defined(__clang__)
  constexpr uint16_t kAllOf16 = 0xffff;
#else
  constexpr int16_t kAllOf16 = -1;
#endif
  if constexpr (sizeof(R) == 64 && kSingle) {
    return __builtin_ia32_vfmaddps512_mask(a, b, c, kAllOf16, kCurrentRounding);
  }
  if constexpr (sizeof(R) == 64 && !kSingle) {
    return __builtin_ia32_vfmaddpd512_mask(a, b, c, 0xff, kCurrentRounding);
  }
#endif
#elif POLYISA_SIMD_NEON
#if defined(__clang__)
  constexpr int kTypeCode = kSingle ? 41 : 42;
  return (R)__builtin_neon_vfmaq_v(as<int8_t>(c), as<int8_t>(a), as<int8_t>(b), kTypeCode);
#else
  if constexpr (kSingle) return __builtin_aarch64_fmav4sf(a, b, c);
  if constexpr (!kSingle) return __builtin_aarch64_fmav2df(a, b, c);
#endif
#else
  return a * b + c;
#endif
}

}  // namespace detail

// a * b + c as fast as the CPU can, so its rounding depends on the target.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> mul_add(Vec<T, N> a, Vec<T, N> b, Vec<T, N> c) {
  if constexpr (kIsSplit<T, N>) {
    return {mul_add(a.lo, b.lo, c.lo), mul_add(a.hi, b.hi, c.hi)};
  } else if constexpr (kIsHalf<T>) {
    return convert<T>(mul_add(convert<float>(a), convert<float>(b), convert<float>(c)));
  } else if constexpr (kIsFloat<T>) {
    return {detail::fused(a.raw, b.raw, c.raw)};
  } else {
    return a * b + c;
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_MUL_ADD_H_

// & | ^ ~ on the bits of any element type.

#ifndef POLYISA_SIMD_BITWISE_H_
#define POLYISA_SIMD_BITWISE_H_

#include <polyisa/simd/vec.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

#define POLYISA_BITWISE(op)                                        \
  template <class T, size_t N>                                     \
  POLYISA_INLINE Vec<T, N> operator op(Vec<T, N> a, Vec<T, N> b) { \
    if constexpr (kIsSplit<T, N>) {                                \
      return {a.lo op b.lo, a.hi op b.hi};                         \
    } else {                                                       \
      using Bits = Raw<Signed<Lane<T>>, sizeof(a.raw)>;            \
      return {(decltype(a.raw))((Bits)a.raw op(Bits) b.raw)};      \
    }                                                              \
  }                                                                \
  POLYISA_WITH_SCALARS(operator op)

POLYISA_BITWISE(&)
POLYISA_BITWISE(|)
POLYISA_BITWISE(^)
#undef POLYISA_BITWISE

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> operator~(Vec<T, N> v) {
  if constexpr (kIsSplit<T, N>) {
    return {~v.lo, ~v.hi};
  } else {
    return {(decltype(v.raw))~detail::as<Signed<Lane<T>>>(v.raw)};
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_BITWISE_H_

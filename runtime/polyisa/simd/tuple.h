// A few values of different types: a functor's results, or the arrays that they go to.

#ifndef POLYISA_SIMD_TUPLE_H_
#define POLYISA_SIMD_TUPLE_H_

#include <polyisa/simd/traits.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

template <class First, class... Rest>
struct Tuple {
  static constexpr size_t kCount = 1 + sizeof...(Rest);
  First first;
  Tuple<Rest...> rest;
};

template <class First>
struct Tuple<First> {
  static constexpr size_t kCount = 1;
  First first;
};

template <class First, class... Rest>
POLYISA_INLINE Tuple<First, Rest...> tuple(First first, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return {first};
  } else {
    return {first, tuple(rest...)};
  }
}

template <size_t I, class... T>
POLYISA_INLINE auto get(Tuple<T...> values) {
  if constexpr (I == 0) {
    return values.first;
  } else {
    return get<I - 1>(values.rest);
  }
}

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_TUPLE_H_

// A reducer is a type whose static members tell reduce() how to gather one output.
//
//   start(term), add(partial, term)   Gather terms (a Vec, or a tuple of two) into a partial Vec.
//   merge(partial, partial)           Joins two, lane by lane.
//   neutral(like)                     A term or partial of the same type that changes nothing.
//   kBlockTiles                       How many tiles a partial may gather.
//   Total                             Takes each block's result by add(), and gives value().

#ifndef POLYISA_SIMD_REDUCE_REDUCER_H_
#define POLYISA_SIMD_REDUCE_REDUCER_H_

#include <polyisa/simd/convert.h>
#include <polyisa/simd/tuple.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

constexpr size_t kAnyNumberOfTiles = size_t{1} << 20;

// Merges the upper half of the lanes into the lower, until one is left.
template <class Reducer, class T, size_t N>
POLYISA_INLINE Vec<T, 1> fold(Vec<T, N> v) {
  if constexpr (N == 1) {
    return v;
  } else {
    return fold<Reducer>(Reducer::merge(lower(v), upper(v)));
  }
}

// `v` where the bits of `mask` are set, and `other` elsewhere.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> mix(Vec<T, N> mask, Vec<T, N> v, Vec<T, N> other) {
  return (v & mask) | (other & ~mask);
}

// Sets the bits of the lanes before `edge`, or with Later, of the others. -64 <= edge * size <= 64.
template <bool Later, class T, size_t N>
POLYISA_INLINE Vec<T, N> lanes_beside(ptrdiff_t edge) {
  constexpr uint64_t kOn = ~uint64_t{0};
  alignas(64) static constexpr uint64_t kWindow[32] = {kOn, kOn, kOn, kOn, kOn, kOn, kOn, kOn,
                                                       kOn, kOn, kOn, kOn, kOn, kOn, kOn, kOn};
  const auto mask = load<N>(reinterpret_cast<const T*>(kWindow + 16) - edge);
  return Later ? ~mask : mask;
}

template <bool Later, class T, size_t N>
POLYISA_INLINE Vec<T, N> keep(Vec<T, N> term, Vec<T, N> neutral, ptrdiff_t edge) {
  return mix(lanes_beside<Later, T, N>(edge), term, neutral);
}

template <bool Later, class... Terms>
POLYISA_INLINE Tuple<Terms...> keep(Tuple<Terms...> terms, Tuple<Terms...> neutral,
                                    ptrdiff_t edge) {
  terms.first = keep<Later>(terms.first, neutral.first, edge);
  if constexpr (sizeof...(Terms) > 1) terms.rest = keep<Later>(terms.rest, neutral.rest, edge);
  return terms;
}

}  // namespace detail

// Runs reducers side by side, on tuples with a member for each.
template <class First, class... Rest>
struct Each {
  static constexpr bool kHasRest = sizeof...(Rest) > 0;

  static constexpr size_t block_tiles() {
    size_t least = First::kBlockTiles;
    ((least = Rest::kBlockTiles < least ? Rest::kBlockTiles : least), ...);
    return least;
  }

#define POLYISA_FOR_EACH(name)                                                           \
  template <class... Tuples>                                                             \
  static POLYISA_INLINE auto name(Tuples... tuples) {                                    \
    if constexpr (kHasRest) {                                                            \
      return prepend(First::name(tuples.first...), Each<Rest...>::name(tuples.rest...)); \
    } else {                                                                             \
      return tuple(First::name(tuples.first...));                                        \
    }                                                                                    \
  }
  POLYISA_FOR_EACH(start)
  POLYISA_FOR_EACH(add)
  POLYISA_FOR_EACH(merge)
  POLYISA_FOR_EACH(neutral)
#undef POLYISA_FOR_EACH

  using Totals = Tuple<typename First::Total, typename Rest::Total...>;

  template <class Partials>
  static POLYISA_INLINE void add_block(Totals& totals, Partials partials) {
    totals.first.add(detail::fold<First>(partials.first));
    if constexpr (kHasRest) Each<Rest...>::add_block(totals.rest, partials.rest);
  }

  static POLYISA_INLINE auto values(const Totals& totals) {
    if constexpr (kHasRest) {
      return prepend(totals.first.value(), Each<Rest...>::values(totals.rest));
    } else {
      return tuple(totals.first.value());
    }
  }

 private:
  template <class Head, class... Tail>
  static POLYISA_INLINE Tuple<Head, Tail...> prepend(Head head, Tuple<Tail...> tail) {
    return {head, tail};
  }
};

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_REDUCE_REDUCER_H_

// Masks and rotates the lanes of a row: a Vec of at most 64 bytes, or a tuple of such.

#ifndef POLYISA_SIMD_REDUCE_LANES_H_
#define POLYISA_SIMD_REDUCE_LANES_H_

#include <polyisa/simd/bitwise.h>
#include <polyisa/simd/memory.h>
#include <polyisa/simd/tuple.h>

POLYISA_BEGIN_TARGET
namespace polyisa::simd {
namespace {

namespace detail {

// Keeps the lanes before `edge`, or with Later the others. The rest take those of `neutral`.
template <bool Later, class T, size_t N>
POLYISA_INLINE Vec<T, N> keep(Vec<T, N> row, Vec<T, N> neutral, size_t edge) {
  constexpr uint64_t kOn = ~uint64_t{0};
  alignas(64) static constexpr uint64_t kWindow[16] = {kOn, kOn, kOn, kOn, kOn, kOn, kOn, kOn};
  const auto early = load<N>(reinterpret_cast<const T*>(kWindow + 8) - edge);
  return Later ? (row & ~early) | (neutral & early) : (row & early) | (neutral & ~early);
}

template <bool Later, class... Rows>
POLYISA_INLINE Tuple<Rows...> keep(Tuple<Rows...> rows, Tuple<Rows...> neutral, size_t edge) {
  const auto first = keep<Later>(rows.first, neutral.first, edge);
  if constexpr (sizeof...(Rows) > 1) return {first, keep<Later>(rows.rest, neutral.rest, edge)};
  if constexpr (sizeof...(Rows) == 1) return {first};
}

// Lane i of the result is lane (i + by) % N, where by <= N.
template <class T, size_t N>
POLYISA_INLINE Vec<T, N> rotated(Vec<T, N> row, size_t by) {
#if POLYISA_SIMD_AVX512
  if constexpr (N * sizeof(T) == 64 && sizeof(T) >= 4) {
    constexpr Raw<uint32_t, 64> kWords{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Vec<T, N> r;
    POLYISA_X86_2("permd", r.raw, kWords + static_cast<uint32_t>(by * sizeof(T) / 4), row.raw);
    return r;
  }
#endif
  T twice[2 * N];
  store(twice, row);
  store(twice + N, row);
  return load<N>(twice + by);
}

template <class... Rows>
POLYISA_INLINE Tuple<Rows...> rotated(Tuple<Rows...> rows, size_t by) {
  if constexpr (sizeof...(Rows) > 1) return {rotated(rows.first, by), rotated(rows.rest, by)};
  if constexpr (sizeof...(Rows) == 1) return {rotated(rows.first, by)};
}

}  // namespace detail

}  // namespace
}  // namespace polyisa::simd
POLYISA_END_TARGET

#endif  // POLYISA_SIMD_REDUCE_LANES_H_

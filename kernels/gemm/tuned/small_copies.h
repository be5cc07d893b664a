// Small products that are quicker with a transposed copy of b, or of c, on the stack.

#ifndef POLYOPS_GEMM_TUNED_SMALL_COPIES_H_
#define POLYOPS_GEMM_TUNED_SMALL_COPIES_H_

#include "small_dots.h"
#include "small_panel.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Turns up to a vector of contiguous columns into rows, with the narrowest that holds them.
template <class T, size_t N = 16 / sizeof(T)>
POLYISA_INLINE void copy_columns(const T* b, Index b_column, Index columns, Index k, T* to,
                                 Index to_row) {
  constexpr Index kSize = sizeof(T);
  if constexpr (N < simd::kLanes<T>) {
    if (columns > Index{N}) return copy_columns<T, 2 * N>(b, b_column, columns, k, to, to_row);
  }
  transpose_lines<T, N>(reinterpret_cast<const char*>(b), b_column * kSize, smaller(columns, N), k,
                        reinterpret_cast<char*>(to), to_row * kSize);
}

// Multiplies by a copy of b with contiguous rows. It must fit.
template <class T>
[[gnu::noinline]] int run_on_whole_copy(SmallProduct<T>& p) {
  constexpr Index kLanes = simd::kLanes<T>;
  alignas(kLine) T copy[kCopyBytes / sizeof(T)];
  const Index copy_row = round_up(p.n, kLanes);
  Index i = 0;
  do {
    forget_loads();  // Or each width would have its addresses worked out beforehand.
    copy_columns(p.b + i * p.b_line, p.b_line, p.n - i, p.k, copy + i, copy_row);
  } while ((i += kLanes) < p.n);
  p.b = copy;
  p.b_line = copy_row;
  return run_small_tiles(p);
}

// Copies a panel, or a few, at a time.
template <class T>
int run_on_copy_of_b(SmallProduct<T>& p) {
  const Index widest = (p.k * 4 * kLine <= kCopyBytes ? 4 : 2) * kLine / Index{sizeof(T)};
  while (__builtin_expect(p.n > widest, 0))
    run_first_columns<T>(run_on_whole_copy<T>, p, widest, p.b_line);
  return run_on_whole_copy(p);
}

template <class T>
POLYISA_INLINE void copy_strided(const T* from, Index from_stride, Index count, T* to,
                                 Index to_stride) {
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i, from = held(from + from_stride), to = held(to + to_stride))
    *to = *from;
}

template <class T>
POLYISA_INLINE void store_column(const SmallProduct<T>& p, Index column, const T* sums, Index count,
                                 T* c) {
  if (!p.scaling) return copy_strided(sums, 1, count, c, p.c_row);
  for (Index i = 0; i < count; ++i, c += p.c_row) {
    *c = scaled(*p.scaling, column, sums[i], c);
    forget_loads();  // Or the compiler would unswitch this loop into many copies.
  }
}

// Whether run_turned can copy so many columns of b.
template <class T>
constexpr bool fits_copy(Index columns, Index k) {
  return columns * round_up(k, simd::kLanes<T>) <= kCopyBytes / Index{sizeof(T)};
}

// Takes less than a vector of columns as the transposed product, whose rows fill their vectors.
// Contiguous rows of a make it dot products, and contiguous columns make it tiles.
template <class T>
[[gnu::noinline]] int run_turned(const SmallProduct<T>& p, Index b_row, Index b_column) {
  constexpr Index kLanes = simd::kLanes<T>, kHeight = 4 * kLanes;
  alignas(kLine) T sums[kLanes][kHeight], copy[kCopyBytes / sizeof(T)];
  const bool by_dots = p.a_column == 1;
  const T* b = p.b;
  if (by_dots && b_row != 1) {
    b_column = round_up(p.k, kLanes);
    for (Index i = 0; i < p.n; ++i) copy_strided(b + i, b_row, p.k, copy + i * b_column, 1);
    b = copy;
    b_row = 1;
  }
  for (Index row = 0; row < p.m; row += kHeight) {
    const Index rows = smaller(p.m - row, kHeight), a_line = by_dots ? p.a_row : p.a_column;
    SmallProduct<T> turned{p.n,    rows,    p.k,     b,      b_column, b_row, p.a + row * p.a_row,
                           a_line, sums[0], kHeight, nullptr};
    by_dots ? run_small_dots(turned) : run_small_tiles(turned);
    for (Index i = 0; i < p.n; ++i) store_column(p, i, sums[i], rows, p.c + row * p.c_row + i);
  }
  return POLYOPS_OK;
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_COPIES_H_

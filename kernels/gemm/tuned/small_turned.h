// Small products with few columns, taken as the product of the transposes.

#ifndef POLYOPS_GEMM_TUNED_SMALL_TURNED_H_
#define POLYOPS_GEMM_TUNED_SMALL_TURNED_H_

#include "small_copies.h"
#include "small_dots.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Stores some rows of c from the rows of its transpose, which lie `line` apart and are padded.
template <class T>
POLYISA_INLINE void store_turned(const SmallProduct<T>& p, const T* sums, Index line, Index rows,
                                 T* c) {
  constexpr Index kBlock = 16 / sizeof(T);
  const Index c_row = p.c_row;
  for (Index column = 0; column < p.n; column += p.scaling ? 1 : kBlock) {
    const T* from = sums + column * line;
    T* to = c + column;
    if (p.scaling) {
      for (Index row = 0; row < rows; ++row, to += c_row) {
        *to = scaled(*p.scaling, column, from[row], to);
        forget_loads();  // Or the compiler would unswitch this loop into many copies.
      }
      continue;
    }
    const Index count = smaller(p.n - column, kBlock);
    for (Index row = 0; row < rows; row += kBlock) {
      Vec<T, kBlock> block[kBlock];
#pragma GCC unroll 4
      for (Index i = 0; i < kBlock; ++i) block[i] = simd::load<kBlock>(from + i * line + row);
      transpose_blocks(block);
#pragma GCC unroll 4
      for (Index i = 0; i < kBlock; ++i, to = held(to + c_row)) {
        if (row + i < rows) store_some(to, block[i], count);
      }
    }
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
[[gnu::noinline]] int run_turned(SmallProduct<T>& p, Index b_row, Index b_column) {
  constexpr Index kLanes = simd::kLanes<T>, kHeight = 128;
  alignas(kLine) T sums[kLanes][kHeight], copy[kCopyBytes / sizeof(T)];
  const bool by_dots = p.a_column == 1;
  const T* b = p.b;
  if (by_dots && b_row != 1) {
    b_column = round_up(p.k, kLanes);
    copy_few_columns(p.b, b_row, p.n, p.k, copy, b_column);
    b = copy;
    b_row = 1;
  }
  if (by_dots && !p.scaling) {
    p.b = b;
    p.b_line = b_column;
    return run_small_dots(p);
  }
  for (Index row = 0; row < p.m; row += kHeight) {
    const Index rows = smaller(p.m - row, kHeight), a_line = by_dots ? p.a_row : p.a_column;
    SmallProduct<T> turned{p.n,    rows,    p.k,     b,      b_column, b_row, p.a + row * p.a_row,
                           a_line, sums[0], kHeight, nullptr};
    by_dots ? run_small_dots(turned) : run_small_tiles(turned);
    store_turned(p, sums[0], kHeight, rows, p.c + row * p.c_row);
  }
  return POLYOPS_OK;
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_TURNED_H_

// Small products of floats whose terms are contiguous in both a and b, as dot products.

#ifndef POLYOPS_GEMM_TUNED_SMALL_DOTS_H_
#define POLYOPS_GEMM_TUNED_SMALL_DOTS_H_

#include "../small.h"
#include "dot_tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Without masks, lines shorter than a vector take a narrower one.
template <class T>
constexpr size_t kNarrowDot = simd::kHasMaskedMemory ? simd::kLanes<T> : 16 / sizeof(T);

// So many fill any narrow vector, and fewer would not repay adding up the lanes.
constexpr Index kLeastSmallDotTerms = 4;

// Multiplies kRows rows of a by the columns of b from `column` on, kColumns at a time, and returns
// how far that went. In a short group of four, the first column stands in for the missing ones.
template <class T, size_t N, int kRows, int kColumns>
[[gnu::noinline]] Index run_dot_groups(const SmallProduct<T>& p, Index column) {
  using Tile = DotTile<FloatStep<T, N>, kRows, kColumns>;
  constexpr Index kSize = sizeof(T), kLeast = kColumns == 4 ? 1 : kColumns;
  do {
    const Index count = kColumns == 4 ? smaller(p.n - column, 4) : kColumns;
    const char* lines[kColumns];
    lines[0] = reinterpret_cast<const char*>(p.b + column * p.b_line);
#pragma GCC unroll 8
    for (int i = 1; i < kColumns; ++i) {
      lines[i] = held(i < count ? lines[i - 1] + p.b_line * kSize : lines[0]);
    }
    // Not const, or GCC would keep it in memory.
    Tile tile = Tile::sum(lines, reinterpret_cast<const char*>(p.a), p.a_row * kSize, p.k, 0);
    forget_loads();
    T* c = p.c + column;
    const Index c_row = p.c_row;
#pragma GCC unroll 8
    for (int i = 0; i < kRows * kColumns / 4; ++i) {
      const int row = i % kRows, first = i / kRows * 4;
      store_some(c + row * c_row + first, tile.totals_from(first, row), smaller(count, 4));
    }
    column += count;
  } while (p.n - column >= kLeast);
  return column;
}

// It stores plain sums.
template <class T>
[[gnu::noinline]] int run_small_dots(SmallProduct<T>& p) {
  constexpr size_t kLanes = simd::kLanes<T>, kNarrow = kNarrowDot<T>;
  constexpr int kMostRows = kRegisters == 32 ? 4 : 2;
  for (;;) {
    Index rows = 1;
    if (kNarrow < kLanes && p.k < Index{kLanes}) {
      run_dot_groups<T, kNarrow, 1, 4>(p, 0);
    } else if (p.m > 1) {
      rows = p.m == kMostRows + 1 ? divide_up(p.m, 2) : smaller(p.m, kMostRows);
      constexpr Index (*kByRows[])(const SmallProduct<T>&, Index) = {
          run_dot_groups<T, kLanes, 2, 4>, run_dot_groups<T, kLanes, smaller(3, kMostRows), 4>,
          run_dot_groups<T, kLanes, kMostRows, 4>};
      kByRows[rows - 2](p, 0);
    } else {
      const Index done = p.n >= 8 ? run_dot_groups<T, kLanes, 1, 8>(p, 0) : 0;
      if (done < p.n) run_dot_groups<T, kLanes, 1, 4>(p, done);
    }
    if ((p.m -= rows) == 0) return POLYOPS_OK;
    p.a += rows * p.a_row;
    p.c += rows * p.c_row;
  }
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_DOTS_H_

// Covers a small c with panels, one tile wide.

#ifndef POLYOPS_GEMM_TUNED_SMALL_PANEL_H_
#define POLYOPS_GEMM_TUNED_SMALL_PANEL_H_

#include "small_shallow.h"
#include "small_tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The shapes of tile. Widths double up to a vector, and then go 2, 3, 4 and 8 vectors.
template <class T>
struct TileShapes {
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kNarrowest = simd::kHasMaskedMemory ? kLanes / 2 : 2;
  static constexpr int kNarrowWidths = __builtin_ctz(kLanes / kNarrowest);
  static constexpr int kWidths = kNarrowWidths + smaller(kMostVectors, 5);

  static constexpr Index columns(int width) {
    const Index vectors = width - kNarrowWidths + 1;
    return vectors < 1 ? kNarrowest << width : (vectors < 5 ? vectors : 8) * kLanes;
  }

  static constexpr Index vectors(int width) { return divide_up(columns(width), kLanes); }

  static constexpr int width_of(Index vectors) {
    return kNarrowWidths + static_cast<int>(smaller(vectors, 5)) - 1;
  }

  // Up to here, the narrowest tile that holds all the columns is a good one.
  static constexpr Index kMostInOnePanel = (kRegisters == 32 ? 4 : 3) * kLanes;

  static constexpr int width_holding(Index n) {
    int width = static_cast<int>(divide_up(n, kLanes)) - 1;
    for (int narrow = 0; narrow < kNarrowWidths; ++narrow) width += n > columns(narrow);
    return width;
  }

  static constexpr Index most_rows(int width) {
    // Where a vector holds a tiny row, any tiny product is one tile.
    if (kLanes >= Index{kTinySide} && vectors(width) == 1) return kTinySide;
    return rows_that_fit<FloatStep<T>>(vectors(width));
  }

  // Few rows take the widest tile that holds them all, so that b is read once.
  static constexpr Index most_vectors(Index m) {
    if (kIsRareTarget) return kMostVectors;
    if (m <= most_rows(width_of(8))) return 8;
    if (m <= most_rows(width_of(4))) return 4;
    return kRegisters == 32 && m > most_rows(width_of(3)) ? 4 : 3;
  }
};

// These two read the table of kernels.
template <class T>
POLYISA_INLINE PanelKernel<T> tile_kernel(int width, Index rows);
template <class T>
POLYISA_INLINE PanelKernel<T> panel_kernel(int width, Index m);

template <class T, int kWidth, int kRows, int kVectors = TileShapes<T>::vectors(kWidth)>
using TileOfShape = SmallTile<T, TileShapes<T>::columns(kWidth) / kVectors, kRows, kVectors>;

// For more rows than a tile has. The last two tiles share theirs, since a very low one is slow.
template <class T, int kWidth>
int run_stacked_tiles(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a,
                      Index a_column, Index m, const Scaling<T>* scaling, T* c, Index c_row) {
  using Shapes = TileShapes<T>;
  constexpr Index kMostRows = Shapes::most_rows(kWidth);
  // With few terms a call would take as long as its tile, so plain sums have a loop of their own.
  if (!kIsRareTarget && !scaling) {
    // A lone vector takes a load for each multiply-add, so the more rows share its own the better.
    constexpr Index kRows = kRegisters == 32 && kWidth == Shapes::width_of(1) ? 16 : kMostRows;
    for (; m == kRows || m > kRows + kMostRows / 2;
         m -= kRows, a += kRows * a_row, c += kRows * c_row) {
      TileOfShape<T, kWidth, kRows> tile(a, a_row, a_column, b, b_row, n);
      tile.store(tile.sum(k), c, c_row);
    }
    if (m == 0) return POLYOPS_OK;
  }
  for (Index rows; m > kMostRows; m -= rows, a += rows * a_row, c += rows * c_row) {
    rows = smaller(divide_up(m, 2), kMostRows);
    tile_kernel<T>(kWidth, rows)(a_row, b_row, b, n, k, a, a_column, m, scaling, c, c_row);
  }
  return tile_kernel<T>(kWidth, m)(a_row, b_row, b, n, k, a, a_column, m, scaling, c, c_row);
}

// Runs a kernel on the first columns of a product, and leaves it the others.
template <class T>
POLYISA_INLINE void run_first_columns(SmallKernel<T> kernel, SmallProduct<T>& p, Index columns,
                                      Index b_column) {
  const Index n = p.n, b_line = p.b_line;
  const T* const b = p.b;
  T* const c = p.c;
  const T* const bias = p.scaling ? p.scaling->bias : nullptr;
  p.n = columns;
  kernel(p);
  p.n = n - columns;
  p.b = b + columns * b_column;
  p.b_line = b_line;
  p.c = c + columns;
  if (bias) p.scaling->bias = bias + columns;
}

template <class T>
[[gnu::noinline]] int run_panels(SmallProduct<T>& p) {
  using Shapes = TileShapes<T>;
  const Index widest = Shapes::most_vectors(p.m);
  for (Index column = 0, n; column < p.n; column += n) {
    const Index left = divide_up(p.n - column, Shapes::kLanes);
    Index vectors = left < widest ? smaller(left, 4) : widest;
    // A lone vector would be slow, and might not be full enough for its halves to overlap.
    if (left == vectors + 1) vectors = smaller(vectors - 1, 4);
    n = smaller(p.n - column, vectors * Shapes::kLanes);
    run_small_panel(panel_kernel<T>(Shapes::width_of(vectors), p.m), p, column, n);
    if (p.scaling && p.scaling->bias) p.scaling->bias += n;
  }
  return POLYOPS_OK;
}

// For contiguous rows of b.
template <class T>
POLYISA_INLINE int run_small_tiles(SmallProduct<T>& p) {
  using Shapes = TileShapes<T>;
  if (p.n > Shapes::kMostInOnePanel) return is_shallow(p) ? run_shallow(p) : run_panels(p);
  return run_small_panel(panel_kernel<T>(Shapes::width_holding(p.n), p.m), p, 0, p.n);
}

// Stands in for a panel, where even a tiny product takes several.
template <class T>
int run_as_panels(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a,
                  Index a_column, Index m, const Scaling<T>* scaling, T* c, Index c_row) {
  Scaling<T> copy = scaling ? *scaling : Scaling<T>{};
  SmallProduct<T> p{m, n, k, a, a_row, a_column, b, b_row, c, c_row, scaling ? &copy : nullptr};
  return run_panels(p);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_PANEL_H_

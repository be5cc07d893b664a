// Covers a small c with panels, one tile wide.

#ifndef POLYOPS_GEMM_TUNED_SMALL_PANEL_H_
#define POLYOPS_GEMM_TUNED_SMALL_PANEL_H_

#include "small_bands.h"
#include "small_pairs.h"
#include "small_shallow.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The shapes of tile. Widths double up to a vector, and then grow by one.
template <class T>
struct TileShapes {
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kNarrowest = simd::kHasMaskedMemory ? kLanes / 2 : 2;
  static constexpr int kNarrowWidths = __builtin_ctz(kLanes / kNarrowest);
  static constexpr int kWidths = kNarrowWidths + smaller(kMostVectors, 4);

  static constexpr Index columns(int width) {
    const Index vectors = width - kNarrowWidths + 1;
    return vectors < 1 ? kNarrowest << width : vectors * kLanes;
  }

  static constexpr Index vectors(int width) { return divide_up(columns(width), kLanes); }

  static constexpr int width_of(Index vectors) {
    return kNarrowWidths + static_cast<int>(vectors) - 1;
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
    // The more rows share two vectors, which may straddle cache lines, the better.
    if (kRegisters == 32 && kHasWideVectors && vectors(width) > 1)
      return vectors(width) == 2 ? 10 : 6;
    return rows_that_fit<FloatStep<T>>(vectors(width));
  }

  // Few rows take the widest tile that holds them all, so that b is read once.
  static constexpr Index most_vectors(Index m) {
    if (kIsRareTarget) return kMostVectors;
    if (m <= most_rows(width_of(4))) return 4;
    if (m > most_rows(width_of(3)) && m <= most_rows(width_of(2)) && kRegisters == 32) return 2;
    return kRegisters == 32 ? 4 : 3;
  }
};

// These read the table of kernels.
template <class T>
POLYISA_INLINE Index height_of_tiles(int width);
template <class T>
POLYISA_INLINE PanelKernel<T> tile_kernel(int width, Index rows);
template <class T>
POLYISA_INLINE PanelKernel<T> panel_kernel(int width, Index m);
template <class T>
POLYISA_INLINE PanelKernel<T> shallow_kernel(int width, Index k);

template <class T, int kWidth, int kRows, int kVectors = TileShapes<T>::vectors(kWidth)>
using TileOfShape = SmallTile<T, TileShapes<T>::columns(kWidth) / kVectors, kRows, kVectors>;

// The last two tiles share their rows, since a very low one is slow.
template <class T>
[[gnu::noinline]] int call_stacked_tiles(Index a_row, Index b_row, const T* b, Index n, Index k,
                                         const T* a, Index a_column, Index m,
                                         const Scaling<T>* scaling, T* c, Index c_row) {
  const int width = TileShapes<T>::width_holding(n);
  const Index most_rows = height_of_tiles<T>(width);
  for (Index rows; m > most_rows; m -= rows, a += rows * a_row, c += rows * c_row) {
    rows = smaller(divide_up(m, 2), most_rows);
    tile_kernel<T>(width, rows)(a_row, b_row, b, n, k, a, a_column, rows, scaling, c, c_row);
  }
  return tile_kernel<T>(width, m)(a_row, b_row, b, n, k, a, a_column, m, scaling, c, c_row);
}

enum class Pairs { kNone, kOfTerms, kOfRows };

// A call could take as long as a narrow tile, so plain sums have a loop of their own.
template <class T, int kWidth, Pairs kPairs = Pairs::kNone>
[[gnu::noinline]] int loop_stacked_tiles(Index a_row, Index b_row, const T* b, Index n, Index k,
                                         const T* a, Index a_column, Index m,
                                         const Scaling<T>* /*scaling*/, T* c, Index c_row) {
  constexpr Index kMostRows = TileShapes<T>::most_rows(kWidth);
  constexpr Index kRows = kPairs == Pairs::kNone
                              ? kMostRows
                              : PairedTile<T>::kPairs * (kPairs == Pairs::kOfRows ? 2 : 1);
  for (; m >= kRows; m -= kRows, a = held(a + kRows * a_row), c = held(c + kRows * c_row)) {
    TileOfShape<T, kWidth, kRows> tile(a, a_row, a_column, b, b_row, n);
    if constexpr (kPairs == Pairs::kOfTerms) {
      tile.store(PairedTile<T>::sum_pairs_of_terms(tile, k), c, c_row);
    } else if constexpr (kPairs == Pairs::kOfRows) {
      tile.store(PairedTile<T>::sum_pairs_of_rows(tile, k), c, c_row);
    } else {
      tile.store(tile.sum(k), c, c_row);
    }
  }
  if (m == 0) return POLYOPS_OK;
  const auto rest = m > kMostRows ? call_stacked_tiles<T> : tile_kernel<T>(kWidth, m);
  return rest(a_row, b_row, b, n, k, a, a_column, m, nullptr, c, c_row);
}

// For more rows than a tile has.
template <class T, int kWidth>
int run_tall_panel(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a,
                   Index a_column, Index m, const Scaling<T>* scaling, T* c, Index c_row) {
  constexpr Index kVectors = TileShapes<T>::vectors(kWidth);
  PanelKernel<T> kernel = call_stacked_tiles<T>;
  if constexpr (kHasWideVectors && kWidth == TileShapes<T>::width_of(1)) {
    if (!scaling && a_column == 1) kernel = loop_stacked_tiles<T, kWidth, Pairs::kOfTerms>;
    if (!scaling && a_row == 1) kernel = loop_stacked_tiles<T, kWidth, Pairs::kOfRows>;
  } else if constexpr (!kIsRareTarget && kVectors <= 2) {
    if (!scaling) kernel = loop_stacked_tiles<T, kWidth>;
  }
  // Only the full vector has the deepest ones. They cost less than narrow tiles without pairs.
  if (kHasDeepPanels && kVectors == 1 && k <= kMostShallowTerms && !scaling &&
      (kWidth != 0 || a_column != 1))
    kernel = shallow_kernel<T>(TileShapes<T>::width_of(1), k);
  if (k <= most_shallow_terms(kVectors) && !scaling) kernel = shallow_kernel<T>(kWidth, k);
  return kernel(a_row, b_row, b, n, k, a, a_column, m, scaling, c, c_row);
}

// Runs a kernel on the first columns of a product, and leaves it the others.
template <class T>
POLYISA_INLINE void run_first_columns(SmallKernel<T> kernel, SmallProduct<T>& p, Index columns,
                                      Index b_column) {
  const SmallProduct<T> whole = p;
  const T* const bias = p.scaling ? p.scaling->bias : nullptr;
  p.n = columns;
  kernel(p);
  p = whole;
  p.n -= columns;
  p.b += columns * b_column;
  p.c += columns;
  if (bias) p.scaling->bias = bias + columns;
}

template <class T>
[[gnu::noinline]] int run_panels(SmallProduct<T>& p) {
  using Shapes = TileShapes<T>;
  const Index widest = Shapes::most_vectors(p.m) * Shapes::kLanes;
  for (Index column = 0, n; column < p.n; column += n) {
    n = share_of_columns<T>(p.n - column, widest);
    run_small_panel(panel_kernel<T>(Shapes::width_of(divide_up(n, Shapes::kLanes)), p.m), p, column,
                    n);
    if (p.scaling && p.scaling->bias) p.scaling->bias += n;
  }
  return POLYOPS_OK;
}

// A few rows at a time, so that the lines of c that two panels share are still at hand.
template <class T>
[[gnu::noinline]] int run_shallow_panels(SmallProduct<T>& p) {
  using Shapes = TileShapes<T>;
  constexpr Index kLanes = Shapes::kLanes, kHeight = 192 / simd::kLanes<float>;
  const Index widest = (p.k <= most_shallow_terms(4) ? 4 : 3) * kLanes;
  for (Index left = p.m; left > 0; left -= p.m, p.a += p.m * p.a_row, p.c += p.m * p.c_row) {
    p.m = left < 2 * kHeight ? left : kHeight;
    for (Index first = 0, n; first < p.n; first += n) {
      n = share_of_columns<T>(p.n - first, widest);
      run_small_panel(shallow_kernel<T>(Shapes::width_of(divide_up(n, kLanes)), p.k), p, first, n);
    }
  }
  return POLYOPS_OK;
}

// For more than two vectors of columns.
template <class T>
[[gnu::noinline]] int run_wide(SmallProduct<T>& p) {
  if constexpr (!kIsRareTarget) {
    if (p.scaling) return run_panels(p);
    if (p.k == 1 && p.n > 4 * Index{simd::kLanes<T>}) return run_outer_product(p);
    if (p.k <= most_shallow_terms(3) && p.m > kMostBandRows) return run_shallow_panels(p);
    // Each band reads all of b.
    if (p.k <= 64 || p.m <= kMostBandRows) return run_bands(p);
  }
  return run_panels(p);
}

// Whether a product is for run_wide, whatever its terms.
template <class T>
constexpr bool is_wide(Index m, Index n) {
  using Shapes = TileShapes<T>;
  return n > Shapes::kMostInOnePanel || (n > 2 * Shapes::kLanes && m > kMostBandRows);
}

// For contiguous rows of b.
template <class T>
POLYISA_INLINE int run_small_tiles(SmallProduct<T>& p) {
  if (is_wide<T>(p.m, p.n)) return run_wide(p);
  return run_small_panel(panel_kernel<T>(TileShapes<T>::width_holding(p.n), p.m), p, 0, p.n);
}

// Stands in for a panel, where even a tiny product takes several.
template <class T>
[[gnu::noinline]] int run_as_panels(Index a_row, Index b_row, const T* b, Index n, Index k,
                                    const T* a, Index a_column, Index m, const Scaling<T>* scaling,
                                    T* c, Index c_row) {
  Scaling<T> copy = scaling ? *scaling : Scaling<T>{};
  SmallProduct<T> p{m, n, k, a, a_row, a_column, b, b_row, c, c_row, scaling ? &copy : nullptr};
  return run_wide(p);
}

// The same, for the rows of one band and a few terms.
template <class T>
int run_as_band(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a, Index a_column,
                Index m, const Scaling<T>* scaling, T* c, Index c_row) {
  const PanelKernel<T> kernel = scaling ? run_as_panels<T> : bands_kernel<T>(m);
  return kernel(a_row, b_row, b, n, k, a, a_column, m, scaling, c, c_row);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_PANEL_H_

// Covers a panel of a small c that has more rows than a tile.

#ifndef POLYOPS_GEMM_TUNED_SMALL_STACKS_H_
#define POLYOPS_GEMM_TUNED_SMALL_STACKS_H_

#include "small_shallow.h"
#include "small_shapes.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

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
  constexpr Index kRows = kPairs != Pairs::kNone
                              ? PairedTile<T>::kPairs * (kPairs == Pairs::kOfRows ? 2 : 1)
                          : TileShapes<T>::vectors(kWidth) == 2 ? smaller(kMostRows, 8)
                                                                : larger(kMostRows, 8);
  // A very low tile at the end is slow, but not as slow as two low ones without the pairs.
  constexpr Index kLeastLeft =
      kPairs == Pairs::kNone || kMostRows == kTinySide ? smaller(kRows / 2, 4) : 0;
  for (; m == kRows || m >= kRows + kLeastLeft;
       m -= kRows, a = held(a + kRows * a_row), c = held(c + kRows * c_row)) {
    TileOfShape<T, kWidth, kRows> tile(a, a_row, a_column, b, b_row, n);
    if constexpr (kPairs == Pairs::kOfTerms) {
      tile.store(tile.sum_pairs_of_terms(k), c, c_row);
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

template <class T, int kWidth, int kVectors = TileShapes<T>::vectors(kWidth)>
constexpr PanelKernel<T> kShallowKernel =
    run_shallow<T, TileShapes<T>::columns(kWidth) / kVectors, kVectors>;

template <class T>
int run_wide(SmallProduct<T>& p);

// Stands in for a panel, where even a tiny product takes several.
template <class T>
[[gnu::noinline]] int run_as_wide(Index a_row, Index b_row, const T* b, Index n, Index k,
                                  const T* a, Index a_column, Index m, const Scaling<T>* scaling,
                                  T* c, Index c_row) {
  Scaling<T> copy;
  if (scaling) copy = *scaling;
  SmallProduct<T> p{m, n, k, a, a_row, a_column, b, b_row, c, c_row, scaling ? &copy : nullptr};
  return run_wide(p);
}

template <class T, int kWidth>
int run_tall_panel(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a,
                   Index a_column, Index m, const Scaling<T>* scaling, T* c, Index c_row) {
  constexpr Index kVectors = TileShapes<T>::vectors(kWidth);
  PanelKernel<T> kernel = call_stacked_tiles<T>;
  if constexpr (kHasWideVectors && kWidth == TileShapes<T>::width_of(1)) {
    if (!scaling && a_column == 1) kernel = loop_stacked_tiles<T, kWidth, Pairs::kOfTerms>;
    if (!scaling && a_row == 1) kernel = loop_stacked_tiles<T, kWidth, Pairs::kOfRows>;
  } else if constexpr (kVectors <= 2) {
    if (!scaling) kernel = loop_stacked_tiles<T, kWidth>;
  } else {
    if (!scaling) kernel = run_as_wide<T>;
  }
  // Only the full vector has the deepest ones. They cost less than narrow tiles without pairs.
  if (kHasDeepPanels && kVectors == 1 && k <= kMostShallowTerms<T> && !scaling &&
      (kWidth != 0 || a_column != 1))
    kernel = kShallowKernel<T, TileShapes<T>::width_of(1)>;
  if (k <= most_shallow_terms(kVectors) && !scaling) kernel = kShallowKernel<T, kWidth>;
  return kernel(a_row, b_row, b, n, k, a, a_column, m, scaling, c, c_row);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_STACKS_H_

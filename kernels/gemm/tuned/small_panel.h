// Covers a small c with panels or bands.

#ifndef POLYOPS_GEMM_TUNED_SMALL_PANEL_H_
#define POLYOPS_GEMM_TUNED_SMALL_PANEL_H_

#include "small_bands.h"
#include "small_stacks.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Runs a kernel on the first columns of a product, and leaves it the others.
template <class T>
[[gnu::noinline]] void run_first_columns(SmallKernel<T> kernel, SmallProduct<T>& p, Index columns,
                                         Index b_column) {
  const SmallProduct<T> whole = in_registers(p);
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
  const Index widest = Shapes::most_vectors(p.m, p.k) * Shapes::kLanes;
  for (Index column = 0, n; column < p.n; column += n) {
    n = share_of_columns<T>(p.n - column, widest);
    run_small_panel(panel_kernel<T>(Shapes::width_holding(n), p.m), p, column, n);
    if (has_bias(p)) p.scaling->bias += n;
  }
  return POLYOPS_OK;
}

// Enough rows at a time to repay loading a panel, and so few that the lines of c that two panels
// share are still at hand.
template <class T>
[[gnu::noinline]] int run_shallow_panels(SmallProduct<T>& p) {
  using Shapes = TileShapes<T>;
  constexpr Index kLanes = Shapes::kLanes, kHeight = 48, kWidth = kShallowBandVectors * kLanes;
  // The last two panels are left out, to share their columns.
  const Index in_band =
      p.k <= most_shallow_terms(kShallowBandVectors) ? larger(divide_up(p.n, kWidth) - 2, 0) : 0;
  const Index widest = (p.k <= most_shallow_terms(4) ? 4 : 3) * kLanes;
  for (Index left = p.m; left > 0; left -= p.m, p.a += p.m * p.a_row, p.c += p.m * p.c_row) {
    p.m = left < 2 * kHeight ? left : kHeight;
    if (in_band != 0) run_shallow_band(p, in_band);
    for (Index first = in_band * kWidth, n; first < p.n; first += n) {
      n = share_of_columns<T>(p.n - first, widest);
      run_small_panel(shallow_kernel<T>(Shapes::width_of(divide_up(n, kLanes))), p, first, n);
    }
  }
  return POLYOPS_OK;
}

// For more than two vectors of columns.
template <class T>
[[gnu::noinline]] int run_wide(SmallProduct<T>& p) {
  if (p.scaling) return run_panels(p);
  constexpr Index kLanes = simd::kLanes<T>;
  // Aligning the stores pays in long rows, and sooner where pairs of them share their loads.
  if (p.k == 1 && p.n > (p.m >= 2 * kLanes ? 4 : 12) * kLanes) return run_outer_product(p);
  // Enough rows must repay loading each panel, and must not crowd into a few sets of the cache,
  // as they do when they are very nearly a multiple of 2 KiB apart.
  const bool is_crowded = ((p.c_row * Index{sizeof(T)} + 16) & 2047) <= 32;
  if (p.k <= most_shallow_terms(3) && p.m > kMostBandRows && !is_crowded)
    return run_shallow_panels(p);
  // Each band reads all of b, as a lone panel would.
  if (p.k <= 64 || needs_low_bands<T>(p.n) || p.m <= kMostBandRows) return run_bands(p);
  if (p.n <= TileShapes<T>::kMostInOnePanel)
    return run_small_panel(call_stacked_tiles<T>, p, 0, p.n);
  return run_panels(p);
}

// For contiguous rows of b.
template <class T>
POLYISA_INLINE int run_small_tiles(SmallProduct<T>& p) {
  if (p.n > TileShapes<T>::kMostInOnePanel) return run_wide(p);
  return run_small_panel(panel_kernel<T>(TileShapes<T>::width_holding(p.n), p.m), p, 0, p.n);
}

// Stands in for a panel, where the rows make one band.
template <class T>
int run_as_band(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a, Index a_column,
                Index m, const Scaling<T>* scaling, T* c, Index c_row) {
  const PanelKernel<T> kernel = scaling ? run_as_wide<T> : bands_kernel<T>(m);
  return kernel(a_row, b_row, b, n, k, a, a_column, m, scaling, c, c_row);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_PANEL_H_

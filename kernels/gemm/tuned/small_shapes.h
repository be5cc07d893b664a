// The shapes of small tile, and the way to their kernels.

#ifndef POLYOPS_GEMM_TUNED_SMALL_SHAPES_H_
#define POLYOPS_GEMM_TUNED_SMALL_SHAPES_H_

#include "small_tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Widths double up to a vector, and then grow by one.
template <class T>
struct TileShapes {
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kNarrowest = simd::kHasMaskedMemory ? kLanes / 2 : 2;
  static constexpr int kNarrowWidths = __builtin_ctz(kLanes / kNarrowest);
  static constexpr int kWidths = kNarrowWidths + 4;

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
    // Where the registers allow, a tiny product of one vector is one tile, which reads b once.
    if (kRegisters == 32 && columns(width) >= 8 && vectors(width) == 1) return kTinySide;
    // The more rows share two vectors, which may straddle cache lines, the better.
    if (kRegisters == 32 && kHasWideVectors && vectors(width) > 1)
      return vectors(width) == 2 ? 10 : 6;
    // These two are seldom wanted any taller.
    if (columns(width) * 4 <= kLanes) return 4;
    return kRegisters == 16 && vectors(width) == 4 ? 1
                                                   : rows_that_fit<FloatStep<T>>(vectors(width));
  }

  // Few rows take the widest tile that holds them all, so that b is read once.
  static constexpr Index most_vectors(Index m, Index k) {
    if (m <= most_rows(width_of(4))) return 4;
    if (m <= most_rows(width_of(3))) return 3;
    if (m <= most_rows(width_of(2))) return 2;
    // Many rows read a panel again and again, so it should stay in a usual first cache, beside a
    // line of a for each term.
    constexpr Index kMost = kRegisters == 16 ? 3 : 4,
                    kBytesPerTerm = kMost * sizeof(Vec<T>) + kLine;
    return kHasWideVectors && m > 12 && k * kBytesPerTerm > 36 * 1024 ? 2 : kMost;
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
POLYISA_INLINE PanelKernel<T> shallow_kernel(int width);

template <class T, int kWidth, int kRows, int kVectors = TileShapes<T>::vectors(kWidth)>
using TileOfShape = SmallTile<T, TileShapes<T>::columns(kWidth) / kVectors, kRows, kVectors>;

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_SHAPES_H_

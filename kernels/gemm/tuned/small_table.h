// Lists the small kernels.

#ifndef POLYOPS_GEMM_TUNED_SMALL_TABLE_H_
#define POLYOPS_GEMM_TUNED_SMALL_TABLE_H_

#include "small_choice.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Each width has its tiles in order of height, and then the kernel that stacks them. Choices are
// indices, since each address costs a relocation.
template <class T>
struct SmallTable {
  using Shapes = TileShapes<T>;

  constexpr SmallTable() {
    all.with_rows_of_b = run_with_rows_of_b<T>;
    all.with_columns_of_b = run_with_columns_of_b<T>;
    all.each_dot = run_each_dot<T>;
    all.takes_strips = kHasWideVectors;
    all.has_few_registers = kRegisters == 16;
    all.panels[0] = run_as_wide<T>;
    all.panels[1] = run_as_band<T>;
    before[0] = 1;
    add_tiles<0, 1>();
    for (Index m = 1; m <= Index{kTinySide}; ++m) {
      for (Index n = 1; n <= kWidestTile + 1; ++n) {
        const bool is_band = m <= kMostBandRows;
        all.tiny_choices[m - 1][(n <= Index{kTinySide} ? n : choice_of_wide(n)) - 1] =
            static_cast<uint8_t>(n > Shapes::kMostInOnePanel ? is_band
                                                             : index(Shapes::width_holding(n), m));
      }
    }
  }

  template <int kWidth, int kRows>
  constexpr void add_tiles() {
    const int at = before[kWidth] + kRows;
    if constexpr (kRows <= Shapes::most_rows(kWidth)) {
      all.panels[at] = TileOfShape<T, kWidth, kRows>::run;
      add_tiles<kWidth, kRows + 1>();
    } else {
      all.panels[at] = run_tall_panel<T, kWidth>;
      shallow[kWidth] = kShallowKernel<T, kWidth>;
      before[kWidth + 1] = static_cast<uint8_t>(at);
      if constexpr (kWidth + 1 < Shapes::kWidths) add_tiles<kWidth + 1, 1>();
    }
  }

  constexpr Index index(int width, Index m) const {
    return smaller(before[width] + m, before[width + 1]);
  }

  SmallKernels<T> all{};
  PanelKernel<T> shallow[Shapes::kWidths]{};
  uint8_t before[Shapes::kWidths + 1]{};  // The last index before each width.
};

template <class T>
constexpr SmallTable<T> kSmallTable{};

template <class T>
POLYISA_INLINE Index height_of_tiles(int width) {
  return kSmallTable<T>.before[width + 1] - kSmallTable<T>.before[width] - 1;
}

template <class T>
POLYISA_INLINE PanelKernel<T> tile_kernel(int width, Index rows) {
  return kSmallTable<T>.all.panels[kSmallTable<T>.before[width] + rows];
}

template <class T>
POLYISA_INLINE PanelKernel<T> panel_kernel(int width, Index m) {
  return kSmallTable<T>.all.panels[kSmallTable<T>.index(width, m)];
}

template <class T>
POLYISA_INLINE PanelKernel<T> shallow_kernel(int width) {
  return kSmallTable<T>.shallow[width];
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_TABLE_H_

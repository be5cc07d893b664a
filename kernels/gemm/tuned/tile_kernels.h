// The register tile as a function, in each shape that fits the registers.

#ifndef POLYOPS_GEMM_TUNED_TILE_KERNELS_H_
#define POLYOPS_GEMM_TUNED_TILE_KERNELS_H_

#include <utility>

#include "tile_loops.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The kernel of each shape that fits the registers.
template <class Step>
struct TileKernels {
  using Kernel = void (*)(Tile<typename Step::Sum>&, Index count);

  POLYISA_INLINE static Kernel of(Index rows, Index vectors) {
    return kTable.kernels[(vectors - 1) * kMostRows + rows - 1];
  }

  // Covers rows with tiles of the greatest height. The last two share what is left, since a very
  // low one would be slow.
  POLYISA_INLINE static void cover(Tile<typename Step::Sum>& tile, Index rows, Index vectors) {
    const Index height = height_of(vectors);
    if (rows > height) {
      Index count = static_cast<uint32_t>(rows) / static_cast<uint32_t>(height);
      Index rest = rows - count * height;
      if (rest != 0 && 2 * rest <= height) {
        --count;
        rest += height;
      }
      if (count > 0) of(height, vectors)(tile, count);
      rows = rest;
      if (rest > height) {
        rows = rest - round_up(rest / 2, Step::kHeight);
        of(rest - rows, vectors)(tile, 1);
      }
    }
    if (rows > 0) of(rows, vectors)(tile, 1);
  }

  POLYISA_INLINE static Index height_of(Index vectors) { return kTable.heights[vectors - 1]; }

 private:
  struct Table {
    Kernel kernels[kMostVectors * kMostRows];
    uint8_t heights[kMostVectors];
  };

  template <size_t kIndex>
  static constexpr Kernel kernel() {
    constexpr int kVectors = kIndex / kMostRows + 1;
    constexpr Index kRows = kIndex % kMostRows + 1;
    if constexpr (kRows <= tile_height<Step>(kVectors)) {
      return TileLoops<Step, divide_up(kRows, Step::kHeight), kVectors>::run;
    } else {
      return nullptr;
    }
  }

  template <size_t... kIndices>
  static constexpr Table table(std::index_sequence<kIndices...>) {
    Table all{{kernel<kIndices>()...}, {}};
    for (int i = 0; i < kMostVectors; ++i)
      all.heights[i] = static_cast<uint8_t>(tile_height<Step>(i + 1));
    return all;
  }

  static constexpr Table kTable = table(std::make_index_sequence<kMostVectors * kMostRows>{});
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TILE_KERNELS_H_

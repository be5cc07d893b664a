// The register tile as a function, in each shape that fits the registers.

#ifndef POLYOPS_GEMM_TUNED_TILE_KERNELS_H_
#define POLYOPS_GEMM_TUNED_TILE_KERNELS_H_

#include "tile_loops.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

template <class Step>
constexpr Index tiles_up_to(Index vectors) {
  return vectors == 0 ? 0 : tiles_up_to<Step>(vectors - 1) + tile_height<Step>(vectors);
}

// The narrower tiles come first, and each width is in order of height.
template <class Step>
struct TileTable {
  using Kernel = void (*)(Tile<typename Step::Sum>&, Index count);

  constexpr TileTable() { add<1, 1>(); }

  template <int kVectors, int kRows>
  constexpr void add() {
    if constexpr (kRows <= tile_height<Step>(kVectors)) {
      kernels[before[kVectors - 1] + kRows - 1] =
          TileLoops<Step, divide_up(kRows, Step::kHeight), kVectors>::run;
      add<kVectors, kRows + 1>();
    } else {
      before[kVectors] = static_cast<uint8_t>(tiles_up_to<Step>(kVectors));
      if constexpr (kVectors < kMostVectors) add<kVectors + 1, 1>();
    }
  }

  Kernel kernels[tiles_up_to<Step>(kMostVectors)]{};
  uint8_t before[kMostVectors + 1]{};
};

// The kernel of each shape that fits the registers.
template <class Step>
struct TileKernels {
  POLYISA_INLINE static auto of(Index rows, Index vectors) {
    return kTable.kernels[kTable.before[vectors - 1] + rows - 1];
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

  POLYISA_INLINE static Index height_of(Index vectors) {
    return kTable.before[vectors] - kTable.before[vectors - 1];
  }

 private:
  static constexpr TileTable<Step> kTable{};
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TILE_KERNELS_H_

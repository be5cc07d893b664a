// Covers a panel of c, one tile wide, and takes its sums to their final form.

#ifndef POLYOPS_GEMM_TUNED_PANEL_H_
#define POLYOPS_GEMM_TUNED_PANEL_H_

#include "../parts.h"
#include "blocking.h"
#include "finish.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

struct Panel {
  Output c;
  Index rows, columns;
  Index first_column;        // Of the whole of c.
  const int32_t* row_terms;  // For integers: what to add to each row, or null.
};

// What all the tiles that sum these terms have in common.
template <class Step>
POLYISA_INLINE Tile<typename Step::Sum> tile_for(const Product& p, Span terms) {
  using Sum = typename Step::Sum;
  Tile<Sum> tile;
  tile.steps = divide_up(terms.end - terms.begin, Step::kDepth);
  tile.walks_rows = false;
  if constexpr (kIsFloat<Step>) {
    tile.scaling = scaling_of<Sum>(p);
    tile.scaling.beta = terms.begin == 0 ? static_cast<Sum>(p.beta) : 1;
    tile.scaling.adds = tile.scaling.beta != 0;
    tile.scaling.clamp &= terms.end == p.k;
    tile.is_scaled = p.alpha != 1 || tile.scaling.adds || tile.scaling.clamp;
  }
  return tile;
}

template <class Step>
[[gnu::noinline]] void cover_panel(Tile<typename Step::Sum>& tile, Index rows, Index vectors) {
  using Kernels = TileKernels<Step>;
  if (kIsFloat<Step> && tile.b_copy) {
    const Index height = Kernels::height_of(vectors);
    const Index first = rows <= height ? rows : smaller(height, divide_up(rows, 2));
    Kernels::of(first, vectors)(tile, 1);
    rows -= first;
    tile.ahead.b -= tile.ahead.b_vector;
    read_packed<Step>(tile, tile.b_copy, tile.b_vector);
  }
  Kernels::cover(tile, rows, vectors);
}

// Covers the left of c, a row of whole tiles at a time, and returns how many columns that is. b is
// plain.
template <class Step>
[[gnu::noinline]] Index run_band(Tile<typename Step::Sum>& tile, const Output& c, Index rows,
                                 Index columns, Index vectors) {
  using Kernels = TileKernels<Step>;
  const Index most = Kernels::height_of(vectors), width = vectors * Step::kColumns;
  // A lone vector would be slow, so it keeps a tile to share columns with.
  const Index rest = columns % width;
  const Index count = columns / width - (rest > 0 && rest <= Step::kColumns);
  if (count <= 0) return 0;
  const char *const a = tile.a, *const b = tile.b;
  const auto* const start = tile.start;
  tile.walks_rows = true;
  tile.c_row = c.row;
  tile.columns = width;
  for (Index row = 0, height; row < rows; row += height) {
    height = rows - row >= 2 * most ? most : even_piece(rows - row, most, 1);
    tile.a = a + row * tile.a_row;
    tile.b = b;
    tile.start = start;
    tile.c = from(c, row, 0).data;
    Kernels::of(height, vectors)(tile, count);
  }
  tile.walks_rows = false;
  return count * width;
}

// For what tiles cannot store themselves. The sums wait in the first cache.
template <class Step>
[[gnu::noinline]] void run_panel_through_buffer(const Product& p, Tile<typename Step::Sum>& tile,
                                                const Panel& panel) {
  using Sum = typename Step::Sum;
  constexpr Index kVectorBytes = Step::kColumns * Index{sizeof(Sum)};
  alignas(64) char sums[(kStrip + kMostRows) * 4 * kVectorBytes];
  const Output& c = panel.c;
  const Index rows = panel.rows, columns = panel.columns;
  const Index vectors = divide_up(columns, Step::kColumns), row_bytes = vectors * kVectorBytes;
  tile.c = sums;
  tile.c_row = row_bytes;
  alignas(64) Sum starts[kMostVectors * Step::kColumns];
  if (!simd::kHasMaskedMemory && tile.start && columns % Step::kColumns != 0) {
    for (Index i = 0; i < columns; i += Step::kColumns)
      simd::store(starts + i, load_some<Step::kColumns>(tile.start + i, columns - i));
    tile.start = starts;
  }
  if constexpr (kIsFloat<Step>) {
    if (tile.scaling.adds)
      copy_to_rows<Sum>({c.data, c.row, c.column}, rows, columns, sums, row_bytes);
    cover_panel<Step>(tile, rows, vectors);
    copy_from_rows<Sum>(sums, row_bytes, rows, columns, c);
  } else {
    cover_panel<Step>(tile, rows, vectors);
    const RawSums raw{sums, row_bytes, rows, columns, panel.first_column, panel.row_terms};
    const Index size = size_of(p.c_type);
    const bool contiguous = c.column == size;
    finish(p, raw, contiguous ? c.data : sums, contiguous ? c.row : row_bytes);
    if (!contiguous) copy_elements({sums, row_bytes, size}, c, rows, columns, size);
  }
}

// The panel is at most a strip high.
template <class Step>
POLYISA_INLINE void run_panel(const Product& p, Tile<typename Step::Sum>& tile,
                              const Panel& panel) {
  const Index vectors = divide_up(panel.columns, Step::kColumns);
  tile.columns = panel.columns;
  tile.c = panel.c.data;
  tile.c_row = panel.c.row;
  if constexpr (kHasPairedTile<Step>) {
    if (tile.takes_pairs) return cover_with_pairs(tile, panel.rows);
  }
  const bool is_final = kIsFloat<Step> || (p.c_type == Type::kI32 && !p.clamp && !panel.row_terms);
  const bool fits = (simd::kHasMaskedMemory || panel.columns % Step::kColumns == 0) &&
                    panel.rows % Step::kHeight == 0 && panel.c.column == sizeof(typename Step::Sum);
  if (!is_final || !fits) return run_panel_through_buffer<Step>(p, tile, Panel(panel));
  cover_panel<Step>(tile, panel.rows, vectors);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_PANEL_H_

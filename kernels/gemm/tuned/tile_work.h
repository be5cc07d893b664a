// What a register tile is told: where its operands are, and what to do beside summing.

#ifndef POLYOPS_GEMM_TUNED_TILE_WORK_H_
#define POLYOPS_GEMM_TUNED_TILE_WORK_H_

#include "tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// What tiles prefetch while they sum.
struct Ahead {
  const char* b;  // Each tile takes one vector of columns, a line at each step.
  Index b_vector, b_step;
  // So many lines for each row: of a, so far beyond the tile's own, and of c. All at once they
  // would fill the queue of misses and hold up the loads of b, so the rows come `steps` apart.
  Index steps;  // 0 for none of them. Some steps must be left after the last row.
  Index a_offset, a_lines, c_lines;
};

// A column or a row of equal tiles. Strides are in bytes. Running it moves the pointers past it.
template <class Sum>
struct Tile {
  Index steps;
  const char* a;
  Index a_row, a_step;
  const char* b;
  Index b_vector, b_step;
  // b comes in whole vectors, and only needs loading. Otherwise it lies in contiguous rows that end
  // with the last column, and the next two fields count.
  bool b_is_plain;
  bool b_is_in_memory;  // Each step prefetches two tiles to its right.
  char* b_copy;         // If set, the tile packs b there, its vectors `b_vector` apart.
  Ahead ahead;
  const Sum* start;  // The first value of each column's sums, or null for zero.
  char* c;
  Index c_row;
  bool walks_rows;   // The next tile is to the right, not below. b is plain.
  Index columns;     // Of each tile. They fill all but the last of its vectors.
  bool takes_pairs;  // Of terms, in place of the usual tiles.
  bool streams_a;    // Those prefetch the rows below.
  bool is_scaled;
  Scaling<Sum> scaling;
};

// The sums started from the bias.
template <class Sums, class Sum, class Columns>
POLYISA_INLINE void scale_sums(Sums& sums, const Tile<Sum>& tile, const Columns& columns) {
  if (!tile.is_scaled) return;
  if (kHasAlpha<Sum> && tile.scaling.alpha != 1) sums.multiply(tile.scaling.alpha);
  sums.template add_and_clamp</*kAddsBias=*/false>(tile.scaling, columns, tile.c, tile.c_row);
}

template <class Step>
POLYISA_INLINE void read_packed(Tile<typename Step::Sum>& tile, const char* b, Index stream) {
  tile.b = b;
  tile.b_vector = stream;
  tile.b_step = kStepBytesOfB<Step>;
  tile.b_is_plain = true;
  tile.b_copy = nullptr;
}

// Where they lie, in contiguous rows that are not all the same.
template <class Step>
POLYISA_INLINE void read_whole_vectors(Tile<typename Step::Sum>& tile, const Input& b) {
  read_packed<Step>(tile, b.data, kStepBytesOfB<Step>);
  tile.b_step = b.row;
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_TILE_WORK_H_

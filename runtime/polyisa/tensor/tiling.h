// Cuts a layout into tiles of rows.
//
// An operand that the loops cannot read in place passes through a buffer in the first cache. Rows
// that are too short for a vector are packed: a tile of them is then one long run.

#ifndef POLYISA_TENSOR_TILING_H_
#define POLYISA_TENSOR_TILING_H_

#include <polyisa/tensor/layout.h>
#include <polyisa/tensor/pattern.h>
#include <polyisa/tensor/variant.h>
#include <stddef.h>

namespace polyisa::tensor {
namespace {

// Of all buffers together. When streaming, those that wait for memory are smaller, so that reading
// and writing it overlap.
constexpr size_t kBufferBytes = 16384, kStreamBytes = 4096;

// Rows of a vector or more are packed only if they are this short, and enough to repay a buffer.
constexpr size_t kLongestPacked = 256, kManyRows = 96;

enum class Method { kInPlace, kSplat, kGather, kTranspose, kScatter, kStream };

struct Route {
  bool buffered() const { return method > Method::kSplat; }

  Method method;
  size_t lookahead;  // How many bytes to prefetch ahead of a streamed output; 0 for none.
  Pattern pattern;   // To gather or scatter: an item is a packed row, or else one element.
};

struct Tiling {
  RowLoop* loop;  // Unless the rows are packed.
  bool packed, streams;
  int row_dimension;  // Those below it make up a row, and those above it count planes.
  size_t rows, length;
  size_t tile_rows, tile_length;  // The last tile each way may take in a short remainder.
  size_t tiles_down, tiles_across;
  size_t buffer_elements;
  size_t period;  // Unless 0, buffers hold only this many packed rows, which recur all down a tile.
  Route* routes;
};

inline size_t divide_up(size_t a, size_t b) { return a <= b ? 1 : (a - 1) / b + 1; }

// Whether the operand runs along dimension `d` for long enough to transpose.
inline bool runs_along(const Layout& layout, const Operand& operand, int d) {
  return static_cast<size_t>(operand.strides[d]) == operand.size &&
         layout.extents[d] * operand.size >= kBlockBytes &&
         magnitude(operand.strides[0]) > operand.size;
}

// Makes dimension 1 one that a transposed input runs along, if there is such an input.
inline bool find_transposed(Layout& layout) {
  for (size_t i = 0; i < layout.first_scalar; ++i) {
    if (magnitude(layout.operands[i].strides[0]) <= layout.operands[i].size) continue;
    for (int d = 1; d < layout.rank; ++d) {
      if (!runs_along(layout, layout.operands[i], d)) continue;
      if (d > 1) layout.swap(1, d);
      return true;
    }
  }
  return false;
}

inline bool is_adjacent_or_splat(const Operand& operand) {
  return operand.strides[0] == 0 || static_cast<size_t>(operand.strides[0]) == operand.size;
}

// Whether each operand is either dense up to dimension `d` or the same all along it. With
// `or_gathered`, an input may also need a buffer anyway, if whole windows of it can be read.
inline bool is_periodic(const Layout& layout, int d, bool or_gathered = false) {
  for (size_t i = 0; i < layout.count; ++i) {
    const Operand& operand = layout.operands[i];
    if (operand.strides[d] == 0 || is_dense(layout, operand, d + 1)) continue;
    if (!or_gathered || i >= layout.first_output || is_adjacent_or_splat(operand) ||
        magnitude(operand.strides[d]) >= kSmallestPage) {
      return false;
    }
  }
  return true;
}

// Whether whole rows suit the buffers, and each operand is dense or transposed in its planes.
inline bool can_pack_transposed(const Layout& layout) {
  size_t row_bytes = 0;
  for (const Operand& operand : layout) {
    if (runs_along(layout, operand, 1)) {
      row_bytes += layout.extents[0] * operand.size;
    } else if (!is_dense(layout, operand, 2)) {
      return false;
    }
  }
  return layout.extents[0] <= kLongestPacked && row_bytes <= kBufferBytes / 8;
}

// Such planes are better taken as rows, many to a tile.
inline bool has_tiny_planes(const Layout& layout) {
  return layout.rank > 2 && layout.extents[0] * layout.extents[1] <= kTinyPlane;
}

// The same for many planes of two or three rows, which transposed blocks would serve badly.
inline bool has_thin_planes(const Layout& layout) {
  return layout.rank > 2 && layout.extents[1] < 4 && layout.extents[2] >= kManyRows &&
         layout.extents[0] * layout.extents[1] <= kLongestPacked && is_periodic(layout, 2, true);
}

// Whether a tile of the input may be anywhere in its plane, rather than the next in memory.
inline bool roams(const Route& route, const Operand& input) {
  return route.buffered() || !is_adjacent_or_splat(input);
}

// For a loop that takes the inputs as they lie.
inline void choose_planes(Tiling& tiling, const Layout& layout, RowLoop* loop) {
  tiling.loop = loop;
  tiling.packed = false;
  tiling.row_dimension = 1;
  tiling.rows = layout.extents[1];
  tiling.length = layout.extents[0];
}

inline void choose_rows(Tiling& tiling, Layout& layout, size_t lanes) {
  const size_t* extents = layout.extents;
  const bool transposed =
      find_transposed(layout) && !has_tiny_planes(layout) && !has_thin_planes(layout);
  size_t length = extents[0];
  int d = 1;
  tiling.packed = length < lanes || has_tiny_planes(layout);
  const auto can_fold = [&](int next, size_t folded, size_t most) {
    return !transposed && next + 1 < layout.rank && extents[next] <= Pattern::kMaxRuns &&
           folded * extents[next] <= smaller(most, extents[0] * Pattern::kMaxRuns);
  };
  while (tiling.packed && can_fold(d, length, kTinyPlane)) length *= extents[d++];

  // Where it costs no further copying, packing saves the start and the ragged end of every row.
  if (transposed && can_pack_transposed(layout)) tiling.packed = true;
  // Longer rows repay a call of the movers each.
  const bool gathers = !transposed && extents[0] <= kLongestPacked / 2;
  size_t period = length;
  for (int next = d; period <= kLongestPacked; period *= extents[next++]) {
    if (extents[next] >= kManyRows && is_periodic(layout, next, gathers)) {
      tiling.packed = true;
      length = period;
      d = next;
      break;
    }
    if (!can_fold(next, period, kLongestPacked)) break;
  }
  tiling.row_dimension = d;
  tiling.rows = extents[d];
  tiling.length = length;
}

// A longer period takes longer to fill, and starts fewer loops. If it can, it is whole vectors.
inline size_t choose_period(size_t elements, size_t length, size_t lanes) {
  const size_t wanted = larger(smaller(elements / 16, 64 * lanes), 8 * lanes);
  const size_t whole = larger(lanes >> __builtin_ctzll(length), 1);
  const size_t rows = divide_up(wanted, length), rounded = (rows + whole - 1) & -whole;
  return rounded * length <= 3 * wanted ? rounded : rows;
}

// Whether nothing would prefetch the columns, unless `blocks` gets them a line at a time.
inline bool needs_bands(const Tiling& tiling, const Layout& layout) {
  constexpr size_t kHardwareStreams = 16;
  size_t turned = 0;
  while (is_adjacent_or_splat(layout.operands[turned])) ++turned;
  return tiling.length > kHardwareStreams && tiling.routes[turned].lookahead == 0;
}

// `most` bounds a tile's elements, so that threads have enough tiles to share.
inline void choose_tiles(Tiling& tiling, const Layout& layout, const Variant& variant,
                         size_t most) {
  constexpr size_t kFewestElements = 256;
  const size_t lanes = variant.lanes;
  const bool in_blocks = tiling.loop == variant.blocks;
  size_t buffered = 0, waiting = 0, widest = in_blocks ? layout.lead().size : 0, fewest_rows = 1;
  bool periodic = tiling.packed, transposes = in_blocks;
  for (size_t i = 0; i < layout.count; ++i) {
    const Route& route = tiling.routes[i];
    if (!route.buffered()) continue;
    const size_t size = layout.operands[i].size;
    buffered += size;
    const bool repeats = route.method == Method::kGather && route.pattern.step == 0;
    if (!repeats && route.lookahead == 0) waiting += size;
    widest = larger(widest, size);
    periodic &= repeats;
    if (route.method == Method::kTranspose) fewest_rows = larger(fewest_rows, kBlockBytes / size);
    transposes |= route.method == Method::kTranspose;
  }
  // Whole cache lines of each column.
  if (transposes) fewest_rows = larger(fewest_rows, kLineBytes / widest);
  if (buffered > 0 && !periodic) {
    most = kBufferBytes / buffered;
    if (tiling.streams) most = smaller(most, kStreamBytes / waiting);
    most = larger(most, kFewestElements);
    if (in_blocks && needs_bands(tiling, layout)) most = fewest_rows * tiling.length;
  }

  const size_t length = tiling.length, rows = tiling.rows;
  fewest_rows = smaller(fewest_rows, rows);
  tiling.tile_length = length;
  tiling.tile_rows = rows;
  tiling.tiles_across = tiling.tiles_down = 1;
  if (!tiling.packed && !in_blocks && !(transposes && tiling.streams) &&
      length * fewest_rows > most) {
    tiling.tile_length = smaller(length, larger(most / fewest_rows & -kLineBytes, kLineBytes));
    tiling.tiles_across = divide_up(length - (lanes - 1), tiling.tile_length);
  }
  const size_t longest = smaller(length, tiling.tile_length + lanes - 1);
  // `blocks` cannot take a remainder of so few rows.
  const size_t extra_rows = in_blocks ? kBlockBytes / widest - 1 : 0;
  if (rows * longest > most) {
    // Round numbers of rows keep every tile as aligned as the first.
    const size_t fit = larger(most / longest, fewest_rows), round = larger(fewest_rows, 16);
    tiling.tile_rows = smaller(rows, fit > round ? fit - fit % round : fit);
    tiling.tiles_down = divide_up(rows - extra_rows, tiling.tile_rows);
  }
  tiling.period = periodic && buffered > 0 ? choose_period(layout.elements, length, lanes) : 0;
  tiling.buffer_elements =
      (tiling.period != 0 ? tiling.period : tiling.tile_rows + extra_rows) * longest;
}

}  // namespace
}  // namespace polyisa::tensor

#endif  // POLYISA_TENSOR_TILING_H_

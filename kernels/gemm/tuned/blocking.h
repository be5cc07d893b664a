// Chooses the tile, the blocks and what to pack, from the shape and the caches.

#ifndef POLYOPS_GEMM_TUNED_BLOCKING_H_
#define POLYOPS_GEMM_TUNED_BLOCKING_H_

#include "pack_b.h"
#include "tile_kernels.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Rows of a are packed in strips of at most this many, a multiple of every tile's height. The last
// strip also takes a remainder of less than a tile.
constexpr Index kStrip = 48;

// Enough terms that reading and writing c costs little beside summing them.
constexpr Index kDeepestBytes = 3072;

// Each row of b in memory is a page to translate and a stream to prefetch.
constexpr Index kMostFarRows = 192;

enum class SourceOfB { kInPlace, kPacked, kCached };

// A block of b, `depth` by `width`, stays in the second cache while every row of a passes over it.
// Only `depth` affects the rounding, and nothing here depends on the threads.
struct Blocking {
  Index vectors;  // Of a tile.
  Index depth, width;
  Index strip;   // Its rows, where tiles go down it.
  Index height;  // How many rows of a are held packed.
  SourceOfB b;
  bool packs_a;
  bool b_is_beyond_l2, b_is_in_memory;
  bool c_is_far;
  bool walks_rows;  // Once b is packed, tiles go along the rows of c, not down a strip.
};

// The largest pieces of at most `most` that are nearly equal, in multiples of `unit`.
constexpr Index even_piece(Index length, Index most, Index unit) {
  if (length <= most) return length;
  return round_up(divide_up(length, divide_up(length, larger(most / unit, 1) * unit)), unit);
}

// Lines this far apart share a few sets of a cache.
constexpr bool crowds_sets(Index stride) { return stride % (8 * kLine) == 0; }

// Few rows take the widest tile that holds them all, so that b is read once.
template <class Step>
POLYISA_INLINE Index widest_tile(Index m, Index n) {
  constexpr Index kUsual = kRegisters == 16 ? 2 : Step::kRegistersOfB == 1 ? 4 : 3;
  const Index vectors = divide_up(n, Step::kColumns);
  if (m <= rows_that_fit<Step>(kMostVectors) && vectors >= kMostVectors) return kMostVectors;
  if (m <= rows_that_fit<Step>(4)) return smaller(vectors, 4);
  const bool fits_three = m <= rows_that_fit<Step>(3);
  // Where the usual tile would make two passes, each half empty.
  const bool fills_two =
      m > rows_that_fit<Step>(kUsual) && m <= smaller(2 * rows_that_fit<Step>(3), kMostRows);
  return smaller(vectors, fits_three || fills_two ? 3 : kUsual);
}

// The width of the next tile, which avoids leaving a lone vector for the last.
template <class Step>
constexpr Index next_width(Index vectors_left, Index widest) {
  if (vectors_left < widest) return smaller(vectors_left, 4);
  if (vectors_left != widest + 1) return widest;
  if (widest == 2 && rows_that_fit<Step>(3) >= 4) return 3;
  return widest == 3 || widest == 4 ? widest - 1 : widest;
}

// Integers are summed in one go, since c may be too narrow for a partial sum.
template <class Step>
POLYISA_INLINE Blocking choose_blocking(const Product& p, Index n, bool cached) {
  constexpr Index kSize = sizeof(typename Step::B);
  const polyisa::cpu::Hardware& hardware = *polyops_hardware();
  const auto l2 = static_cast<Index>(hardware.l2_bytes);
  Blocking blocking;
  blocking.vectors = widest_tile<Step>(p.m, n);
  const Index tile_width = blocking.vectors * Step::kColumns;
  const Index b_bytes = p.k * n * kSize;
  [[maybe_unused]] const bool one_pass = p.m <= TileKernels<Step>::height_of(blocking.vectors);

  blocking.b = cached ? SourceOfB::kCached : SourceOfB::kPacked;
  blocking.depth = p.k;
  blocking.b_is_beyond_l2 = b_bytes > l2 / 2;
  blocking.b_is_in_memory = b_bytes > static_cast<Index>(hardware.l3_bytes) / 2;

  // Where the terms are few, the hardware's own prefetcher follows c.
  blocking.c_is_far = p.m * n * kSize > l2 && p.k >= 256;

  if constexpr (kIsFloat<Step>) {
    // A second or third tile finds its columns of b in the first cache, so they need no copy.
    const bool few_passes = !one_pass && p.m <= 2 * Index{kMostRows} && !crowds_sets(p.b.row);
    const bool in_place = !cached && p.b.column == kSize && (one_pass || few_passes);
    if (in_place) blocking.b = SourceOfB::kInPlace;
    Index deepest = smaller(kDeepestBytes, larger(l2 / 256, 256)) / kSize;
    if (cached && one_pass) deepest = p.k;
    if (in_place && few_passes) {
      const auto l1 = static_cast<Index>(hardware.l1_bytes);
      deepest = smaller(deepest, larger(l1 / 2 / (tile_width * kSize + kLine), 16));
    }
    if (in_place && n > tile_width && blocking.b_is_in_memory)
      deepest = smaller(deepest, kMostFarRows);
    blocking.depth = even_piece(p.k, deepest, 16);
    // The second cache serves a strided a well, unless its stride crowds it into a few sets.
    const bool a_is_near =
        p.k * larger(p.a.column, -p.a.column) <= l2 / 2 && !crowds_sets(p.a.column);
    blocking.packs_a = p.a.column != kSize && !in_place && !(p.a.row == kSize && a_is_near);
  } else {
    blocking.packs_a = p.a.column != 1 || p.k % Step::kDepth != 0 ||
                       kStepBytesOfA<Step> != Step::kDepth ||
                       recoding<typename Step::A>(p.a_type, 0).flip != 0;
  }
  const Index block_bytes = l2 / 2;
  blocking.width =
      blocking.depth * n * kSize <= block_bytes
          ? n
          : smaller(even_piece(n, block_bytes / (blocking.depth * kSize), tile_width), n);

  // With few terms the time goes to writing c, which is quickest along a few rows at a time.
  const bool is_shallow = p.k <= 24 && n > 4 * tile_width;
  blocking.strip = is_shallow ? kStrip / 4 : kStrip;
  blocking.walks_rows =
      kIsFloat<Step> && is_shallow && blocking.b != SourceOfB::kInPlace && p.c.column == kSize;

  // With one block of columns, each strip of a is used once and the next takes its place.
  blocking.height = smaller(p.m, kStrip);
  if (blocking.width < n) {
    const Index row_bytes = blocking.depth * Index{sizeof(typename Step::A)};
    blocking.height = blocking.packs_a ? even_piece(p.m, 4 * l2 / row_bytes, kStrip) : p.m;
  }
  return blocking;
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_BLOCKING_H_

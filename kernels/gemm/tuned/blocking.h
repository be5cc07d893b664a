// Chooses the tile, the blocks and what to pack, from the shape and the caches.

#ifndef POLYOPS_GEMM_TUNED_BLOCKING_H_
#define POLYOPS_GEMM_TUNED_BLOCKING_H_

#include "pack_b.h"
#include "tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Rows of a are packed in strips of this many, a multiple of every tile's height. The last strip
// also takes a remainder of less than a tile.
constexpr Index kStrip = 48;

enum class SourceOfB { kInPlace, kPacked, kCached };

// A block of b, `depth` by `width`, stays in the second cache while every row of a passes over it.
// Only `depth` affects the rounding, and nothing here depends on the threads.
struct Blocking {
  Index rows, vectors;  // Of a tile.
  Index depth, width;
  Index height;  // How many rows of a are held packed.
  SourceOfB b;
  bool packs_a;
};

// The largest pieces of at most `most` that are nearly equal, in multiples of `unit`.
constexpr Index even_piece(Index length, Index most, Index unit) {
  if (length <= most) return length;
  return round_up(divide_up(length, divide_up(length, larger(most / unit, 1) * unit)), unit);
}

// Few rows take the widest tile that holds them all, so that b is read once.
template <class Step>
POLYISA_INLINE void choose_tile(Index m, Index n, Blocking& blocking) {
  constexpr Index kUsual = kRegisters == 16 ? 2 : Step::kRegistersOfB == 1 ? 4 : 3;
  const Index vectors = divide_up(n, Step::kColumns);
  const Index widest = m <= rows_that_fit<Step>(kMostVectors) && vectors >= kMostVectors
                           ? kMostVectors
                       : m <= rows_that_fit<Step>(4) ? 4
                       : m <= rows_that_fit<Step>(3) ? 3
                                                     : kUsual;
  blocking.vectors = smaller(widest, vectors);
  static constexpr Index kRows[] = {rows_that_fit<Step>(1), rows_that_fit<Step>(2),
                                    rows_that_fit<Step>(3), rows_that_fit<Step>(4),
                                    rows_that_fit<Step>(kMostVectors)};
  blocking.rows = kRows[smaller(blocking.vectors - 1, 4)];
}

// Integers are summed in one go, since c may be too narrow for a partial sum.
template <class Step>
POLYISA_INLINE Blocking choose_blocking(const Product& p, Index n, bool cached) {
  constexpr Index kSize = sizeof(typename Step::B);
  const polyisa::cpu::Hardware& hardware = *polyops_hardware();
  const auto l1 = static_cast<Index>(hardware.l1_bytes), l2 = static_cast<Index>(hardware.l2_bytes);
  Blocking blocking;
  choose_tile<Step>(p.m, n, blocking);
  const Index tile_width = blocking.vectors * Step::kColumns;
  const Index b_bytes = p.k * n * kSize;
  const bool one_pass = p.m <= blocking.rows;

  blocking.b = cached ? SourceOfB::kCached : SourceOfB::kPacked;
  blocking.depth = p.k;
  Index block_bytes = l2 / 2;
  if constexpr (kIsFloat<Step>) {
    const bool is_near = b_bytes <= l1 / 2 && p.k * larger(p.b.row, -p.b.row) <= l1 &&
                         (simd::kHasMaskedMemory || n % Step::kColumns == 0) && p.m <= 128;
    if (!cached && p.b.column == kSize && (one_pass || is_near)) blocking.b = SourceOfB::kInPlace;
    Index deepest = 2048 / kSize;
    if (blocking.b == SourceOfB::kInPlace && n > tile_width && b_bytes > l1) {
      deepest = 32;
    }
    blocking.depth = even_piece(p.k, deepest, 16);
    blocking.packs_a = p.a.column != kSize && blocking.b != SourceOfB::kInPlace;
  } else {
    blocking.packs_a = p.a.column != 1 || p.k % Step::kDepth != 0 ||
                       kStepBytesOfA<Step> != Step::kDepth ||
                       recoding<typename Step::A>(p.a_type, 0).flip != 0;
  }
  blocking.width =
      blocking.depth * n * kSize <= block_bytes
          ? n
          : smaller(even_piece(n, block_bytes / (blocking.depth * kSize), tile_width), n);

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

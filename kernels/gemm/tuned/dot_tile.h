// The register tile turned on its side: a few lines by a few vectors, with lanes along the terms.

#ifndef POLYOPS_GEMM_TUNED_DOT_TILE_H_
#define POLYOPS_GEMM_TUNED_DOT_TILE_H_

#include "pack_a.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr int kDotLines = 4;
constexpr int kMostDotColumns = kRegisters == 32 ? 5 : 2;

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> add_pairs(Vec<T, N> a, Vec<T, N> b) {
  constexpr auto kAll = std::make_index_sequence<N>{};
  return simd::opaque(interleave<0>(a, b, kAll) + interleave<1>(a, b, kAll));
}

// The totals of four vectors, each summed in the same order.
template <class T, size_t N>
POLYISA_INLINE Vec<T, 4> totals(Vec<T, N> a, Vec<T, N> b, Vec<T, N> c, Vec<T, N> d) {
  if constexpr (sizeof(T) == 8) {
    return simd::join(fold_to_16_bytes(add_pairs(a, b)), fold_to_16_bytes(add_pairs(c, d)));
  } else {
    return fold_to_16_bytes(add_pairs(add_pairs(a, c), add_pairs(b, d)));
  }
}

// Groups of up to kDotLines lines, `apart` lines from each other. Each group starts one line after
// the last. Strides are in bytes.
struct DotGroups {
  Input lines;
  Index apart, height, count;
  Index k;
  uint8_t flip;
  const char* vectors;
  Index vector_stride;
  Output results;  // A row for each group, and a column for each vector.
  Index results_apart;
};

template <class Step, int kColumns>
struct DotTile {
  using Sum = typename Step::Sum;
  static constexpr Index kWidth = kSpan<Step>, kSize = sizeof(typename Step::B);
  using OfB = decltype(Step::load_b(nullptr));

  POLYISA_INLINE void clear() {
#pragma GCC unroll 32
    for (int i = 0; i < kDotLines * kColumns; ++i)
      sums[i / kColumns][i % kColumns] = typename Step::Sums{};
  }

  POLYISA_INLINE void step(const char* const* lines, const char* vectors, Index stride, Index at,
                           Index count, uint8_t flip) {
    OfB of_b[kColumns];
#pragma GCC unroll 8
    for (int v = 0; v < kColumns; ++v) {
      of_b[v] = load_terms<typename OfB::Element, kWidth>(vectors + v * stride + at, count, 0);
    }
#pragma GCC unroll 4
    for (int r = 0; r < kDotLines; ++r) {
      auto of_a = load_terms<typename Step::A, kWidth>(lines[r] + at, count, flip);
      if constexpr (kColumns > 1) of_a = simd::opaque(of_a);  // One load, not one for each use.
#pragma GCC unroll 8
      for (int v = 0; v < kColumns; ++v) sums[r][v] = Step::multiply_add(sums[r][v], of_a, of_b[v]);
    }
  }

  POLYISA_INLINE static DotTile sum(const char* const* lines, const char* vectors, Index stride,
                                    Index k, uint8_t flip) {
    DotTile tile;
    tile.clear();
    const Index whole = k / kWidth * kWidth;
    Index at = 0;
    if constexpr (kColumns == 1) {  // Twice the sums, to hide the latency of the multiply-add.
      DotTile other;
      other.clear();
      for (; at + 2 * kWidth * kSize <= whole * kSize; at += 2 * kWidth * kSize) {
        tile.step(lines, vectors, stride, at, kWidth, flip);
        other.step(lines, vectors, stride, at + kWidth * kSize, kWidth, flip);
      }
#pragma GCC unroll 4
      for (int r = 0; r < kDotLines; ++r)
        tile.sums[r][0] = simd::opaque(tile.sums[r][0] + other.sums[r][0]);
    }
    for (; at < whole * kSize; at += kWidth * kSize)
      tile.step(lines, vectors, stride, at, kWidth, flip);
    if (whole < k) tile.step(lines, vectors, stride, whole * kSize, k & (kWidth - 1), flip);
    return tile;
  }

  // The last line of a short group stands in for those that are missing.
  static void run(const DotGroups& groups) {
    const char* lines[kDotLines];
    Index places[kDotLines];
#pragma GCC unroll 4
    for (int r = 0; r < kDotLines; ++r) {
      lines[r] = from(groups.lines, smaller(r, groups.height - 1) * groups.apart, 0).data;
      places[r] = smaller(r, groups.height - 1) * groups.results_apart;
    }
    for (Index group = 0; group < groups.count; ++group) {
      const DotTile tile = sum(lines, groups.vectors, groups.vector_stride, groups.k, groups.flip);
#pragma GCC unroll 8
      for (int v = 0; v < kColumns; ++v) {
        const auto four =
            totals(tile.sums[0][v], tile.sums[1][v], tile.sums[2][v], tile.sums[3][v]);
        char* to = from(groups.results, group, v).data;
        *as_pointer<Sum>(to + places[0]) = simd::lane<0>(four);
        *as_pointer<Sum>(to + places[1]) = simd::lane<1>(four);
        *as_pointer<Sum>(to + places[2]) = simd::lane<2>(four);
        *as_pointer<Sum>(to + places[3]) = simd::lane<3>(four);
      }
#pragma GCC unroll 4
      for (const char*& line : lines) advance(line, groups.lines.row);
      __asm__("" ::: "memory");  // Or the compiler would unswitch this loop into many copies.
    }
  }

  typename Step::Sums sums[kDotLines][kColumns];
};

template <class Step, int kColumns = kMostDotColumns>
POLYISA_INLINE void run_dot_tiles(const DotGroups& groups, Index columns) {
  if constexpr (kColumns > 1) {
    if (columns < kColumns) return run_dot_tiles<Step, kColumns - 1>(groups, columns);
  }
  DotTile<Step, kColumns>::run(groups);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_DOT_TILE_H_

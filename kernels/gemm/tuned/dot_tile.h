// The register tile turned on its side: a few lines by a few vectors, with lanes along the terms.

#ifndef POLYOPS_GEMM_TUNED_DOT_TILE_H_
#define POLYOPS_GEMM_TUNED_DOT_TILE_H_

#include "held.h"
#include "pack_a.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr int kDotLines = 4;

// Three fill 16 registers, which leaves none for a product that is not fused.
template <class Step>
constexpr int most_dot_columns() {
  if (kRegisters == 16) return Step::kIsFused && kIsFloat<Step> ? 3 : 2;
  if (kIsFloat<Step>) return 6;
  return Step::kIsFused ? 5 : 4;
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, 16 / sizeof(T)> fold_to_16_bytes(Vec<T, N> values) {
  if constexpr (N * sizeof(T) == 16) {
    return values;
  } else {
    return fold_to_16_bytes(simd::lower(values) + simd::upper(values));
  }
}

template <class T, size_t N>
POLYISA_INLINE Vec<T, N> add_pairs(Vec<T, N> a, Vec<T, N> b) {
  constexpr auto kAll = std::make_index_sequence<N>{};
  return simd::opaque(interleave<0>(a, b, kAll) + interleave<1>(a, b, kAll));
}

// The even or the odd pairs of lanes, from each vector in turn.
template <size_t kOdd, class T, size_t N, size_t... kLane>
POLYISA_INLINE Vec<T, N> alternate_blocks(Vec<T, N> a, Vec<T, N> b, std::index_sequence<kLane...>) {
  return {__builtin_shufflevector(a.raw, b.raw,
                                  (kLane / 2 % 2 * N + kLane / 4 * 4 + 2 * kOdd + kLane % 2)...)};
}

// The totals of four vectors, each summed in the same order.
template <class T, size_t N>
POLYISA_INLINE Vec<T, 4> totals(Vec<T, N> a, Vec<T, N> b, Vec<T, N> c, Vec<T, N> d) {
  if constexpr (sizeof(T) == 8 && N > 2) {
    constexpr auto kAll = std::make_index_sequence<N>{};
    const auto first = add_pairs(a, b), second = add_pairs(c, d);
    const auto sums =
        alternate_blocks<0>(first, second, kAll) + alternate_blocks<1>(first, second, kAll);
    if constexpr (N == 4) {
      return sums;
    } else {
      return simd::lower(sums) + simd::upper(sums);
    }
  } else if constexpr (sizeof(T) == 8) {
    return simd::join(fold_to_16_bytes(add_pairs(a, b)), fold_to_16_bytes(add_pairs(c, d)));
  } else {
    return fold_to_16_bytes(add_pairs(add_pairs(a, c), add_pairs(b, d)));
  }
}

// What to prefetch of the next group.
struct LinesAhead {
  Index pair;   // Its first or its second pair of lines, or 0 for none.
  Index bytes;  // From this group.
};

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
  LinesAhead ahead;
};

// Narrow tiles pass over their lines several times, and memory would be idle after the first.
template <class Step>
constexpr bool kPrefetchesLines = kRegisters == 16 && !kIsRareTarget && kIsFloat<Step>;

// Without masks, lines of floats must fill a vector.
template <class Step>
constexpr Index kLeastDotTerms = kIsFloat<Step> && !simd::kHasMaskedMemory ? kSpan<Step> : 1;

template <class Step, int kColumns, int kLines = kDotLines>
struct DotTile {
  using Sum = typename Step::Sum;
  static constexpr Index kWidth = kSpan<Step>, kSize = sizeof(typename Step::B);
  using OfB = decltype(Step::load_b(nullptr));

  POLYISA_INLINE void clear() {
#pragma GCC unroll 32
    for (int i = 0; i < kLines * kColumns; ++i)
      sums[i / kColumns][i % kColumns] = typename Step::Sums{};
  }

  // Where a vector of terms is, and which of them count.
  struct Terms {
    Index at, count;
    uint8_t flip;

    template <class To>
    POLYISA_INLINE Vec<To, kWidth> of(const char* line) const {
      return load_terms<To, kWidth>(line + at, count, flip);
    }
    // Vectors of integers are packed, and so padded.
    POLYISA_INLINE Terms of_vectors() const { return {at, kIsFloat<Step> ? count : kWidth, 0}; }
  };

  // The last whole vector of a line, without the terms that have been summed.
  struct LastTerms {
    Index at, count;

    template <class To>
    POLYISA_INLINE Vec<To, kWidth> of(const char* line) const {
      const auto summed = simd::first_lanes<To, kWidth>(static_cast<size_t>(kWidth - count));
      return simd::load<kWidth>(as_pointer<To>(line + at)) & ~summed;
    }
    POLYISA_INLINE LastTerms of_vectors() const { return *this; }
  };

  template <class Which>
  POLYISA_INLINE void step(const char* const* lines, const char* vectors, Index stride,
                           Which terms) {
    OfB of_b[kColumns];
#pragma GCC unroll 8
    for (int v = 0; v < kColumns; ++v) {
      of_b[v] = terms.of_vectors().template of<typename OfB::Element>(vectors + v * stride);
    }
#pragma GCC unroll 8
    for (int r = 0; r < kLines; ++r) {
      auto of_a = terms.template of<typename Step::A>(lines[r]);
      if constexpr (kColumns > 1) of_a = simd::opaque(of_a);  // One load, not one for each use.
#pragma GCC unroll 8
      for (int v = 0; v < kColumns; ++v) sums[r][v] = Step::multiply_add(sums[r][v], of_a, of_b[v]);
    }
  }

  POLYISA_INLINE static DotTile sum(const char* const* lines, const char* vectors, Index stride,
                                    Index k, uint8_t flip, LinesAhead ahead = {}) {
    DotTile tile;
    tile.clear();
    const Index rest = k & (kWidth - 1), whole = k - rest;
    Index at = 0;
    if constexpr (kColumns == 1 &&
                  kLines < 8) {  // Twice the sums, to hide the multiply-add's latency.
      if (whole >= 4 * kWidth) {
        DotTile other;
        other.clear();
        for (; at + 2 * kWidth * kSize <= whole * kSize; at += 2 * kWidth * kSize) {
          tile.step(lines, vectors, stride, Terms{at, kWidth, flip});
          other.step(lines, vectors, stride, Terms{at + kWidth * kSize, kWidth, flip});
        }
#pragma GCC unroll 4
        for (int r = 0; r < kLines; ++r)
          tile.sums[r][0] = simd::opaque(tile.sums[r][0] + other.sums[r][0]);
      }
    }
    if (__builtin_expect(ahead.pair != 0, false)) {
      const char* first = (held(ahead.pair) == 1 ? lines[0] : lines[2]) + ahead.bytes;
      const char* second = (ahead.pair == 1 ? lines[1] : lines[3]) + ahead.bytes;
      for (; at < whole * kSize; at += kWidth * kSize) {
        prefetch_to_l2(first + at, 1);
        prefetch_to_l2(second + at, 1);
        tile.step(lines, vectors, stride, Terms{at, kWidth, flip});
      }
    }
    for (; at < whole * kSize; at += kWidth * kSize)
      tile.step(lines, vectors, stride, Terms{at, kWidth, flip});
    if (rest == 0) return tile;
    if constexpr (kLeastDotTerms<Step> != 1) {
      tile.step(lines, vectors, stride, LastTerms{(k - kWidth) * kSize, rest});
    } else {
      tile.step(lines, vectors, stride, Terms{whole * kSize, rest, flip});
    }
    return tile;
  }

  // Of four lines with one vector.
  POLYISA_INLINE Vec<Sum, 4> totals_from(int r, int v) const {
    return totals(sums[r][v], sums[r + 1][v], sums[r + 2][v], sums[r + 3][v]);
  }

  // The last line of a short group stands in for those that are missing.
  POLYISA_INLINE static void run(const DotGroups& groups) {
    const char* lines[kDotLines];
    Index places[kDotLines];
#pragma GCC unroll 4
    for (int r = 0; r < kDotLines; ++r) {
      lines[r] = from(groups.lines, smaller(r, groups.height - 1) * groups.apart, 0).data;
      places[r] = smaller(r, groups.height - 1) * groups.results_apart;
    }
    char* results = groups.results.data;
    Index left = groups.count;
    do {
      // Not const, or GCC would keep it in memory.
      DotTile tile = sum(lines, groups.vectors, groups.vector_stride, groups.k, groups.flip,
                         kPrefetchesLines<Step> && kColumns > 1 ? groups.ahead : LinesAhead{});
#pragma GCC unroll 8
      for (int v = 0; v < kColumns; ++v) {
        const auto four = tile.totals_from(0, v);
        char* to = results + v * groups.results.column;
        *as_pointer<Sum>(to + places[0]) = simd::lane<0>(four);
        *as_pointer<Sum>(to + places[1]) = simd::lane<1>(four);
        *as_pointer<Sum>(to + places[2]) = simd::lane<2>(four);
        *as_pointer<Sum>(to + places[3]) = simd::lane<3>(four);
      }
#pragma GCC unroll 4
      for (const char*& line : lines) advance(line, groups.lines.row);
      results = held(results + groups.results.row);
      forget_loads();  // Or the compiler would unswitch this loop into many copies.
    } while ((left = held(left - 1)) != 0);
  }

  // A group of floats is soon over, so it needs the registers to itself.
  [[gnu::noinline]] static void run_apart(const DotGroups& groups) { run(DotGroups(groups)); }

  typename Step::Sums sums[kLines][kColumns];
};

template <class Step, int kColumns = most_dot_columns<Step>()>
POLYISA_INLINE void run_dot_tiles(const DotGroups& groups, Index columns) {
  if constexpr (kColumns > 1) {
    if (columns < kColumns) return run_dot_tiles<Step, kColumns - 1>(groups, columns);
  }
  if constexpr (kIsFloat<Step>) {
    DotTile<Step, kColumns>::run_apart(groups);
  } else {
    DotTile<Step, kColumns>::run(groups);
  }
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_DOT_TILE_H_

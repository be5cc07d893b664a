// Covers a product that is one vector wide with tiles that take pairs of terms.

#ifndef POLYOPS_GEMM_TUNED_LONE_VECTOR_H_
#define POLYOPS_GEMM_TUNED_LONE_VECTOR_H_

#include "small_tile.h"
#include "tile_work.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

template <class Step>
constexpr bool kHasPairedTile = kHasWideVectors && !kIsRareTarget && kIsFloat<Step>;

// Fewer would not repay adding up the pairs.
constexpr Index kLeastPairedTerms = 32;

// The heights of the lower tiles. Four rows are enough to hide the latency of a multiply-add.
constexpr int kLowPairedRows = 4, kLeastPairedRows = 2;

// For the first n columns. Pairs change the order of summation, so all rows take them or none.
template <class Step>
POLYISA_INLINE bool suits_pairs(const Product& p, Index n) {
  constexpr Index kLeastColumns = simd::kHasMaskedMemory ? 1 : Step::kColumns;
  return kHasPairedTile<Step> && n >= kLeastColumns && n <= Step::kColumns &&
         p.a.column == sizeof(typename Step::Sum) && p.m >= kLeastPairedRows &&
         p.k >= kLeastPairedTerms;
}

template <class T>
using LoneColumns = TileColumns<T, simd::kLanes<T>, 1, Edge::kPadded>;

template <class T>
[[gnu::noinline]] void finish_rows(Tile<T>& work, const Vec<T>* totals, Index count) {
  const LoneColumns<T> columns{work.columns};
#pragma GCC unroll 1
  for (Index row = 0; row < count; ++row, work.c += work.c_row) {
    RegisterTile<FloatStep<T>, 1, 1> sums;
    sums.at(0) = totals[row];
    if (work.start) sums.at(0) = sums.at(0) + columns.load(work.start, 0);
    scale_sums(sums, work, columns);
    sums.store(columns, work.c, work.c_row);
    forget_loads();  // Or the compiler would unswitch this loop into many copies.
  }
}

// The widest vectors wait for b, which comes from the second cache. The others wait only for an a
// in memory, whose dense rows below the tile are one stream.
struct PairPrefetcher {
  POLYISA_INLINE void step(const char* b, Index b_row) {
    if constexpr (kRegisters == 32) {
      __builtin_prefetch(b + 8 * b_row);
      __builtin_prefetch(b + 9 * b_row);
    } else if (a_step != 0) {
      __builtin_prefetch(a, 0, 2);
      __builtin_prefetch(a + kLine, 0, 2);
      advance(a, a_step);
    }
  }

  const char* a;
  Index a_step;  // 0 if a is near.
};

// Stores up to kRows rows from `row` on. If fewer are left, it moves up and sums some again, which
// may lie above the panel.
template <class T, int kRows>
POLYISA_INLINE void run_paired_tile(Tile<T>& work, Index row, Index rows) {
  constexpr Index kSize = sizeof(T);
  constexpr bool kIsHighest = kRows == PairedTile<T>::kPairs;
  const Index first = kIsHighest ? 0 : larger(row + kRows - rows, 0);
  const char* a = work.a + (row - first) * work.a_row;
  SmallTile<T, simd::kLanes<T>, kRows, 1, LoneColumns<T>> tile(as_pointer<T>(a), work.a_row / kSize,
                                                               1, as_pointer<T>(work.b),
                                                               work.b_step / kSize, work.columns);
  const Index rows_ahead = kIsHighest && work.streams_a ? kRows : 0;
  auto sums = tile.sum_pairs_of_terms(
      work.steps, PairPrefetcher{a + rows_ahead * work.a_row, rows_ahead * 2 * kSize});
  if (kIsHighest && !work.start && !work.is_scaled) {
    tile.store(sums, as_pointer<T>(work.c), work.c_row / kSize);
    work.c += kRows * work.c_row;
    return;
  }
  Vec<T> totals[kRows];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) totals[r] = sums.at(r);
  finish_rows(work, totals + first, kRows - first);
}

template <class T>
[[gnu::noinline]] void cover_with_pairs(Tile<T>& work, Index rows) {
  constexpr int kHigh = PairedTile<T>::kPairs;
  Index row = 0;
  for (; rows - row >= kHigh; row += kHigh) run_paired_tile<T, kHigh>(work, row, rows);
  for (; rows >= kLowPairedRows && rows - row > kLeastPairedRows; row += kLowPairedRows)
    run_paired_tile<T, kLowPairedRows>(work, row, rows);
  for (; row < rows; row += kLeastPairedRows) run_paired_tile<T, kLeastPairedRows>(work, row, rows);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_LONE_VECTOR_H_

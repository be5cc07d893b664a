// Runs the register tile over a small product of floats. It reads the operands where they lie, and
// its vectors are no wider than they must be.

#ifndef POLYOPS_GEMM_TUNED_SMALL_TILE_H_
#define POLYOPS_GEMM_TUNED_SMALL_TILE_H_

#include "../small.h"
#include "pairs.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

constexpr bool kHasWideVectors = simd::kLanes<float> >= 8;

// A copy in vectors would wait for the stores that have just made the product.
template <class T>
POLYISA_INLINE SmallProduct<T> in_registers(const SmallProduct<T>& p) {
  return {held(p.m), held(p.n),      held(p.k), held(p.a),     held(p.a_row), held(p.a_column),
          held(p.b), held(p.b_line), held(p.c), held(p.c_row), p.scaling};
}

template <class T, size_t N, int kRows, int kVectors,
          class Columns = TileColumns<T, N, kVectors, Edge::kOverlaps>>
struct SmallTile {
  using Step = FloatStep<T, N>;
  using Sums = RegisterTile<Step, kRows, kVectors>;
  static constexpr Index kSize = sizeof(T);
  static constexpr int kCount = kRows * kVectors;

  // Where a register holds two rows of b, pairs of terms halve the multiply-adds.
  static constexpr bool kTakesPairs = 2 * N <= simd::kLanes<T>;

  // Two units with a latency of four want eight sums, so a small tile keeps several sets of them.
  static constexpr int kSets = kCount <= 2 ? 4 : kCount <= (kTakesPairs ? 4 : 6) ? 2 : 1;
  static constexpr int kSetsOfPairs = kRows <= 4 ? 2 : 1;

  POLYISA_INLINE SmallTile(const T* a_data, Index a_row, Index a_step, const T* b_data,
                           Index b_step, Index n)
      : a(reinterpret_cast<const char*>(a_data), held(a_row * kSize)),
        a_column(a_step * kSize),
        b{{n}, reinterpret_cast<const char*>(b_data)},
        b_row(b_step * kSize) {}

  static int run(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a, Index a_column,
                 Index /*m*/, const Scaling<T>* scaling, T* c, Index c_row) {
    SmallTile tile(a, a_row, a_column, b, b_row, n);
    Sums sums = tile.sum(k);
    __asm__ volatile(""
                     : "+m"(scaling), "+m"(c), "+m"(c_row));  // Until now they take no registers.
    if (__builtin_expect(scaling != nullptr, 0)) {
      sums.multiply(scaling->alpha);
      sums.add_and_clamp(*scaling, tile.b.columns, c, c_row);
    }
    tile.store(sums, c, c_row);
    return POLYOPS_OK;
  }

  POLYISA_INLINE void add_term(Sums& to) {
    to.step(a, b);
    advance(b.row, b_row);
    a.move(a_column);
  }

  POLYISA_INLINE void add_in_sets(Sums& sums, Index& k) {
    Sums others[kSets - 1];
#pragma GCC unroll 4
    for (Sums& set : others) set.start(b.columns, nullptr);
    do {
      add_term(sums);
#pragma GCC unroll 4
      for (Sums& set : others) add_term(set);
    } while ((k = held(k - kSets)) >= kSets);
#pragma GCC unroll 32
    for (int i = 0; i < kCount * (kSets - 1); ++i)
      sums.at(i % kCount) = sums.at(i % kCount) + others[i / kCount].at(i % kCount);
  }

  // Few terms would not repay adding up the pairs or the sets.
  template <bool kMayHaveMany = true>
  POLYISA_INLINE Sums sum(Index k) {
    Sums sums;
    sums.start(b.columns, nullptr);
    if (kMayHaveMany && (kTakesPairs || kSets > 1) && k >= (kRows <= 4 || !kTakesPairs ? 8 : 6)) {
      if (kTakesPairs && a_column == kSize) {
        if constexpr (kTakesPairs)
          sums = PairedTile<T, N>::template sum_whole_pairs<kRows, kSetsOfPairs>(*this, k);
      } else if constexpr (kSets > 1) {
        add_in_sets(sums, k);
      }
      if (k == 0) return sums;
    }
    do {
      add_term(sums);
    } while (--k != 0);
    return sums;
  }

  // For one vector, contiguous rows of a, and two or more terms.
  template <class Prefetcher = NoPrefetcher>
  POLYISA_INLINE Sums sum_pairs_of_terms(Index k, Prefetcher prefetcher = {}) {
    Sums sums = PairedTile<T, N>::template sum_whole_pairs<kRows, 1>(*this, k, prefetcher);
    if (k != 0) add_term(sums);
    return sums;
  }

  POLYISA_INLINE void store(const Sums& sums, T* c, Index c_row) const {
    sums.store(b.columns, c, c_row);
  }

  Lines<kRows> a;
  Index a_column;
  RowOfB<Columns> b;
  Index b_row;
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_TILE_H_

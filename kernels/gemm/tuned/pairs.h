// A tile of one vector takes a load for each multiply-add, and a core has no loads to spare. These
// load two elements of a at once, and spread b over two vectors in which each column has two lanes.

#ifndef POLYOPS_GEMM_TUNED_PAIRS_H_
#define POLYOPS_GEMM_TUNED_PAIRS_H_

#include "small_tile.h"
#include "transpose.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

struct NoPrefetcher {
  POLYISA_INLINE void step(const char* /*b*/, Index /*b_row*/) {}
};

template <class T>
struct PairedTile {
  static constexpr size_t kLanes = simd::kLanes<T>, kBlock = 16 / sizeof(T);
  static constexpr int kPairs = kRegisters == 32 ? 8 : 6;
  static constexpr auto kAll = std::make_index_sequence<kLanes>{};

  struct Step : FloatStep<T> {
    POLYISA_INLINE static Vec<T> load_a(const char* a) {
      return load_repeated<kLanes, 2>(as_pointer<T>(a));
    }
  };

  struct TwoRowsOfB {
    POLYISA_INLINE Vec<T> load(int v) const {
      return v == 0 ? interleave<0>(first, second, kAll) : interleave<1>(first, second, kAll);
    }
    Vec<T> first, second;
  };

  // The first or the second lane of each column.
  template <size_t kWhich, size_t... kLane>
  POLYISA_INLINE static Vec<T> member(const Vec<T> (&sums)[2], std::index_sequence<kLane...>) {
    return {__builtin_shufflevector(sums[0].raw, sums[1].raw,
                                    (kLane % kBlock / (kBlock / 2) * kLanes +
                                     kLane / kBlock * kBlock + kLane * 2 % kBlock + kWhich)...)};
  }

  // For contiguous rows of a, and two or more terms.
  template <int kRows, class Columns, class Prefetcher = NoPrefetcher>
  POLYISA_INLINE static auto sum_pairs_of_terms(SmallTile<T, kLanes, kRows, 1, Columns>& tile,
                                                Index k, Prefetcher prefetcher = {}) {
    RegisterTile<Step, kRows, 2> pairs;
    pairs.start(tile.b.columns, nullptr);
    do {
      prefetcher.step(tile.b.row, tile.b_row);
      TwoRowsOfB b{tile.b.load(0), tile.b.columns.load(tile.b.row + tile.b_row, 0)};
      pairs.step(tile.a, b);
      tile.a.move(2 * sizeof(T));
      advance(tile.b.row, 2 * tile.b_row);
    } while ((k = held(k - 2)) >= 2);
    RegisterTile<FloatStep<T>, kRows, 1> sums;
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r)
      sums.at(r) = member<0>(pairs.sums[r], kAll) + member<1>(pairs.sums[r], kAll);
    if (k != 0) tile.add_term(sums);
    return sums;
  }

  // For contiguous columns of a.
  POLYISA_INLINE static auto sum_pairs_of_rows(SmallTile<T, kLanes, 2 * kPairs, 1>& tile, Index k) {
    RegisterTile<Step, kPairs, 2> pairs;
    pairs.start(tile.b.columns, nullptr);
    Lines<kPairs> a(tile.a.at(0), 2 * sizeof(T));
    do {
      TwoRowsOfB b{tile.b.load(0), tile.b.load(0)};
      pairs.step(a, b);
      a.move(tile.a_column);
      advance(tile.b.row, tile.b_row);
    } while (--k != 0);
    RegisterTile<FloatStep<T>, 2 * kPairs, 1> sums;
#pragma GCC unroll 8
    for (int r = 0; r < kPairs; ++r) {
      sums.at(2 * r) = member<0>(pairs.sums[r], kAll);
      sums.at(2 * r + 1) = member<1>(pairs.sums[r], kAll);
    }
    return sums;
  }
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_PAIRS_H_

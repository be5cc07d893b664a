// A tile of one vector takes a load for each multiply-add, and a core has no loads to spare. These
// load two elements of a at once, and spread b so that each column has two lanes.

#ifndef POLYOPS_GEMM_TUNED_PAIRS_H_
#define POLYOPS_GEMM_TUNED_PAIRS_H_

#include <utility>

#include "tile.h"
#include "transpose.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Fills a vector with the same kCount values, which take 8 or 16 bytes.
template <size_t N, size_t kCount, class T>
POLYISA_INLINE Vec<T, N> load_repeated(const T* values) {
  if constexpr (kCount * sizeof(T) == 8) {
    return simd::reinterpret<T>(
        simd::broadcast<N / 2>(read<double>(reinterpret_cast<const char*>(values))));
  } else if constexpr (N == kCount) {
    return simd::load<N>(values);
  } else {
    // Only x86 has such wide vectors. GCC would shuffle in registers.
    typename Vec<T, N>::Register all;
    const auto& block = *reinterpret_cast<const T(*)[kCount]>(values);
    if constexpr (simd::kHasMaskedMemory) {
      __asm__("vbroadcastf32x4 %1, %0" : "=v"(all) : "m"(block));
    } else {
      __asm__("vbroadcastf128 %1, %0" : "=x"(all) : "m"(block));
    }
    return {all};
  }
}

struct NoPrefetcher {
  POLYISA_INLINE void step(const char* /*b*/, Index /*b_row*/) {}
};

// `Tile` is a SmallTile of N columns. Their pairs take two vectors, or one if they fit.
template <class T, size_t N = simd::kLanes<T>>
struct PairedTile {
  static constexpr int kVectors = N < simd::kLanes<T> ? 1 : 2;
  static constexpr size_t kLanes = 2 * N / kVectors, kBlock = 16 / sizeof(T);
  static constexpr int kPairs = kRegisters == 32 ? 8 : 6;
  static constexpr auto kAll = std::make_index_sequence<kLanes>{};
  static constexpr TileColumns<T, kLanes, kVectors, Edge::kWhole> kColumns{2 * N};

  struct Step : FloatStep<T, kLanes> {
    POLYISA_INLINE static Vec<T, kLanes> load_a(const char* a) {
      return load_repeated<kLanes, 2>(as_pointer<T>(a));
    }
  };

  struct TwoRowsOfB {
    POLYISA_INLINE Vec<T, kLanes> load(int v) const { return spread(v, kAll); }

    template <size_t... kLane>
    POLYISA_INLINE Vec<T, kLanes> spread(int v, std::index_sequence<kLane...> all) const {
      if constexpr (kVectors == 2) {
        return v == 0 ? interleave<0>(first, second, all) : interleave<1>(first, second, all);
      } else {
        constexpr size_t kSecond = Vec<T, N>::kRawBytes / sizeof(T);
        return {
            __builtin_shufflevector(first.raw, second.raw, (kLane / 2 + kLane % 2 * kSecond)...)};
      }
    }

    Vec<T, N> first, second;
  };

  // The first or the second lane of each column.
  template <size_t kWhich, size_t... kLane>
  POLYISA_INLINE static Vec<T, N> member(const Vec<T, kLanes> (&sums)[kVectors],
                                         std::index_sequence<kLane...>) {
    if constexpr (kVectors == 2) {
      return {__builtin_shufflevector(sums[0].raw, sums[1].raw,
                                      (kLane % kBlock / (kBlock / 2) * kLanes +
                                       kLane / kBlock * kBlock + kLane * 2 % kBlock + kWhich)...)};
    } else {
      const Vec<T, kLanes> halves{
          __builtin_shufflevector(sums[0].raw, sums[0].raw, (kLane % N * 2 + kLane / N)...)};
      return kWhich == 0 ? simd::lower(halves) : simd::upper(halves);
    }
  }

  // For contiguous rows of a. Each set of sums takes a pair of terms in turn, at least once, and
  // k is left with those that do not go round.
  template <int kRows, int kSets, class Tile, class Prefetcher = NoPrefetcher>
  POLYISA_INLINE static auto sum_whole_pairs(Tile& tile, Index& k, Prefetcher prefetcher = {}) {
    static_assert(kSets <= 2);
    RegisterTile<Step, kRows, kVectors> sets[kSets];
#pragma GCC unroll 2
    for (auto& set : sets) set.start(kColumns, nullptr);
    do {
#pragma GCC unroll 2
      for (auto& set : sets) {
        prefetcher.step(tile.b.row, tile.b_row);
        TwoRowsOfB b{tile.b.load(0), tile.b.columns.load(tile.b.row + tile.b_row, 0)};
        set.step(tile.a, b);
        tile.a.move(2 * sizeof(T));
        advance(tile.b.row, 2 * tile.b_row);
      }
    } while ((k = held(k - 2 * kSets)) >= 2 * kSets);
#pragma GCC unroll 16
    for (int i = 0; i < kRows * kVectors * (kSets - 1); ++i)
      sets[0].at(i) = sets[0].at(i) + sets[kSets - 1].at(i);
    typename Tile::Sums sums;
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r)
      sums.at(r) = member<0>(sets[0].sums[r], kAll) + member<1>(sets[0].sums[r], kAll);
    return sums;
  }

  // For contiguous columns of a, and 2 * kPairs rows.
  template <class Tile>
  POLYISA_INLINE static auto sum_pairs_of_rows(Tile& tile, Index k) {
    RegisterTile<Step, kPairs, kVectors> pairs;
    pairs.start(kColumns, nullptr);
    Lines<kPairs> a(tile.a.at(0), 2 * sizeof(T));
    do {
      TwoRowsOfB b{tile.b.load(0), tile.b.load(0)};
      pairs.step(a, b);
      a.move(tile.a_column);
      advance(tile.b.row, tile.b_row);
    } while (--k != 0);
    typename Tile::Sums sums;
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

// The register tile for small products of floats. It reads the operands where they lie, and its
// vectors are no wider than they must be.

#ifndef POLYOPS_GEMM_TUNED_SMALL_TILE_H_
#define POLYOPS_GEMM_TUNED_SMALL_TILE_H_

#include <utility>

#include "../small.h"
#include "small_operands.h"
#include "tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

template <class T, size_t N, int kRows, int kVectors>
struct SmallTile {
  using Step = FloatStep<T, N>;
  using Sums = Accumulators<Step, kRows, kVectors>;
  static constexpr Index kSize = sizeof(T);
  static constexpr int kCount = kRows * kVectors;

  // Where a register holds two rows of b, each column takes two lanes and a step takes two terms.
  static constexpr bool kTakesPairs = simd::kHasFma && 2 * N <= simd::kLanes<T>;

  // Two units with a latency of four want eight sums, so a small tile keeps several sets of them.
  static constexpr int kSets = !simd::kHasFma ? 1
                               : kTakesPairs  ? (kRows <= 4 ? 2 : 1)
                               : kCount <= 2  ? 4
                               : kCount <= 6  ? 2
                                              : 1;

  // Fewer terms would not repay adding up the sets or the pairs.
  static constexpr Index kLeastForLongSteps = kSets == 1 ? 6 : 8;

  POLYISA_INLINE SmallTile(const T* a_data, Index a_row, Index a_step, const T* b_data,
                           Index b_step, Index n)
      : columns{n},
        a(reinterpret_cast<const char*>(a_data), held(a_row * kSize)),
        a_column(a_step * kSize),
        b(reinterpret_cast<const char*>(b_data)),
        b_row(b_step * kSize) {}

  static int run(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a, Index a_column,
                 Index /*m*/, const Scaling<T>* scaling, T* c, Index c_row) {
    SmallTile tile(a, a_row, a_column, b, b_row, n);
    Sums sums = tile.sum(k);
    __asm__ volatile(""
                     : "+m"(scaling), "+m"(c), "+m"(c_row));  // Until now they take no registers.
    if (__builtin_expect(scaling != nullptr, 0)) tile.scale(sums, *scaling, c, c_row);
    tile.store(sums, c, c_row);
    return POLYOPS_OK;
  }

  POLYISA_INLINE void add_term(Sums& to) {
    Vec<T, N> of_b[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      of_b[v] = columns.load(as_pointer<T>(b), v);
      if constexpr (kRows > 1) of_b[v] = simd::opaque(of_b[v]);  // One load, not one for each use.
    }
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r) {
      const auto of_a = Step::load_a(a.row(r));
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        to.sums[r][v] = Step::multiply_add(to.sums[r][v], of_a, of_b[v]);
      }
    }
    a.move(a_column);
    advance(b, b_row);
  }

  POLYISA_INLINE void add_in_sets(Sums& sums, Index& k) {
    Sums others[kSets - 1];
#pragma GCC unroll 4
    for (Sums& set : others) set.start(nullptr, 0);
    do {
      add_term(sums);
#pragma GCC unroll 4
      for (Sums& set : others) add_term(set);
    } while ((k = held(k - kSets)) >= kSets);
#pragma GCC unroll 32
    for (int i = 0; i < kCount * (kSets - 1); ++i) {
      auto& sum = sums.sums[i % kRows][i / kRows % kVectors];
      sum = sum + others[i / kCount].sums[i % kRows][i / kRows % kVectors];
    }
  }

  template <size_t... kLane>
  POLYISA_INLINE void add_in_pairs(Sums& sums, Index& k, std::index_sequence<kLane...>) {
    using Pairs = Vec<T, 2 * N>;
    constexpr size_t kSecond = Vec<T, N>::kRawBytes / sizeof(T);
    Pairs sets[kSets][kRows];
#pragma GCC unroll 16
    for (int i = 0; i < kSets * kRows; ++i) sets[i / kRows][i % kRows] = Pairs{};
    do {
#pragma GCC unroll 4
      for (auto& set : sets) {
        const Pairs of_b{__builtin_shufflevector(columns.load(as_pointer<T>(b), 0).raw,
                                                 columns.load(as_pointer<T>(b + b_row), 0).raw,
                                                 (kLane / 2 + kLane % 2 * kSecond)...)};
#pragma GCC unroll 16
        for (int r = 0; r < kRows; ++r) set[r] = simd::mul_add(load_pair(a.row(r)), of_b, set[r]);
        a.move(2 * kSize);
        advance(b, 2 * b_row);
      }
    } while ((k = held(k - 2 * kSets)) >= 2 * kSets);
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r) {
      const auto pairs = (kSets == 1 ? sets[0][r] : sets[0][r] + sets[kSets - 1][r]).raw;
      const Pairs halves{__builtin_shufflevector(pairs, pairs, (kLane % N * 2 + kLane / N)...)};
      sums.sums[r][0] = simd::lower(halves) + simd::upper(halves);
    }
  }

  POLYISA_INLINE static Vec<T, 2 * N> load_pair(const char* terms) {
    if constexpr (sizeof(T) == 4) {
      return simd::reinterpret<T>(simd::broadcast<N>(read<double>(terms)));
    } else {
      // Only x86 has room for two such rows. GCC would shuffle in registers.
      typename Vec<T, 2 * N>::Register all;
      const auto& pair = *reinterpret_cast<const T(*)[2]>(terms);
      if constexpr (simd::kHasMaskedMemory) {
        __asm__("vbroadcastf32x4 %1, %0" : "=v"(all) : "m"(pair));
      } else {
        __asm__("vbroadcastf128 %1, %0" : "=x"(all) : "m"(pair));
      }
      return {all};
    }
  }

  POLYISA_INLINE void scale(Sums& sums, const Scaling<T>& scaling, const T* c, Index c_row) const {
    sums.scale(scaling.alpha);
    if (scaling.adds) {
      const auto factor = simd::broadcast<N>(scaling.beta);
      const T* added = scaling.bias ? scaling.bias : c;
      const Index stride = held(scaling.bias ? 0 : c_row);
#pragma GCC unroll 16
      for (int r = 0; r < kRows; ++r, added = held(added + stride)) {
#pragma GCC unroll 8
        for (int v = 0; v < kVectors; ++v) {
          sums.sums[r][v] = simd::mul_add(factor, columns.load(added, v), sums.sums[r][v]);
        }
      }
    }
    if (scaling.clamp) sums.clamp(scaling.low, scaling.high);
  }

  POLYISA_INLINE Sums sum(Index k) {
    Sums sums;
    sums.start(nullptr, 0);
    if ((kTakesPairs ? a_column == kSize : kSets > 1) && k >= kLeastForLongSteps) {
      if constexpr (kTakesPairs) {
        add_in_pairs(sums, k, std::make_index_sequence<2 * N>{});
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

  POLYISA_INLINE void store(const Sums& sums, T* c, Index c_row) const {
#pragma GCC unroll 16
    for (int r = 0; r < kRows; ++r, c += c_row) {
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) columns.store(c, v, sums.sums[r][v]);
    }
  }

  TileColumns<T, N, kVectors> columns;
  TileRows<kRows> a;
  Index a_column;
  const char* b;
  Index b_row;
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_TILE_H_

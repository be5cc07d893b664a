// A matrix with very short rows by a vector. A tile or a dot product would spend a whole vector and
// a store on each result, so here each takes one lane.

#ifndef POLYOPS_GEMM_TUNED_SMALL_SHORT_ROWS_H_
#define POLYOPS_GEMM_TUNED_SMALL_SHORT_ROWS_H_

#include <utility>

#include "dot_tile.h"
#include "small_tile.h"
#include "transpose.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The shuffles grow with the square of this.
template <class T>
constexpr Index kLongestShortRow = simd::kLanes<T> == 16 ? 6 : 4;

template <class T, size_t kTerms>
struct ShortRows {
  static constexpr size_t kLanes = simd::kLanes<T>;

  // Where a lane finds its term, in a shuffle of what is gathered so far and one more vector.
  static constexpr size_t source(size_t lane, size_t term, size_t vector) {
    const size_t at = lane * kTerms + term;
    if (at / kLanes == vector) return kLanes + at % kLanes;
    return vector == 1 && at < kLanes ? at : lane;
  }

  // One term of each row.
  template <size_t kTerm, size_t kVector = kTerms - 1, size_t... kLane>
  POLYISA_INLINE Vec<T> column(std::index_sequence<kLane...> lanes) const {
    if constexpr (kVector == 0) {
      return rows[0];
    } else {
      return {__builtin_shufflevector(column<kTerm, kVector - 1>(lanes).raw, rows[kVector].raw,
                                      source(kLane, kTerm, kVector)...)};
    }
  }

  template <size_t kTerm = kTerms - 1>
  POLYISA_INLINE Vec<T> sums(const Vec<T>* factors) const {
    const Vec<T> terms = column<kTerm>(std::make_index_sequence<kLanes>{});
    if constexpr (kTerm == 0) {
      return terms * factors[0];
    } else {
      return simd::mul_add(terms, factors[kTerm], sums<kTerm - 1>(factors));
    }
  }

  POLYISA_INLINE explicit ShortRows(const T* matrix) {
#pragma GCC unroll 8
    for (size_t v = 0; v < kTerms; ++v)
      rows[v] = simd::opaque(simd::load<kLanes>(matrix + v * kLanes));
  }

  // Makes a line of each column.
  template <size_t kTerm = kTerms - 1>
  POLYISA_INLINE void store_columns(T* to, Index line) const {
    if constexpr (kTerm > 0) store_columns<kTerm - 1>(to, line);
    simd::store(to + Index{kTerm} * line, column<kTerm>(std::make_index_sequence<kLanes>{}));
  }

  // The last vector of results overlaps the one before it.
  [[gnu::noinline]] static int run(const T* matrix, Index count, const T* vector, Index stride,
                                   T* c) {
    Vec<T> factors[kTerms];
#pragma GCC unroll 8
    for (Vec<T>& factor : factors) {
      factor = simd::broadcast<kLanes>(vector[(&factor - factors) * stride]);
    }
    for (Index next = 0; next < count; next += Index{kLanes}) {
      const Index row = smaller(next, count - Index{kLanes});
      simd::store(c + row, ShortRows(matrix + row * Index{kTerms}).sums(factors));
    }
    return POLYOPS_OK;
  }

  Vec<T> rows[kTerms];  // As they lie in memory.
};

// Longer rows lie side by side in blocks of 16 bytes, whose lanes are added up at the end.
template <class T>
struct RowsInBlocks {
  static constexpr size_t kLanes = simd::kLanes<T>, kBlock = 16 / sizeof(T);
  static constexpr Index kLongest = 16;

  template <size_t N>
  POLYISA_INLINE static Vec<T, N> repeat(Vec<T, kBlock> block) {
    if constexpr (N == kBlock) {
      return block;
    } else {
      return simd::join(repeat<N / 2>(block), repeat<N / 2>(block));
    }
  }

  // The first block holds the terms that do not fill one, and the last vector of results overlaps
  // the one before it.
  [[gnu::noinline]] static int run(const T* matrix, Index count, Index stride, const T* vector,
                                   Index k, T* c) {
    constexpr Index kSize = sizeof(T), kStep = kBlock;
    const Index head = (k - 1) % kStep + 1;
    const Vec<T> in_head = repeat<kLanes>(simd::first_lanes<T, kBlock>(static_cast<size_t>(head)));
    for (Index next = 0; next < count; next += Index{kLanes}) {
      const Index row = smaller(next, count - Index{kLanes});
      Lines<kLanes> rows(reinterpret_cast<const char*>(matrix + row * stride), stride * kSize);
      Vec<T> sums[kBlock], factors = load_repeated<kLanes, kBlock>(vector);
#pragma GCC unroll 4
      for (size_t i = 0; i < kBlock; ++i)
        sums[i] = (gather_blocks<T>(rows, static_cast<int>(i)) * factors) & in_head;
      rows.move(head * kSize);
      for (Index term = head; term < k; term += kStep, rows.move(16)) {
        factors = load_repeated<kLanes, kBlock>(vector + term);
#pragma GCC unroll 4
        for (size_t i = 0; i < kBlock; ++i)
          sums[i] = simd::mul_add(gather_blocks<T>(rows, static_cast<int>(i)), factors, sums[i]);
      }
      simd::store(c + row, add_pairs(add_pairs(sums[0], sums[2]), add_pairs(sums[1], sums[3])));
    }
    return POLYOPS_OK;
  }
};

// A matrix with contiguous rows, by a vector.
template <class T>
struct RowsByVector {
  // A block holds too few doubles to be much quicker than dot products.
  static constexpr bool kHasBlocks = sizeof(T) == 4;

  POLYISA_INLINE bool is_for_shuffles(Index k) const {
    return k <= kLongestShortRow<T> && k > 1 && row_stride == k;
  }

  POLYISA_INLINE bool has_short_rows(const SmallProduct<T>& p) const {
    using Blocks = RowsInBlocks<T>;
    if (!kHasWideVectors || p.k > Blocks::kLongest || count < Index{simd::kLanes<T>} || p.scaling)
      return false;
    return is_for_shuffles(p.k) ||
           (kHasBlocks && p.k >= Index{Blocks::kBlock} && vector_stride == 1);
  }

  // It stores plain sums, in a contiguous c.
  template <size_t kTerms = 2>
  POLYISA_INLINE int run(const SmallProduct<T>& p) const {
    if constexpr (kHasBlocks && kTerms == 2) {
      if (!is_for_shuffles(p.k))
        return RowsInBlocks<T>::run(matrix, count, row_stride, vector, p.k, p.c);
    }
    if constexpr (kTerms < kLongestShortRow<T>) {
      if (p.k > Index{kTerms}) return run<kTerms + 1>(p);
    }
    return ShortRows<T, kTerms>::run(matrix, count, vector, vector_stride, p.c);
  }

  const T* matrix;
  Index count, row_stride;
  const T* vector;
  Index vector_stride;
};

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_SHORT_ROWS_H_

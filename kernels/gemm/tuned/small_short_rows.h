// A dense matrix with very short rows by a vector. A tile or a dot product would spend a whole
// vector and a store on each result, so here each takes one lane.

#ifndef POLYOPS_GEMM_TUNED_SMALL_SHORT_ROWS_H_
#define POLYOPS_GEMM_TUNED_SMALL_SHORT_ROWS_H_

#include <utility>

#include "small_shallow.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// The shuffles grow with the square of this.
constexpr Index kLongestShortRow = 4;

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

  // The last vector of results overlaps the one before it.
  [[gnu::noinline]] static int run(const T* matrix, Index count, const T* vector, Index stride,
                                   T* c) {
    Vec<T> factors[kTerms];
#pragma GCC unroll 4
    for (Vec<T>& factor : factors) {
      factor = simd::broadcast<kLanes>(vector[(&factor - factors) * stride]);
    }
    for (Index next = 0; next < count; next += Index{kLanes}) {
      const Index row = smaller(next, count - Index{kLanes});
      ShortRows some;
#pragma GCC unroll 4
      for (size_t v = 0; v < kTerms; ++v) {
        some.rows[v] = simd::opaque(simd::load<kLanes>(matrix + row * Index{kTerms} + v * kLanes));
      }
      simd::store(c + row, some.sums(factors));
    }
    return POLYOPS_OK;
  }

  Vec<T> rows[kTerms];  // As they lie in memory.
};

// Of a matrix with `count` contiguous rows, `stride` apart.
template <class T>
POLYISA_INLINE bool has_short_rows(const SmallProduct<T>& p, Index count, Index stride) {
  return kHasShallowPath && p.k <= kLongestShortRow && p.k > 1 && stride == p.k &&
         count >= Index{simd::kLanes<T>} && !p.scaling;
}

// It stores plain sums, in a contiguous c.
template <class T, size_t kTerms = 2>
POLYISA_INLINE int run_short_rows(const SmallProduct<T>& p, const T* matrix, Index count,
                                  const T* vector, Index stride) {
  if constexpr (kTerms < kLongestShortRow) {
    if (p.k > Index{kTerms}) return run_short_rows<T, kTerms + 1>(p, matrix, count, vector, stride);
  }
  return ShortRows<T, kTerms>::run(matrix, count, vector, stride, p.c);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_SHORT_ROWS_H_

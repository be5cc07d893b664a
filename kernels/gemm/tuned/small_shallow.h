// Small products with a few terms and long rows, whose tiles would be over as soon as they began.
// Two rows of a stay in registers while the rows of b pass.

#ifndef POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_
#define POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_

#include "../small.h"
#include "held.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// A tile of 32 registers lasts long enough even then.
constexpr bool kHasShallowPath = simd::kHasFma && kRegisters == 16;

template <class T, int kTerms>
struct RowPair {
  using Step = FloatStep<T>;
  static constexpr size_t kLanes = Step::kColumns;

  POLYISA_INLINE void store_vector(const T* b, Index b_row, T* c, Index c_row) const {
    Vec<T> sums[2];
#pragma GCC unroll 8
    for (int t = 0; t < kTerms; ++t) {
      const auto of_b = simd::opaque(simd::load<kLanes>(b + t * b_row));
#pragma GCC unroll 2
      for (int r = 0; r < 2; ++r) {
        sums[r] = t == 0 ? factors[r][t] * of_b : Step::multiply_add(sums[r], factors[r][t], of_b);
      }
    }
    simd::store(c, sums[0]);
    simd::store(c + c_row, sums[1]);
  }

  // An odd last row pairs with itself, and the last vector overlaps the one before it.
  [[gnu::noinline]] static int run(const SmallProduct<T>& p) {
    const Index last = p.n - Step::kColumns, b_row = p.b_line;
    for (Index row = 0; row < p.m; row += 2) {
      const Index second = row + 1 < p.m, c_row = second * p.c_row;
      RowPair pair;
#pragma GCC unroll 16
      for (int i = 0; i < 2 * kTerms; ++i) {
        const T factor = p.a[(row + i / kTerms * second) * p.a_row + i % kTerms * p.a_column];
        pair.factors[i / kTerms][i % kTerms] = simd::broadcast<kLanes>(factor);
      }
      const T* const b = p.b;
      T* const c = p.c + row * p.c_row;
      Index column = 0;
      do {
        pair.store_vector(b + column, b_row, c + column, c_row);
      } while ((column += Step::kColumns) < last);
      pair.store_vector(b + last, b_row, c + last, c_row);
    }
    return POLYOPS_OK;
  }

  Vec<T> factors[2][kTerms];
};

// It stores plain sums, from contiguous rows of b that fill a vector.
template <class T, int kTerms = 1>
POLYISA_INLINE int run_shallow(const SmallProduct<T>& p) {
  if constexpr (kTerms < kMostShallowTerms) {
    if (p.k > kTerms) return run_shallow<T, kTerms + 1>(p);
  }
  return RowPair<T, kTerms>::run(p);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_

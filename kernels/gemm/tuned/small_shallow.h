// Small products with a few terms and long rows, whose tiles would be over as soon as they began.
// A few rows of a stay in registers while the rows of b pass.

#ifndef POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_
#define POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_

#include "../small.h"
#include "held.h"
#include "step.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Only wide vectors fill a tile so quickly that its stores take the time.
constexpr bool kHasShallowPath = simd::kHasFma && simd::kLanes<float> >= 8;

// Past the second cache, packed tiles of 32 registers are quicker, unless c is one column.
constexpr Index kWidestInStrips = !kHasShallowPath ? 0 : kRegisters == 32 ? 1 : PTRDIFF_MAX;

// The fewer rows of c are written at once the better, but they must share enough loads of b.
constexpr int shallow_rows(Index k) { return kRegisters == 32 && k > 1 ? 4 : 2; }

template <class T, int kTerms>
struct ShallowRows {
  using Step = FloatStep<T>;
  static constexpr size_t kLanes = Step::kColumns;
  static constexpr int kRows = shallow_rows(kTerms);

  POLYISA_INLINE void store_vector(const T* b, Index b_row, Index column) const {
    Vec<T> sums[kRows];
#pragma GCC unroll 8
    for (int t = 0; t < kTerms; ++t) {
      const auto of_b = simd::opaque(simd::load<kLanes>(b + column + t * b_row));
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        sums[r] = t == 0 ? factors[r][t] * of_b : Step::multiply_add(sums[r], factors[r][t], of_b);
      }
    }
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r) simd::store(c[r] + column, sums[r]);
  }

  // The last rows overlap those before them, as does the last vector. A lone row pairs with itself.
  [[gnu::noinline]] static int run(const SmallProduct<T>& p) {
    const Index last = p.n - Step::kColumns, b_row = p.b_line, step = p.m > 1;
    const Index last_row = step * (p.m - kRows), a_row = step * p.a_row, c_row = step * p.c_row;
    for (Index row = 0;; row = smaller(row + kRows, last_row)) {
      ShallowRows rows;
      const T* a = p.a + row * a_row;
#pragma GCC unroll 8
      for (int t = 0; t < kTerms; ++t, a = held(a + p.a_column)) {
#pragma GCC unroll 4
        for (int r = 0; r < kRows; ++r) rows.factors[r][t] = simd::broadcast<kLanes>(a[r * a_row]);
      }
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r)
        rows.c[r] = held(r == 0 ? p.c + row * c_row : rows.c[r - 1] + c_row);
      const T* const b = p.b;
      Index column = 0;
      do {
        rows.store_vector(b, b_row, column);
      } while ((column += Step::kColumns) < last);
      rows.store_vector(b, b_row, last);
      if (row == last_row) return POLYOPS_OK;
    }
  }

  Vec<T> factors[kRows][kTerms];
  T* c[kRows];
};

template <class T>
POLYISA_INLINE bool is_shallow(const SmallProduct<T>& p) {
  return kHasShallowPath && p.k <= kMostShallowTerms && !p.scaling &&
         (shallow_rows(p.k) == 2 || p.m >= shallow_rows(p.k));
}

// It stores plain sums, from contiguous rows of b that fill a vector.
template <class T, int kTerms = 1>
POLYISA_INLINE int run_shallow_rows(const SmallProduct<T>& p) {
  if constexpr (kTerms < kMostShallowTerms) {
    if (p.k > kTerms) return run_shallow_rows<T, kTerms + 1>(p);
  }
  return ShallowRows<T, kTerms>::run(p);
}

template <class T>
[[gnu::noinline]] int run_shallow(const SmallProduct<T>& p) {
  return run_shallow_rows(p);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_SHALLOW_H_

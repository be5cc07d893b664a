// Small products of floats: chooses among tiles, dot products and copies, by their costs.

#ifndef POLYOPS_GEMM_TUNED_SMALL_CHOICE_H_
#define POLYOPS_GEMM_TUNED_SMALL_CHOICE_H_

#include "small_copies.h"
#include "small_turned.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Costs count the slots of a core that does two vector multiply-adds, or two loads, a cycle.
template <class T>
struct SmallCosts {
  static constexpr Index kLanes = simd::kLanes<T>;
  static constexpr Index kCall = 75, kStartingARow = 10;
  static constexpr Index kCopyingAnElement = 2, kTransposingAVector = 11;

  static constexpr Index vector_of_columns(Index m, Index k, bool b_has_rows) {
    return (m + (b_has_rows ? 0 : kTransposingAVector)) * k;
  }

  // Half a vector of columns, two terms at a time.
  static constexpr Index pairs(Index m, Index k) {
    return (m + 2) * (k * (sizeof(T) == 8 ? 7 : 5) / 8 + 4);
  }

  // Loads bound them, above all with few rows. Each also adds up its lanes.
  static constexpr Index dots(Index m, Index n, Index k) {
    const Index results = smaller(m * round_up(n, 4), n * round_up(m, 4));
    return results * (divide_up(k, kLanes) * (smaller(m, n) < 3 ? 16 : 9) / 8 + 5);
  }

  // The greatest cost, where run_turned cannot take the last n columns.
  static constexpr Index turned(const SmallProduct<T>& p, Index n, bool copies_b) {
    const Index blocks = divide_up(n * Index{sizeof(T)}, 16);
    const Index storing = 3 * kCall / 2 + (p.scaling ? 4 * n : kCopyingAnElement * blocks) * p.m;
    if (p.a_column != 1) {
      return p.a_row == 1 ? storing + (n + 1) * divide_up(p.m, kLanes) * p.k : PTRDIFF_MAX;
    }
    if (p.k < kLanes || !fits_copy<T>(n, p.k)) return PTRDIFF_MAX;
    return (p.scaling ? storing : 2 * kCall) + dots(n, p.m, p.k) + (copies_b ? copying(p, n) : 0);
  }

  // The three ways of copy_few_columns: whole vectors, elements, and blocks of 16 bytes.
  static constexpr Index copying(const SmallProduct<T>& p, Index n) {
    if (p.b_line == n && n <= 3) return p.k / 2;
    const Index bytes = n * Index{sizeof(T)};
    return kCopyingAnElement * (bytes < 16 ? n : divide_up(bytes, 16)) * p.k;
  }
};

// Columns that do not fill a vector waste its lanes, so they may be better off apart.
template <class T>
[[gnu::noinline]] int run_with_spare_columns(SmallProduct<T>& p, bool b_has_rows) {
  using Cost = SmallCosts<T>;
  const Index spare = p.n & (Cost::kLanes - 1), whole = p.n - spare;
  const Index b_row = b_has_rows ? p.b_line : 1, b_column = b_has_rows ? 1 : p.b_line;
  // A lone vector waits for its loads, unless they take pairs of terms.
  const Index together =
      Cost::vector_of_columns(p.m, p.k, b_has_rows) * (whole || p.a_column == 1 ? 8 : 11) / 8;
  // Pairs do not repay a second pass over a if they leave a lone vector, or have low tiles.
  const bool pairs_may_pay = whole == 0 || (whole > Cost::kLanes && kRegisters == 32);
  const bool takes_pairs =
      pairs_may_pay && b_has_rows && p.a_column == 1 && 2 * spare <= Cost::kLanes;
  const Index in_pairs = takes_pairs ? Cost::pairs(p.m, p.k) + (whole ? Cost::kCall : 0) : together;
  const Index turned = Cost::turned(p, spare, b_row != 1);
  const SmallKernel<T> tiles = b_has_rows ? run_small_tiles<T> : run_on_copy_of_b<T>;
  if (together <= smaller(in_pairs, turned)) return tiles(p);
  if (whole) run_first_columns(tiles, p, whole, b_column);
  return turned < in_pairs ? run_turned(p, b_row, b_column) : run_small_tiles(p);
}

template <class T>
POLYISA_INLINE bool has_costly_spare_columns(const SmallProduct<T>& p) {
  constexpr Index kLanes = SmallCosts<T>::kLanes;
  const Index spare = p.n & (kLanes - 1);
  return p.m * p.k > 3 * SmallCosts<T>::kCall && spare != 0 &&
         (2 * spare <= kLanes || p.k >= 4 * kLanes);
}

template <class T>
int run_with_rows_of_b(SmallProduct<T>& p) {
  // A contiguous column of c is also a row of the transposed product.
  if (__builtin_expect(p.n == 1 && p.c_row == 1, 0)) {
    const RowsByVector<T> rows{p.a, p.m, p.a_row, p.b, p.b_line};
    if (p.a_column == 1 && rows.has_short_rows(p)) return rows.run(p);
    const bool by_dots =
        p.a_column == 1 && p.b_line == 1 && p.k >= kLeastSmallDotTerms && !p.scaling;
    if (by_dots || (p.a_row == 1 && !has_bias(p))) {
      std::swap(p.m, p.n);
      std::swap(p.a, p.b);
      std::swap(by_dots ? p.a_row : p.a_column, p.b_line);
      return by_dots ? run_small_dots(p) : run_small_tiles(p);
    }
  }
  return has_costly_spare_columns(p) ? run_with_spare_columns(p, true) : run_small_tiles(p);
}

template <class T>
int run_with_columns_of_b(SmallProduct<T>& p) {
  using Cost = SmallCosts<T>;
  const Index m = p.m, n = p.n, k = p.k;
  const RowsByVector<T> columns{p.b, n, p.b_line, p.a, p.a_column};
  if (m == 1 && columns.has_short_rows(p)) return columns.run(p);
  if (!can_copy_b(p)) return run_small_dots(p);
  // Too few terms to transpose in vectors, but the transposed product reads b as it lies.
  if (m == 1 && k < kLeastSmallDotTerms && !has_bias(p)) {
    p = {n, 1, k, p.b, p.b_line, 1, p.a, p.a_column, p.c, 1, p.scaling};
    return run_small_tiles(p);
  }
  if (p.a_column == 1 && !p.scaling && k >= kLeastSmallDotTerms) {
    const Index by_tiles = Cost::vector_of_columns(m, k, false) * divide_up(n, Cost::kLanes);
    if (Cost::dots(m, n, k) + Cost::kStartingARow * m < by_tiles + Cost::kCall)
      return run_small_dots(p);
  }
  return has_costly_spare_columns(p) ? run_with_spare_columns(p, false) : run_on_copy_of_b(p);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_CHOICE_H_

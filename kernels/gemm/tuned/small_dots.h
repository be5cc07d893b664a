// Small products of floats whose terms are contiguous in both a and b, as dot products.

#ifndef POLYOPS_GEMM_TUNED_SMALL_DOTS_H_
#define POLYOPS_GEMM_TUNED_SMALL_DOTS_H_

#include "../small.h"
#include "dot_tile.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Without masks, lines shorter than a vector take a narrower one.
template <class T>
constexpr size_t kNarrowDot = simd::kHasMaskedMemory ? simd::kLanes<T> : 16 / sizeof(T);

// So many fill any narrow vector, and fewer would not repay adding up the lanes.
constexpr Index kLeastSmallDotTerms = 4;

// Masks of every width come from the widest, since each width has a table of its own.
template <size_t N, class T, size_t kWhole>
POLYISA_INLINE Vec<T, N> narrowed(Vec<T, kWhole> values) {
  if constexpr (N == kWhole) {
    return values;
  } else {
    return narrowed<N>(simd::lower(values));
  }
}

// Sums k terms, which fill a vector. Several sums need as many whole vectors after the first.
template <class T, size_t N, int kSums = 1>
class LoneDot {
 public:
  POLYISA_INLINE explicit LoneDot(Index k)
      : k_(k),
        head_(((k - 1) & (kLanes - 1)) + 1),
        in_head_(narrowed<N>(simd::first_lanes<T, simd::kLanes<T>>(static_cast<size_t>(head_)))) {}

  POLYISA_INLINE T of(const T* a, const T* b) const {
    Vec<T, N> sums[kSums] = {(simd::load<N>(a) * simd::load<N>(b)) & in_head_};
    Index i = head_;
    if constexpr (kSums > 1) {
      do {
#pragma GCC unroll 4
        for (Vec<T, N>& sum : sums) {
          sum = simd::mul_add(simd::load<N>(a + i), simd::load<N>(b + i), sum);
          i += kLanes;
        }
      } while (held(i) + (kSums - 1) * kLanes < k_);
    }
#pragma GCC unroll 1
    for (; i < k_; i = held(i + kLanes))
      sums[0] = simd::mul_add(simd::load<N>(a + i), simd::load<N>(b + i), sums[0]);
#pragma GCC unroll 4
    for (int s = kSums - 1; s > 0; --s) sums[s - 1] = sums[s - 1] + sums[s];
    return total(sums[0]);
  }

 private:
  static constexpr Index kLanes = N;

  Index k_;
  Index head_;  // The first vector keeps only the terms that the whole ones after it leave.
  Vec<T, N> in_head_;
};

// One result at a time, in the widest vector that its terms fill.
template <class T, size_t N = simd::kLanes<T>>
POLYISA_INLINE void store_each_dot(const T* a, Index a_row, Index m, const T* b, Index b_column,
                                   Index n, Index k, T* c, Index c_row) {
  if constexpr (N > 2) {
    if (k < Index{N}) return store_each_dot<T, N / 2>(a, a_row, m, b, b_column, n, k, c, c_row);
  }
  const LoneDot<T, N> dot(k);
  do {
    const T* column = b;
    Index j = 0;
    do {
      c[j] = dot.of(a, column);
      column = held(column + b_column);
    } while (++j != n);
    a = held(a + a_row);
    c = held(c + c_row);
  } while (--m != 0);
}

template <class T>
[[gnu::noinline]] int run_each_long_dot(Index a_row, Index b_column, const T* b, Index n, Index k,
                                        const T* a, Index /*a_column*/, Index m,
                                        const Scaling<T>* /*scaling*/, T* c, Index c_row) {
  const LoneDot<T, simd::kLanes<T>, 4> dot(k);
  for (; m != 0; --m, a += a_row, c += c_row) {
    for (Index j = 0; j < n; j = held(j + 1)) c[j] = dot.of(a, b + j * b_column);
  }
  return POLYOPS_OK;
}

// A PanelKernel for plain sums of two or more terms, which are contiguous in a and b.
template <class T>
[[gnu::noinline]] int run_each_dot(Index a_row, Index b_column, const T* b, Index n, Index k,
                                   const T* a, Index a_column, Index m, const Scaling<T>* scaling,
                                   T* c, Index c_row) {
  if (k > 16 * Index{simd::kLanes<T>})
    return run_each_long_dot(a_row, b_column, b, n, k, a, a_column, m, scaling, c, c_row);
  store_each_dot(a, a_row, m, b, b_column, n, k, c, c_row);
  return POLYOPS_OK;
}

// Multiplies kRows rows of a by the columns of b from `column` on, kColumns at a time, and returns
// how far that went. In a short group, the first column stands in for a missing one.
template <class T, size_t N, int kRows, int kColumns>
[[gnu::noinline]] Index run_dot_groups(const SmallProduct<T>& p, Index column, Index end,
                                       Index c_column) {
  using Tile = DotTile<FloatStep<T, N>, kRows, kColumns>;
  constexpr Index kSize = sizeof(T), kLeast = kColumns == 8 ? 8 : 1;
  do {
    const Index count = kLeast > 1 ? kColumns : smaller(end - column, kColumns);
    const char* lines[kColumns];
    lines[0] = reinterpret_cast<const char*>(p.b + column * p.b_line);
#pragma GCC unroll 8
    for (int i = 1; i < kColumns; ++i) {
      lines[i] = held(i < count ? lines[i - 1] + p.b_line * kSize : lines[0]);
    }
    // Not const, or GCC would keep it in memory.
    Tile tile = Tile::sum(lines, reinterpret_cast<const char*>(p.a), p.a_row * kSize, p.k, 0);
    forget_loads();
    // What cannot be stored as vectors goes through a buffer.
    T buffer[kRows][kColumns];
    const bool is_direct = c_column == 1 && count == kColumns;
    T* c = is_direct ? p.c + column : buffer[0];
    const Index c_row = is_direct ? p.c_row : kColumns;
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row, c = held(c + c_row)) {
      if constexpr (kColumns == 2) {
        const auto first = tile.sums[0][row], second = tile.sums[1][row];
        simd::store(c, simd::lower(totals(first, second, first, second)));
      } else {
        simd::store(c, tile.totals_from(0, row));
        if constexpr (kColumns == 8) simd::store(c + 4, tile.totals_from(4, row));
      }
    }
    if (!is_direct) {
      c = p.c + column * c_column;
      const Index down = p.c_row;
#pragma GCC unroll 1
      for (Index i = 0; i < count; i = kRows == 2 ? i + 1 : held(i + 1), c = held(c + c_column)) {
#pragma GCC unroll 8
        for (int row = 0; row < kRows; ++row) c[row * down] = buffer[row][i];
      }
    }
    column += count;
  } while (end - column >= kLeast);
  return column;
}

constexpr Index kMostDotRows = kRegisters == 32 ? 5 : 3;

template <class T, int kColumns, size_t... kIndex>
POLYISA_INLINE auto dot_groups_of(Index rows, std::index_sequence<kIndex...>) {
  static constexpr Index (*kByRows[])(const SmallProduct<T>&, Index, Index, Index) = {
      run_dot_groups<T, simd::kLanes<T>, kIndex + 1, kColumns>...};
  return kByRows[rows - 1];
}

template <class T>
[[gnu::noinline]] int run_rows_of_dots(SmallProduct<T>& p, Index c_column) {
  constexpr size_t kLanes = simd::kLanes<T>, kNarrow = kNarrowDot<T>;
  constexpr auto kAll = std::make_index_sequence<kMostDotRows>{};
  for (;;) {
    Index rows = 1, done = held(Index{0});  // Or the compiler would make copies that know it.
    if (kNarrow < kLanes && p.k < Index{kLanes}) {
      run_dot_groups<T, kNarrow, 1, 4>(p, done, p.n, c_column);
    } else {
      rows = p.m <= kMostDotRows ? p.m : smaller(divide_up(p.m, 2), kMostDotRows);
      if (rows == 1 && p.n >= 8) done = run_dot_groups<T, kLanes, 1, 8>(p, done, p.n, c_column);
      if constexpr (kRegisters == 32) {
        if (rows == 2 && p.n >= 8) done = run_dot_groups<T, kLanes, 2, 8>(p, done, p.n, c_column);
      }
      // With so few rows, loads take the time, even those of a column that stands in.
      const Index end = rows <= 2 ? (p.n + 1) & ~Index{3} : p.n;
      if (done < end) done = dot_groups_of<T, 4>(rows, kAll)(p, done, smaller(end, p.n), c_column);
      if (done < p.n && rows == 2) {
        run_dot_groups<T, kLanes, 2, 2>(p, done, p.n, c_column);
      } else if (done < p.n) {
        run_each_dot<T>(p.b_line, 0, p.a, 1, p.k, p.b + done * p.b_line, 1, p.n - done, nullptr,
                        p.c + done * c_column, c_column);
      }
    }
    if ((p.m -= rows) == 0) return POLYOPS_OK;
    p.a += rows * p.a_row;
    p.c += rows * p.c_row;
  }
}

// It stores plain sums. Columns that do not fill a group go as rows of the transposed product, if
// that saves more loads than another call costs.
template <class T>
[[gnu::noinline]] int run_small_dots(SmallProduct<T>& p) {
  const Index spare = kMostDotRows == 5 && p.n > 4 && p.n % 4 == 1 ? 5 : p.n & 3;
  const Index saved =
      p.m * (spare > 4 ? 8 : 4) - round_up(p.m, spare > 2 ? 4 : 2) * larger(spare, 2);
  if (spare != 0 && p.m > 2 && saved * p.k > (spare < p.n ? 50 : 0) * Index{simd::kLanes<T>}) {
    p.n -= spare;
    SmallProduct<T> turned{spare,     p.m, p.k,    p.b + p.n * p.b_line, p.b_line, 1, p.a, p.a_row,
                           p.c + p.n, 1,   nullptr};
    run_rows_of_dots(turned, p.c_row);
    if (p.n == 0) return POLYOPS_OK;
  }
  return run_rows_of_dots(p, held(Index{1}));  // Or the compiler would make copies for it.
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_DOTS_H_

// Small products that are quicker with a transposed copy of b on the stack.

#ifndef POLYOPS_GEMM_TUNED_SMALL_COPIES_H_
#define POLYOPS_GEMM_TUNED_SMALL_COPIES_H_

#include "small_panel.h"
#include "small_short_rows.h"

POLYISA_BEGIN_TARGET
namespace polyops::gemm {
namespace {

// Turns up to a vector of contiguous columns into rows, with the narrowest that holds them.
template <class T, size_t N = 16 / sizeof(T)>
POLYISA_INLINE void copy_columns(const T* b, Index b_column, Index columns, Index k, T* to,
                                 Index to_row) {
  constexpr Index kSize = sizeof(T);
  if constexpr (N < simd::kLanes<T>) {
    if (columns > Index{N}) return copy_columns<T, 2 * N>(b, b_column, columns, k, to, to_row);
  }
  transpose_lines<T, N>(reinterpret_cast<const char*>(b), b_column * kSize, smaller(columns, N), k,
                        reinterpret_cast<char*>(to), to_row * kSize);
}

// Makes a line of each of the n columns of b. Its k rows must fill a vector.
template <class T>
[[gnu::noinline]] void copy_few_columns(const T* b, Index b_row, Index n, Index k, T* to,
                                        Index line) {
  constexpr Index kSize = sizeof(T), kBlock = 16 / kSize, kLanes = simd::kLanes<T>;
  if (n < kBlock && (n == 1 || b_row != n)) {
    for (Index column = 0; column < n; ++column, to += line) {
      const T* from = b + column;
#pragma GCC unroll 4
      for (Index i = 0; i < k; ++i, from = held(from + b_row)) to[i] = *from;
    }
    return;
  }
  for (Index whole = 0; whole < k; whole += kLanes) {
    const Index term = smaller(whole, k - kLanes);
    forget_loads();  // Or the compiler would unswitch this loop into many copies.
    if (b_row == n && n == 2) {
      ShortRows<T, 2>(b + 2 * term).store_columns(to + term, line);
    } else if (b_row == n && n == 3) {
      ShortRows<T, 3>(b + 3 * term).store_columns(to + term, line);
    } else {
      for (Index next = 0; next < n; next += kBlock) {
        const Index column = smaller(next, n - kBlock);
        Lines<kLanes> lines(reinterpret_cast<const char*>(b + term * b_row + column),
                            b_row * kSize);
        Vec<T> block[kBlock];
#pragma GCC unroll 4
        for (int i = 0; i < kBlock; ++i) block[i] = gather_blocks<T>(lines, i);
        transpose_blocks(block);
#pragma GCC unroll 4
        for (int i = 0; i < kBlock; ++i) simd::store(to + (column + i) * line + term, block[i]);
      }
    }
  }
}

// Multiplies by a copy of b with contiguous rows. It must fit.
template <class T>
[[gnu::noinline]] int run_on_whole_copy(SmallProduct<T>& p) {
  constexpr Index kLanes = simd::kLanes<T>;
  alignas(kLine) T copy[kCopyBytes / sizeof(T)];
  const Index copy_row = round_up(p.n, kLanes);
  if (p.k <= 3 && p.b_line == p.k && p.n >= kLanes) {
    copy_few_columns(p.b, p.b_line, p.k, p.n, copy, copy_row);
  } else {
    Index i = 0;
    do {
      forget_loads();  // Or each width would have its addresses worked out beforehand.
      copy_columns(p.b + i * p.b_line, p.b_line, p.n - i, p.k, copy + i, copy_row);
    } while ((i += kLanes) < p.n);
  }
  p.b = copy;
  p.b_line = copy_row;
  return run_small_tiles(p);
}

// Copies a panel, or a few, at a time.
template <class T>
[[gnu::noinline]] int run_on_copy_of_b(SmallProduct<T>& p) {
  const Index lines = p.k <= 8 ? 32 : p.k * 4 * kLine <= kCopyBytes ? 4 : 2;
  const Index widest = lines * kLine / Index{sizeof(T)};
  while (__builtin_expect(p.n > widest, 0))
    run_first_columns<T>(run_on_whole_copy<T>, p, widest, p.b_line);
  return run_on_whole_copy(p);
}

}  // namespace
}  // namespace polyops::gemm
POLYISA_END_TARGET

#endif  // POLYOPS_GEMM_TUNED_SMALL_COPIES_H_

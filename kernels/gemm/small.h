// Products of floats so small that packing, or even a plan, would cost more than it saves.

#ifndef POLYOPS_GEMM_SMALL_H_
#define POLYOPS_GEMM_SMALL_H_

#include <atomic>

#include "product.h"

namespace polyops::gemm {

// Strides are in elements. The rows of c are contiguous, and so are the rows or the columns of b.
template <class T>
struct SmallProduct {
  Index m, n, k;
  const T* a;
  Index a_row, a_column;
  const T* b;
  Index b_line;  // From one contiguous row or column to the next.
  T* c;
  Index c_row;
  Scaling<T>* scaling;  // Null for the plain sums.
};

// Kernels return 0, so that an entry point can end by jumping to one. This kind uses up its
// product.
template <class T>
using SmallKernel = int (*)(SmallProduct<T>&);

// Covers a panel of c, one tile wide, from contiguous rows of b. A tile would wait for whatever it
// had to fetch, so what it needs first comes first, in registers. The order also leaves most of the
// arguments of polyops_sgemm where they are.
template <class T>
using PanelKernel = int (*)(Index a_row, Index b_row, const T* b, Index n, Index k, const T* a,
                            Index a_column, Index m, const Scaling<T>* scaling, T* c, Index c_row);

// Runs one on `columns` columns from `first` on.
template <class T>
[[gnu::always_inline]] inline int run_small_panel(PanelKernel<T> kernel, const SmallProduct<T>& p,
                                                  Index first, Index columns) {
  return kernel(p.a_row, p.b_line, p.b + first, columns, p.k, p.a, p.a_column, p.m, p.scaling,
                p.c + first, p.c_row);
}

constexpr size_t kTinySide = 16;

// So many terms of two rows of a fit 16 registers.
constexpr Index kMostShallowTerms = 6;

// No longer side is small, so no product of the sides overflows.
constexpr size_t kLongestSmallSide = 32768;

// Contiguous columns of b are turned into rows on the stack, two cache lines wide or as wide as b.
constexpr Index kCopyBytes = 16384;

template <class T>
[[gnu::always_inline]] constexpr bool can_copy_b(const SmallProduct<T>& p) {
  return p.k <= kCopyBytes / (p.n <= 64 / Index{sizeof(T)} ? 64 : 128);
}

// Whether each side is from 1 to `most`, a power of two.
[[gnu::always_inline]] constexpr bool sides_are_up_to(size_t most, Index m, Index n, Index k) {
  const auto last = [](Index side) { return static_cast<size_t>(side) - 1; };
  return (last(m) | last(n) | last(k)) < most;
}

// The kernels of one target.
template <class T>
struct SmallKernels {
  // For contiguous rows of b, and sides up to kTinySide.
  [[gnu::always_inline]] PanelKernel<T> tiny(Index m, Index n) const {
    return panels[tiny_choices[m - 1][n - 1]];
  }

  [[gnu::always_inline]] int run(SmallProduct<T>& p, bool b_has_rows) const {
    if (!b_has_rows) return with_columns_of_b(p);
    if (!sides_are_up_to(kTinySide, p.m, p.n, p.k)) return with_rows_of_b(p);
    return run_small_panel(tiny(p.m, p.n), p, 0, p.n);
  }

  uint8_t tiny_choices[kTinySide][kTinySide];
  SmallKernel<T> with_rows_of_b, with_columns_of_b;
  PanelKernel<T> panels[72];
  Index widest_in_strips;  // Of large products with up to kMostShallowTerms.
};

// Whether the operands stay in a usual second cache, and the kernels can read b.
template <class T>
[[gnu::always_inline]] constexpr bool is_small(const SmallProduct<T>& p, bool b_has_rows) {
  constexpr Index kKiB = 1024 / sizeof(T), kMostRowsForDots = 16;
  if (sides_are_up_to(64, p.m, p.n, p.k)) return true;
  if (!sides_are_up_to(kLongestSmallSide, p.m, p.n, p.k)) return false;
  const Index of_a = p.m * p.k, of_b = p.k * p.n;
  if (of_a > 512 * kKiB || of_b > 256 * kKiB) return false;
  // With few terms, c has that cache to itself.
  if (p.m * p.n > (p.k <= 8 ? 1024 : 256) * kKiB) return false;

  // A matrix that is read only once comes from that cache sooner in the long streams of the other
  // paths, above all where dot products read it.
  const bool by_dots = p.a_column == 1 && (!b_has_rows || p.n <= 2);
  if ((p.m == 1 || p.n <= 1 + by_dots) && of_a + of_b > (by_dots ? 48 : 128) * kKiB) return false;

  if (b_has_rows) return p.k * p.b_line <= 256 * kKiB;
  return can_copy_b(p) || (by_dots && !p.scaling && p.m <= kMostRowsForDots);
}

// Whether a small product takes several microseconds. The small kernels cannot share one out, so
// polyops_matmul then takes another path, and does so for one thread too, to give the same bits.
template <class T>
[[gnu::always_inline]] constexpr bool is_worth_threads(const SmallProduct<T>& p) {
  return int64_t{p.m * p.n} * p.k > (1 << 21) / Index{sizeof(T)};
}

template <class T>
POLYOPS_HIDDEN inline std::atomic<const SmallKernels<T>*> known_small_kernels{nullptr};

template <class T>
[[gnu::cold]] const SmallKernels<T>* find_small_kernels();

// Null for the reference product.
template <class T>
[[gnu::always_inline]] inline const SmallKernels<T>* small_kernels() {
  const SmallKernels<T>* known = known_small_kernels<T>.load(std::memory_order_relaxed);
  return known ? known : find_small_kernels<T>();
}

// Runs the product if it is a small one of floats.
bool multiply_if_small(const Product& product);

}  // namespace polyops::gemm

#endif  // POLYOPS_GEMM_SMALL_H_
